"""Take the offset and the units out of signals, so that every solver sees the same numbers."""

import numpy as np

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing._utils.jit import jit


def standardise(signals: Array) -> tuple[Array, Array, Array]:
    """Return each row with zero mean and unit variance, and the mean and deviation that it had.

    A constant row becomes exact zeros.
    """
    standard = np.empty_like(signals)
    means, scales = np.empty((2, len(signals)), signals.dtype)
    peaks = np.maximum(signals.max(axis=1), -signals.min(axis=1))
    # Dividing by a power of two is exact, and keeps squares in range whatever the units.
    gains = np.ldexp(1.0, -np.frexp(peaks)[1].clip(-1000, 1000))
    _standardise_rows(signals, gains, standard, means, scales)
    return standard, means, scales


@jit
def _standardise_rows(
    signals: Array, gains: Array, standard: Array, means: Array, scales: Array
) -> None:
    n_signals, n_times = signals.shape
    for row in range(n_signals):
        gain = gains[row]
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
            standard[row, i] = (signals[row, i] * gain - mean) * inverse
        means[row], scales[row] = mean / gain, deviation / gain
