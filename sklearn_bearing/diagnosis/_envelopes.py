"""Squared envelope spectra of one signal, in many bands at once."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft
from scipy.ndimage import uniform_filter1d

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing.geometry import Bearing
from sklearn_bearing.spectral._envelope import squared_envelope
from sklearn_bearing.spectral._lines import HANN_BINS, TINY

MAX_LEVELS = 5
PADDING = 2
# The bins over which a line's power is spread, with that padding.
LINE_BINS = HANN_BINS * PADDING


@dataclass(frozen=True)
class FilterBank:
    """The whole band, its halves, its quarters and so on, overlapping by half.

    Each band gives two views of the signal: with the spectrum levelled, and with it whitened.
    """

    fs: float
    narrowest: float
    cage_hz: float

    @classmethod
    def for_bearing(cls, fs: float, rpm: float, bearing: Bearing) -> Self:
        """Make no band too narrow to hold three harmonics of the bearing's fastest fault."""
        fastest = max(bearing.frequencies(rpm).values())
        if fs < 4 * fastest:
            raise ValueError(
                f"At {rpm:g} rpm the bearing's faults repeat at up to {fastest:.0f} Hz, which "
                f"takes a sampling rate of at least {4 * fastest:.0f} Hz, but fs is {fs:g} Hz."
            )
        return cls(fs, narrowest=3 * fastest, cage_hz=bearing.ftf * rpm / 60)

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

    def trusted(self, power: Array, floor: Array) -> Array:
        """Tell which views to read, from the levelled views' spectra and their floors.

        Bare impacts need no whitening, and would leave ghost lines in it.
        """
        in_lines = np.sum(power, axis=1, where=power > 100 * floor) / LINE_BINS
        # Tones that beat cannot modulate an envelope by more than this; impacts can.
        is_bare = in_lines > 0.5
        return np.append(np.ones_like(is_bare), ~is_bare)

    def power(self, signal: Array, n_bins: int) -> Array:
        """Return `n_bins` of the spectrum of each view's squared envelope."""
        levels = self.envelopes(signal, n_bins // PADDING)
        return np.concatenate([tapered_power(envelopes, n_bins) for envelopes in levels])

    def envelopes(
        self, signal: Array, n_cycles: int, clock: Array | None = None
    ) -> Iterator[Array]:
        """Give the views' squared envelopes, a level at a time, scaled to a mean of one.

        They hold what repeats up to `n_cycles` times in the signal. With a `clock`, the sample
        numbers at equal steps of shaft angle, they are resampled to angle. The bands stay in Hz,
        as resonances do.
        """
        for whitened, bands in self._filter(signal, n_cycles):
            # Just enough samples that nothing aliases into the part of the spectrum that is read.
            width = bands.shape[1]
            size = max(width, n_cycles) + (n_cycles if clock is None else width)
            envelopes = squared_envelope(bands, size)
            # The whitened views keep their bursts, which may be all that a damaged ball gives.
            if not whitened:
                _limit_knocks(envelopes, int(len(signal) / self.fs * self.cage_hz))
            if clock is not None:
                envelopes = _average_between(envelopes, clock * envelopes.shape[1] / len(signal))
            # The ends are left out of the mean: a record's edges ring once it is whitened.
            edge = envelopes.shape[1] // 50
            level = envelopes[:, edge : envelopes.shape[1] - edge].mean(axis=1, keepdims=True)
            yield envelopes / (level + TINY)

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


def scale_to_peak(signal: Array) -> Array:
    """Return the signal without its mean and with a peak of one, in float32."""
    centred = signal - signal.mean(dtype=np.float64)
    return (centred / (np.abs(centred).max() or 1)).astype(np.float32)


def tapered_power(values: Array, n_bins: int) -> Array:
    """Return `n_bins` of each row's squared Fourier coefficients, `PADDING` bins per cycle."""
    n = values.shape[-1]
    taper = np.sin(np.arange(0.5, n, dtype=np.float32) * np.float32(np.pi / n)) ** 2
    taper /= taper.sum()
    centred = values - (values @ taper)[:, np.newaxis]
    spectrum = fft.rfft(centred * taper, PADDING * n)[:, :n_bins]
    power = np.zeros((len(values), n_bins), np.float32)
    power[:, : spectrum.shape[1]] = np.abs(spectrum) ** 2
    return power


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
