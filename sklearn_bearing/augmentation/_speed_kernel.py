"""Band-limited interpolation, at one speed per window."""

from functools import cache

import numpy as np

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing._utils.jit import jit

# Linear interpolation would dull the high resonances, which tell faults apart.
N_TAPS = 16
N_PHASES = 512


def replay(X: Array, speeds: Array) -> Array:
    """Resample each 3-D window about its middle, `speeds` times as fast."""
    margin = int(X.shape[-1] * max(speeds.max() - 1, 0) / 2) + N_TAPS
    padded = np.pad(X, ((0, 0), (0, 0), (margin, margin)), mode="reflect")
    out = np.empty(X.shape, X.dtype)
    _interpolate(np.ascontiguousarray(padded), speeds, _sinc_table(X.dtype), out)
    return out


@cache
def _sinc_table(dtype: np.dtype) -> Array:
    offsets = np.arange(N_TAPS) - (N_TAPS // 2 - 1) - np.arange(N_PHASES)[:, None] / N_PHASES
    taps = np.sinc(offsets) * np.cos(np.pi * offsets / N_TAPS) ** 2
    return (taps / taps.sum(axis=1, keepdims=True)).astype(dtype)


@jit
def _interpolate(padded: Array, speeds: Array, table: Array, out: Array) -> None:
    n_windows, n_channels, n_times = out.shape
    for window in range(n_windows):
        speed = speeds[window]
        first = (padded.shape[2] - 1 - speed * (n_times - 1)) / 2 - (N_TAPS // 2 - 1)
        for channel in range(n_channels):
            signal = padded[window, channel]
            for time in range(n_times):
                # Unsigned, so that the taps load as one vector with no test for negative indices.
                position = np.uint64((first + speed * time) * N_PHASES)
                start, phase = position // np.uint64(N_PHASES), position % np.uint64(N_PHASES)
                total = out.dtype.type(0)
                for tap in range(np.uint64(table.shape[1])):
                    total += table[phase, tap] * signal[start + np.uint64(tap)]
                out[window, channel, time] = total
