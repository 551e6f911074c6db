"""The classes that a model file may name. No other name is ever imported."""

import dataclasses
import importlib

from sklearn.base import BaseEstimator

_OWN_PACKAGES = {
    f"sklearn_bearing.{package}"
    for package in (
        "augmentation",
        "classifiers",
        "decomposition",
        "denoising",
        "diagnosis",
        "features",
        "geometry",
    )
}
SCIKIT_LEARN = (
    "sklearn.decomposition.PCA",
    "sklearn.discriminant_analysis.LinearDiscriminantAnalysis",
    "sklearn.linear_model.LogisticRegression",
    "sklearn.pipeline.FeatureUnion",
    "sklearn.pipeline.Pipeline",
    "sklearn.preprocessing.MinMaxScaler",
    "sklearn.preprocessing.RobustScaler",
    "sklearn.preprocessing.StandardScaler",
    "sklearn.svm.SVC",
)


def find_class(public_name: str) -> type | None:
    """Return the class of a public name, or None if a model file may not hold it."""
    package, _, name = public_name.rpartition(".")
    if package not in _OWN_PACKAGES and public_name not in SCIKIT_LEARN:
        return None
    module = importlib.import_module(package)
    found = getattr(module, name) if name in module.__all__ else None
    is_storable = isinstance(found, type) and (
        issubclass(found, BaseEstimator) or dataclasses.is_dataclass(found)
    )
    return found if is_storable else None


def name_class(cls: type) -> str | None:
    """Return a class's name without its private module, or None if it cannot be stored."""
    public_name = ".".join([*cls.__module__.split(".")[:2], cls.__name__])
    return public_name if find_class(public_name) is cls else None
