"""Checks on the windows that estimators receive."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, validate_data

from sklearn_bearing._utils.arrays import Array, all_finite, with_channel_axis

# Swapped axes show as a window's worth of "channels", each as short as a list of sensors.
# Stacked images and matrices of singular values are taller than wide too, but far less so.
SHORTEST_WINDOW = 64
MOST_SENSORS = 32
TALLEST_IMAGE = 16  # Rows per column.


def check_windows(estimator: BaseEstimator, X: ArrayLike, *, reset: bool) -> Array:
    """Return `X` as a finite 2-D or 3-D array, and set or check ``window_shape_``.

    The numeric type is left alone, so that a memory-mapped file is not copied whole:
    convert it block by block.
    """
    windows = as_windows(X, estimator)
    shape = with_channel_axis(windows).shape[1:]
    if reset or shape != estimator.window_shape_:
        check_time_is_last(windows)
    _check_columns(estimator, X, reset=reset)
    if reset:
        estimator.window_shape_ = shape
    elif shape != estimator.window_shape_:
        raise ValueError(
            f"X holds windows of shape {shape} (channels, times), but {type(estimator).__name__} "
            f"was fitted on windows of shape {estimator.window_shape_}."
        )
    return windows


def as_windows(X: ArrayLike, estimator: BaseEstimator | None = None) -> Array:
    """Return `X` as a finite 2-D or 3-D array. Errors name `estimator`, which is not changed."""
    if type(X) is np.ndarray and _is_clean(X):
        windows = X
    else:
        windows = check_array(X, allow_nd=True, estimator=estimator, input_name="X")
    if windows.ndim > 3 or 0 in windows.shape:
        raise ValueError(
            "X must be (n_windows, n_times) or (n_windows, n_channels, n_times) with no empty "
            f"axis, but its shape is {windows.shape}."
        )
    return windows


def check_time_is_last(X: Array) -> None:
    """Refuse windows laid out as ``(n_windows, n_times, n_channels)``, as Keras has them."""
    if X.ndim != 3:
        return
    _, n_channels, n_times = X.shape
    is_too_tall = n_channels > TALLEST_IMAGE * n_times
    if is_too_tall and n_channels >= SHORTEST_WINDOW and n_times <= MOST_SENSORS:
        raise ValueError(
            f"X has shape {X.shape}, which reads as {n_channels} channels of length {n_times}. "
            "Windows are (n_windows, n_channels, n_times): swap the last two axes, with "
            "X.swapaxes(1, 2)."
        )


def _is_clean(X: Array) -> bool:
    """Recognise the usual input, which scikit-learn's check would pass ten times more slowly."""
    return X.dtype in (np.float32, np.float64) and X.ndim > 1 and X.size > 0 and all_finite(X)


def _check_columns(estimator: BaseEstimator, X: ArrayLike, *, reset: bool) -> None:
    """Set or check ``n_features_in_`` and ``feature_names_in_``."""
    # With no names on either side, scikit-learn's search for them is most of a short call.
    if type(X) is np.ndarray and not hasattr(estimator, "feature_names_in_"):
        if reset:
            estimator.n_features_in_ = X.shape[1]
        if X.shape[1] == getattr(estimator, "n_features_in_", None):
            return
    validate_data(estimator, X, reset=reset, skip_check_array=True)
