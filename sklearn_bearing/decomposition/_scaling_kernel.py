"""Take the offset and the units out of signals, so that every solver sees the same numbers."""

import math

import numpy as np

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing._utils.jit import jit


def to_unit_variance(signals: Array) -> tuple[Array, Array, Array]:
    """Return each row with zero mean and unit variance, and the mean and deviation that it had.

    A constant row becomes exact zeros.
    """
    # A copy, as numba would compile again for read-only input.
    standard = signals.copy()
    means = np.empty(len(signals), signals.dtype)
    scales = np.empty(len(signals), signals.dtype)
    _scale_rows(standard, means, scales)
    return standard, means, scales


@jit
def _scale_rows(signals: Array, means: Array, scales: Array) -> None:
    n_signals, n_times = signals.shape
    for row in range(n_signals):
        size = 0.0
        for i in range(n_times):
            size += abs(signals[row, i])
        # Dividing by a power of two is exact, and keeps squares in range whatever the units.
        exponent = math.frexp(min(size, 1e300) + 1e-300)[1]
        gain = math.ldexp(1.0, -exponent)
        first = signals[row, 0] * gain
        total = 0.0
        for i in range(n_times):
            total += signals[row, i] * gain - first
        mean = first + total / n_times
        energy = 0.0
        for i in range(n_times):
            centred = signals[row, i] * gain - mean
            energy += centred * centred
        deviation = np.sqrt(energy / n_times)
        inverse = 1 / deviation if deviation > 0 else 0.0
        for i in range(n_times):
            signals[row, i] = (signals[row, i] * gain - mean) * inverse
        means[row], scales[row] = mean / gain, deviation / gain
