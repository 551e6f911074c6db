"""Change the sampling rate."""

from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike
from scipy.signal import firwin, resample_poly

from sklearn_bearing._utils.arrays import Array, float_type

MAX_FACTOR = 20_000
MOST_RESAMPLED = 1 << 31
BLOCK_SAMPLES = 1 << 20
ZERO_CROSSINGS = 24
KAISER_BETA = 7.0


def resample(signal: ArrayLike, fs: float, new_fs: float) -> Array:
    """Resample along the last axis, with a low-pass against aliasing.

    The filter is flat to 90% of the lower Nyquist frequency and 70 dB down from 110% of it.
    A ratio of rates that is no fraction of numbers up to 20,000 is rounded to one, which
    moves a frequency by at most 0.005%.

    Parameters
    ----------
    signal : array-like of shape (..., n_times)
        The samples.
    fs, new_fs : float
        The present and the wanted sampling rate, in Hz.

    Returns
    -------
    ndarray of shape (..., ceil(n_times * new_fs / fs))
        float32 stays float32; everything else becomes float64. With equal rates this may be
        `signal` itself.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_bearing.spectral import resample
    >>> resample(np.ones((2, 48_000)), 48_000, 12_000).shape
    (2, 12000)
    """
    samples = np.asarray(signal)
    dtype = float_type(samples)
    up, down = _ratio(fs, new_fs)
    if up == down or samples.size == 0:
        return samples.astype(dtype, copy=False)
    if samples.size * up // down > MOST_RESAMPLED:
        raise ValueError(
            f"Resampling from {fs:g} to {new_fs:g} Hz would give over {MOST_RESAMPLED:,} samples."
        )

    half = ZERO_CROSSINGS * max(up, down)
    taps = firwin(2 * half + 1, 1 / max(up, down), window=("kaiser", KAISER_BETA)).astype(dtype)
    # The filter's phases differ slightly in gain, which would turn an offset into a tone.
    offset = samples.mean(axis=-1, keepdims=True, dtype=np.float64).astype(dtype)
    # Blocks and margins are multiples of `down`, so that each starts on an output sample.
    block, margin = down * (BLOCK_SAMPLES // down), down * (half // (up * down) + 1)
    n_times = samples.shape[-1]
    out = np.empty((*samples.shape[:-1], resampled_length(n_times, fs, new_fs)), dtype=dtype)
    for start in range(0, n_times, block):
        first = max(0, start - margin)
        piece = samples[..., first : start + block + margin] - offset
        piece = resample_poly(piece, up, down, axis=-1, window=taps, padtype="symmetric")
        target = out[..., start * up // down : (start + block) * up // down]
        target[...] = piece[..., (start - first) * up // down :][..., : target.shape[-1]] + offset
    return out


def resampled_length(n_times: int, fs: float, new_fs: float) -> int:
    """Count the samples that `resample` gives, without doing its work.

    Parameters
    ----------
    n_times : int
        Samples at `fs`.
    fs, new_fs : float
        The present and the wanted sampling rate, in Hz.

    Returns
    -------
    int

    Examples
    --------
    >>> from sklearn_bearing.spectral import resampled_length
    >>> resampled_length(48_001, 48_000, 12_000)
    12001
    """
    up, down = _ratio(fs, new_fs)
    return -(-n_times * up // down)


def _ratio(fs: float, new_fs: float) -> tuple[int, int]:
    if not (0 < fs < np.inf and 0 < new_fs < np.inf):
        raise ValueError(f"Sampling rates must be positive numbers of Hz, not {fs} and {new_fs}.")
    low, high = sorted((float(fs), float(new_fs)))
    if high > MAX_FACTOR * low:
        raise ValueError(f"{fs:g} Hz and {new_fs:g} Hz differ more than {MAX_FACTOR:,}-fold.")
    small, large = Fraction(low / high).limit_denominator(MAX_FACTOR).as_integer_ratio()
    return (small, large) if new_fs < fs else (large, small)
