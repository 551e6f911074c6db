"""The defaults that ``evaluate`` offers by name, which live in the rows above this package.

This is the one module that may import upwards (see setup.cfg). The packages load lazily, so
nothing above is imported until a name is asked for.
"""

from typing import Any

from sklearn.base import BaseEstimator

from sklearn_bearing import adaptation, classifiers, recipes


def shipped_recipe(name: str, augment: Any) -> BaseEstimator:
    """Return the model that ``train`` would fit under this name."""
    return classifiers.OpenSetClassifier(recipes.make_recipe(name, augment=augment))


def default_adapter(model: BaseEstimator) -> BaseEstimator:
    """Return `model` inside an estimator that adapts it to unlabelled windows."""
    return adaptation.DomainAdapter(model)
