"""Probabilities from any classifier."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sklearn_bearing._utils.arrays import Array


def probabilities_or_votes(classifier: Any, X: ArrayLike, **params: Any) -> Array:
    """Return `predict_proba`, or where there is none, 1 for the predicted class and else 0."""
    if hasattr(classifier, "predict_proba"):
        return np.asarray(classifier.predict_proba(X, **params))
    predicted = np.asarray(classifier.predict(X, **params))
    return np.equal.outer(predicted, classifier.classes_).astype(float)
