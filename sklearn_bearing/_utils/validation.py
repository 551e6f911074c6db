"""Checks on the windows that estimators receive."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from sklearn_bearing._utils.arrays import Array, all_finite, with_channel_axis


def check_windows(estimator: BaseEstimator, X: ArrayLike, *, reset: bool) -> Array:
    """Return `X` as a finite 2-D or 3-D array, and set or check ``window_shape_``.

    The numeric type is left alone, so that a memory-mapped file is not copied whole:
    convert it block by block.
    """
    windows: Array = validate_data(
        estimator, X, reset=reset, allow_nd=True, dtype="numeric", skip_check_array=_is_clean(X)
    )
    if windows.ndim > 3 or 0 in windows.shape:
        raise ValueError(
            "X must be (n_windows, n_times) or (n_windows, n_channels, n_times) with no empty "
            f"axis, but its shape is {windows.shape}."
        )
    shape = with_channel_axis(windows).shape[1:]
    if reset:
        estimator.window_shape_ = shape
    elif shape != estimator.window_shape_:
        raise ValueError(
            f"X holds windows of shape {shape} (channels, times), but {type(estimator).__name__} "
            f"was fitted on windows of shape {estimator.window_shape_}."
        )
    return windows


def _is_clean(X: ArrayLike) -> bool:
    """Recognise the usual input, which scikit-learn's check would pass ten times more slowly."""
    if type(X) is not np.ndarray or X.dtype not in (np.float32, np.float64):
        return False
    return X.ndim > 1 and X.size > 0 and all_finite(X)
