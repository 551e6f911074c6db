"""Squared envelope spectra of one signal, in many bands at once."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft
from scipy.ndimage import uniform_filter1d

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing.diagnosis._spectra import PADDING, TINY, tapered_power

MAX_LEVELS = 5


@dataclass(frozen=True)
class FilterBank:
    """The whole band, its halves, its quarters and so on, overlapping by half.

    Each band gives two views of the signal: with the spectrum levelled, and with it whitened.
    """

    fs: float
    narrowest: float
    cage_hz: float

    @property
    def splits(self) -> list[int]:
        """Return into how many parts each level divides the whole band."""
        parts = [2**level for level in range(1, MAX_LEVELS)]
        return [1, *(n for n in parts if self.fs / 2 / n >= self.narrowest)]

    @property
    def bands(self) -> list[tuple[float, float]]:
        """Return each view's band in Hz."""
        quarter = self.fs / 4
        return 2 * [
            (i * quarter / n, (i + 2) * quarter / n) for n in self.splits for i in range(2 * n - 1)
        ]

    @property
    def whitened(self) -> Array:
        """Tell which views are whitened: the second half."""
        return np.repeat([False, True], len(self.bands) // 2)

    def power(self, signal: Array, n_bins: int, clock: Array | None = None) -> Array:
        """Return the spectrum of each view's squared envelope, which is scaled to a mean of one.

        With a `clock`, the sample numbers at equal steps of shaft angle, the envelopes are
        resampled to angle. The bands stay in Hz, as resonances do.
        """
        n_cycles = n_bins // PADDING
        levels = []
        for whitened, bands in self._filter(signal, n_cycles):
            # A band shifted to zero has the same envelope, and needs far fewer samples: just
            # enough that nothing aliases into the part of its spectrum that is read.
            width = bands.shape[1]
            size = max(width, n_cycles) + (n_cycles if clock is None else width)
            analytic = fft.ifft(bands, fft.next_fast_len(size, real=True))
            envelopes = analytic.real**2 + analytic.imag**2
            # The whitened views keep their bursts, which may be all that a damaged ball gives.
            if not whitened:
                _limit_knocks(envelopes, int(len(signal) / self.fs * self.cage_hz))
            if clock is not None:
                envelopes = _average_between(envelopes, clock * envelopes.shape[1] / len(signal))
            # The ends are left out of the mean: a record's edges ring once it is whitened.
            edge = envelopes.shape[1] // 50
            level = envelopes[:, edge : envelopes.shape[1] - edge].mean(axis=1, keepdims=True)
            levels.append(tapered_power(envelopes / (level + TINY), n_bins))
        return np.concatenate(levels)

    def _filter(self, signal: Array, n_cycles: int) -> Iterator[tuple[bool, Array]]:
        spectrum = fft.rfft(signal)
        spectrum[0] = 0
        size = np.abs(spectrum)
        # Levelling over more than a fault's spacing flattens the colour but keeps a comb of lines,
        # which is all that a fault without slip consists of. Whitening removes every tone.
        level = np.sqrt(np.abs(uniform_filter1d(size.astype(float) ** 2, max(1, n_cycles // 2))))
        least = 1e-5 * size.max() + TINY
        for whitened, divisor in ((False, level), (True, np.maximum(size, 0.1 * level))):
            flat = spectrum / np.maximum(divisor, least).astype(np.float32)
            for n in self.splits:
                bands = sliding_window_view(flat, max(1, len(flat) // n))
                yield whitened, bands[np.linspace(0, len(bands) - 1, 2 * n - 1).astype(int)]


def _limit_knocks(envelopes: Array, n_cage_turns: int) -> None:
    """Clip, in place, what towers over the usual peak of one cage turn.

    Every fault strikes at least once in that time, but a single knock can outweigh them all.
    """
    if 4 <= n_cage_turns <= envelopes.shape[1]:
        starts = np.linspace(0, envelopes.shape[1], n_cage_turns, endpoint=False).astype(int)
        peaks = np.maximum.reduceat(envelopes, starts, axis=1)
        usual = np.quantile(peaks, 0.75, axis=1, keepdims=True, method="lower")
        np.minimum(envelopes, 1.5 * usual, out=envelopes)


def _average_between(rows: Array, edges: Array) -> Array:
    """Average between fractional sample numbers, which resamples and low-passes in one."""
    areas = np.cumsum(rows, axis=1, dtype=np.float64)
    at_edges = [np.interp(edges, np.arange(1, len(area) + 1), area) for area in areas]
    return (np.diff(at_edges) / np.diff(edges)).astype(np.float32)
