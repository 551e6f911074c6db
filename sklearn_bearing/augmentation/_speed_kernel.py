"""Band-limited interpolation, at one speed per window."""

import numpy as np

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing._utils.jit import jit


@jit
def interpolate(signals: Array, firsts: Array, steps: Array, table: Array, out: Array) -> None:
    """Fill `out` as `Backend.interpolate` describes."""
    n_windows, n_channels, n_times = out.shape
    n_phases, n_taps = np.uint64(table.shape[0]), np.uint64(table.shape[1])
    for window in range(n_windows):
        first, step = firsts[window], steps[window]
        for channel in range(n_channels):
            signal = signals[window, channel]
            for time in range(n_times):
                place = first + step * time
                # Unsigned, so that the taps load as one vector with no test for negative indices.
                start = np.uint64(place)
                phase = np.uint64(place * n_phases) - start * n_phases
                total = out.dtype.type(0)
                for tap in range(n_taps):
                    total += table[phase, tap] * signal[start + np.uint64(tap)]
                out[window, channel, time] = total
