"""Which labels mean a sound bearing."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sklearn_bearing._utils.arrays import Array

NORMAL_NAMES = ("normal", "healthy", "good", "ok", "baseline")


def normal_labels(y: ArrayLike, faults: ArrayLike | None = None) -> list[Any]:
    """List the labels that mean a sound bearing, by their own names or by those of `faults`."""
    labels = np.asarray(y)
    is_normal = _names_normal(labels)
    if faults is not None:
        is_normal |= _names_normal(faults)
    return np.unique(labels[is_normal]).tolist()


def _names_normal(names: ArrayLike) -> Array:
    return np.isin(np.strings.lower(np.asarray(names, dtype=str)), NORMAL_NAMES)
