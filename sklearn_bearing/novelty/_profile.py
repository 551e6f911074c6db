"""What is kept of a signal to recognise it by: its band levels and its impulsiveness."""

import numpy as np
from numpy.typing import ArrayLike

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing._utils.blocks import map_blocks
from sklearn_bearing._utils.levels import HANN_POWER, SILENCE, mean_level, to_levels
from sklearn_bearing._utils.validation import check_time_is_last
from sklearn_bearing.spectral import band_power, power_spectrum

N_BANDS = 56
# Anti-alias filters, which differ between recorders, shape the top eighth of a spectrum.
BETWEEN = (0.0, 0.875)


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
        What the bands cover, as shares of half the sampling rate. Power under the first band,
        such as that of an unbalance, lifts all the levels alike.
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
        if between[0] > 0:
            density *= _over_the_bands(block, between)
        return np.dstack([to_levels(density), 10 * np.log10(_kurtosis(block))])

    return np.concatenate(map_blocks(describe, windows))


def pool_profiles(profiles: Array) -> Array:
    """Join the profiles of a recording's windows into its own, of shape (n_channels, n_columns)."""
    levels, kurtosis = profiles[..., :-1], profiles[..., -1]
    return np.column_stack([mean_level(levels, axis=0), kurtosis.mean(axis=0)])


def _over_the_bands(block: Array, between: tuple[float, float]) -> Array:
    """Return all the power up to the last band, as a multiple of that within the bands."""
    shares, power = power_spectrum(block.astype(float), fs=2)
    is_under, is_over = shares < between[0], shares > between[1]
    under = power[..., is_under].sum(axis=-1, keepdims=True)
    within = power[..., ~is_under & ~is_over].sum(axis=-1, keepdims=True)
    return 1 + under / (within + SILENCE)


def _kurtosis(block: Array) -> Array:
    """Return the plain kurtosis, and its least value, 1, for a flat signal."""
    energy = np.square(block - block.mean(axis=-1, keepdims=True), dtype=np.float64)
    variance = energy.mean(axis=-1, keepdims=True)
    return np.maximum(np.square(energy / (variance + SILENCE)).mean(axis=-1), 1)
