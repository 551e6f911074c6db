"""Test the slices of bands against Gaussian noise, and add bands up with a gain per slice.

Bands are ``(n_signals, n_bands, n_times)``; a value per slice is ``(n_signals, n_bands,
n_slices)``. Where the length does not divide, the last slice is tested on the last samples.
"""

import numpy as np
from scipy.special import log_ndtr

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing._utils.jit import jit

# The normal distribution's log CDF and log survival function, tabulated over +-8 deviations.
STEPS_PER_DEVIATION = 128
MIDDLE = 8 * STEPS_PER_DEVIATION
_points = np.arange(-MIDDLE, MIDDLE + 1) / STEPS_PER_DEVIATION
LOG_TAILS = log_ndtr(np.stack([_points, -_points], axis=1)).astype(np.float32)
# Slices tested side by side, one per vector lane.
LANES = 64


def measure_slices(bands: Array, variances: Array, length: int) -> tuple[Array, Array]:
    """Return each slice's Anderson-Darling statistic and its power, against its band's noise."""
    n_signals, n_bands, n_times = bands.shape
    statistics, powers = np.empty((2, n_signals * n_bands, -(-n_times // length)), bands.dtype)
    scales = (variances.ravel() ** -0.5).astype(bands.dtype)
    lower, upper = np.zeros((2, length, LANES), np.float32)
    _measure(bands.reshape(-1, n_times), scales, LOG_TAILS, lower, upper, statistics, powers)
    return statistics.reshape(n_signals, n_bands, -1), powers.reshape(n_signals, n_bands, -1)


def mix_bands(bands: Array, gains: Array, length: int, *, smooth: bool) -> Array:
    """Sum the bands times their gains. `smooth` interpolates between the slices' middles."""
    out = np.zeros_like(bands[:, 0])
    ramp = ((np.arange(length) + 0.5) / length).astype(bands.dtype)
    _mix(bands, gains.astype(bands.dtype), ramp, int(smooth), out)
    return out


@jit
def _measure(
    bands: Array,
    scales: Array,
    log_tails: Array,
    lower: Array,
    upper: Array,
    statistics: Array,
    powers: Array,
) -> None:
    """Fill `statistics` and `powers`, without sorting.

    The statistic weighs the i-th smallest log CDF by ``2 i - 1``, which is the number of
    ordered pairs in which it is the larger. So a sum of pairwise maxima replaces the sort.
    """
    real = bands.dtype.type
    length, n_slices, n_times = len(lower), statistics.shape[1], bands.shape[1]
    totals = np.empty(LANES, np.float32)
    steps = np.empty(length, np.uint32)
    for row in range(len(bands)):
        scale = scales[row]
        for first in range(0, n_slices, LANES):
            n_lanes = min(LANES, n_slices - first)
            for lane in range(n_lanes):
                samples = bands[row, min((first + lane) * length, n_times - length) :]
                energy = real(0)
                for i in range(length):
                    z = samples[i] * scale
                    energy += z * z
                    step = z * real(STEPS_PER_DEVIATION) + real(MIDDLE + 0.5)
                    step = step if step > 0 else real(0)
                    steps[i] = np.int32(step if step < 2 * MIDDLE else real(2 * MIDDLE))
                powers[row, first + lane] = energy / length
                total = np.float32(0)
                for i in range(length):
                    lower[i, lane] = low = log_tails[steps[i], 0]
                    upper[i, lane] = up = log_tails[steps[i], 1]
                    total += low + up
                totals[lane] = total / 2
            for i in range(length):
                for j in range(i):
                    for lane in range(LANES):
                        a, b, c, d = lower[i, lane], lower[j, lane], upper[i, lane], upper[j, lane]
                        totals[lane] += (a if a > b else b) + (c if c > d else d)
            for lane in range(n_lanes):
                statistics[row, first + lane] = -length - 2 * totals[lane] / length


@jit
def _mix(bands: Array, gains: Array, ramp: Array, smooth: int, out: Array) -> None:
    n_signals, n_bands, n_times = bands.shape
    length, last = len(ramp), gains.shape[2] - 1
    for row in range(n_signals):
        for band in range(n_bands):
            for piece in range(last + 1 + smooth):
                before = gains[row, band, max(piece - smooth, 0)]
                rise = gains[row, band, min(piece, last)] - before
                if before == 0 and rise == 0:
                    continue
                origin = piece * length - smooth * (length // 2)
                start = max(origin, 0)
                source, target = bands[row, band, start:], out[row, start:]
                for i in range(min(origin + length, n_times) - start):
                    target[i] += (before + rise * ramp[i]) * source[i]
