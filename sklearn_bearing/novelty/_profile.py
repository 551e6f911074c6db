"""What is kept of a signal to recognise it by: its band levels and its impulsiveness."""

import numpy as np
from numpy.typing import ArrayLike

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing._utils.blocks import map_blocks
from sklearn_bearing._utils.validation import check_time_is_last
from sklearn_bearing.spectral import band_power

N_BANDS = 56
# Anti-alias filters, which differ between recorders, shape the top eighth of a spectrum.
BETWEEN = (0.0, 0.875)
HANN_POWER = 0.375

# A band this far under the mean one holds rounding errors, and no signal.
_DYNAMIC_RANGE = 1e-8
_SILENCE = 1e-200


def spectrum_profile(
    X: ArrayLike,
    *,
    n_bands: int = N_BANDS,
    between: tuple[float, float] = BETWEEN,
    segment: int | None = None,
) -> Array:
    """Describe each window by its band levels and its kurtosis, all in dB.

    Parameters
    ----------
    X : array-like of shape (n_windows, n_times) or (n_windows, n_channels, n_times)
        Windows, or whole recordings.
    n_bands : int, default=56
        Bands of equal width.
    between : tuple of two floats, default=(0, 0.875)
        What the bands cover, as shares of half the sampling rate.
    segment : int, optional
        Samples per segment of Welch's method. The default is the whole window.

    Returns
    -------
    ndarray of shape (n_windows, n_channels, n_bands + 1)
        The levels, then the kurtosis. White noise of variance ``v`` has the level
        ``10 log10(v)`` at any length, and a kurtosis of 4.8 dB.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_bearing.novelty import spectrum_profile
    >>> noise = np.random.default_rng(0).normal(scale=10, size=(1, 50_000))
    >>> spectrum_profile(noise, n_bands=3).round()
    array([[[20., 20., 20.,  5.]]])
    """
    windows = np.asarray(X)
    if windows.ndim not in (2, 3) or windows.size == 0:
        raise ValueError(f"X must hold windows, in two or three axes, not {windows.shape}.")
    check_time_is_last(windows)
    size = min(segment or windows.shape[-1], windows.shape[-1])

    def describe(block: Array, _: slice) -> Array:
        density = band_power(block, n_bands, segment=size, between=between) * size / HANN_POWER
        return np.dstack([to_levels(density), 10 * np.log10(_kurtosis(block))])

    return np.concatenate(map_blocks(describe, windows))


def to_levels(density: Array) -> Array:
    """Turn band powers, along the last axis, into dB."""
    floor = _DYNAMIC_RANGE * density.mean(axis=-1, keepdims=True) + _SILENCE
    return 10 * np.log10(density + floor)


def mean_level(levels: Array, axis: int) -> Array:
    """Average levels in dB by their power."""
    return 10 * np.log10(np.mean(10 ** (levels / 10), axis=axis))


def pool_profiles(profiles: Array) -> Array:
    """Join the profiles of a recording's windows into its own, of shape (n_channels, n_columns)."""
    levels, kurtosis = profiles[..., :-1], profiles[..., -1]
    return np.column_stack([mean_level(levels, axis=0), kurtosis.mean(axis=0)])


def _kurtosis(block: Array) -> Array:
    """Return the plain kurtosis, and its least value, 1, for a flat signal."""
    energy = np.square(block - block.mean(axis=-1, keepdims=True), dtype=np.float64)
    variance = energy.mean(axis=-1, keepdims=True)
    return np.maximum(np.square(energy / (variance + _SILENCE)).mean(axis=-1), 1)
