"""A recording's consecutive windows at a model's rate, a few at a time."""

import math
from collections.abc import Iterator

import numpy as np

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing.io import Recording
from sklearn_bearing.spectral import resample, resampled_length

_BLOCK_SAMPLES = 1 << 19


class WindowBlocks:
    """Resamples each block when it is asked for, so that a long signal is never held twice."""

    def __init__(self, recording: Recording, fs: float, length: int) -> None:
        self.recording, self.fs, self.length = recording, fs, length
        n_channels, n_times = recording.signal.shape
        n_resampled = resampled_length(n_times, recording.fs, fs)
        self.n_windows = n_resampled // length
        self._stride = length * n_times / n_resampled
        self._size = max(1, _BLOCK_SAMPLES // (n_channels * length))
        self._firsts = range(0, self.n_windows, self._size)

    def __iter__(self) -> Iterator[Array]:
        return map(self._block, self._firsts)

    def spread(self, most: int) -> Iterator[Array]:
        """Yield at most `most` of the blocks, evenly spaced."""
        return map(self._block, self._firsts[:: math.ceil(len(self._firsts) / most)])

    def _block(self, first: int) -> Array:
        count = min(self._size, self.n_windows - first)
        # One more window's worth covers the rounding of the ratio of rates.
        start, stop = (int(window * self._stride) for window in (first, first + count + 1))
        signal = resample(self.recording.signal[:, start:stop], self.recording.fs, self.fs)
        windows = signal[:, : count * self.length].reshape(len(signal), count, self.length)
        return windows[0] if len(signal) == 1 else np.swapaxes(windows, 0, 1)
