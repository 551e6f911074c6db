"""From a signal to the lines and families of its envelopes, before any of them is named."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing.diagnosis._envelopes import PADDING, FilterBank, scale_to_peak, tapered_power
from sklearn_bearing.geometry import Bearing
from sklearn_bearing.spectral import Family, Rotation
from sklearn_bearing.spectral._lines import Lines
from sklearn_bearing.spectral._speed import SEGMENT_TURNS

# The spectra reach this multiple of the fastest fault's rate: three harmonics, and room to spare.
REACH = 3.8
ANGLE_OVERSAMPLING = 4
# Impacts keep this share of their depth through whitening, or else this depth.
KEPT_SHARE, KEPT_DEPTH = 0.4, 0.18
# The most samples that are filtered at once. It bounds the memory, however slow the shaft.
BLOCK_SAMPLES = 1 << 21


@dataclass(frozen=True)
class Evidence:
    """Squared envelope spectra, a row per view of `bank`, and what stands out in them.

    Frequencies are in Hz; with a tachometer, as they would be at the mean speed throughout.
    `direct` is the power spectrum of one stretch of the signal itself, with a bin every
    `direct_step` Hz.
    """

    bank: FilterBank
    power: Array
    step: float
    n_averages: int
    direct: Array
    direct_step: float

    @cached_property
    def lines(self) -> Lines:
        """The lines of all views."""
        return Lines.from_power(
            self._trusted, self.step, padding=PADDING, n_averages=self.n_averages
        )

    @cached_property
    def smeared_lines(self) -> Lines:
        """The lines of the whitened views, each with the hump around it."""
        power = self._trusted * self.bank.whitened[:, None]
        return Lines.from_power(
            power, self.step, padding=PADDING, n_averages=self.n_averages, smeared=True
        )

    @cached_property
    def direct_lines(self) -> Lines:
        """The lines of the signal's own spectrum, as far as the envelopes' spectra reach."""
        n_bins = int(self.power.shape[1] * self.step / self.direct_step)
        return Lines.from_power(self.direct[np.newaxis, :n_bins], self.direct_step, padding=PADDING)

    @cached_property
    def _trusted(self) -> Array:
        """The spectra, with the views that would mislead left blank."""
        levelled = self.power[~self.bank.whitened]
        is_trusted = self.bank.trusted(levelled, np.median(levelled, axis=1, keepdims=True))
        return np.asarray(self.power * is_trusted[:, None])

    def is_tonal(self, family: Family) -> bool:
        """Tell steady tones that beat, as a drive's do, from impacts.

        Whitening takes out tones, and keeps impacts since these never repeat exactly. If they
        did, they would make tones at multiples of their rate, where a drive's seldom lie.
        """
        return not (self._survives_whitening(family) or self._has_tones_at_multiples(family))

    def _survives_whitening(self, family: Family) -> bool:
        nearest = round(family.frequency / self.step)
        depths = np.sqrt(self.power[:, nearest - 1 : nearest + 2].max(axis=1))
        whitened, levelled = depths[self.bank.whitened], depths[~self.bank.whitened]
        return bool(whitened.max() > min(KEPT_SHARE * levelled.max(), KEPT_DEPTH))

    def _has_tones_at_multiples(self, family: Family) -> bool:
        """Tell whether the loudest tone in a family's band lies at a multiple of its rate."""
        first, last = (int(hz / self.direct_step) for hz in self.bank.bands[family.row])
        loudest = (first + self.direct[first:last].argmax()) * self.direct_step
        multiple = loudest / family.frequency
        return bool(abs(multiple - round(multiple)) <= 0.05)


def gather_steady(signal: Array, fs: float, rpm: float, bearing: Bearing) -> Evidence:
    """Analyse a signal taken at a constant speed near `rpm`, up to the rates of `bearing`."""
    turns = len(signal) / fs * rpm / 60
    n_segments = int(np.ceil(turns / SEGMENT_TURNS))
    size = fft.prev_fast_len(len(signal) // n_segments, real=True)
    if size > BLOCK_SAMPLES:
        steady = Rotation(np.arange(int(turns) + 1) * 60 / rpm)
        return gather_tracked(signal, fs, [steady], bearing)[0]
    bank = FilterBank.for_bearing(fs, rpm, bearing)
    step = fs / (size * PADDING)
    n_bins = int(REACH * max(bearing.frequencies(rpm).values()) / step)
    starts = np.linspace(0, len(signal) - size, n_segments).astype(int)
    total = sum(bank.power(scale_to_peak(signal[i : i + size]), n_bins) for i in starts)
    return _gather(bank, total, step, n_segments, signal[:size])


def gather_tracked(
    signal: Array, fs: float, rotations: list[Rotation], bearing: Bearing
) -> tuple[Evidence, float]:
    """Analyse a signal by shaft angle, wherever the shaft turns. Also return the mean rpm."""
    longest = max(rotation.turns[-1] for rotation in rotations)
    turns = longest / np.ceil(longest / SEGMENT_TURNS)
    n_cycles = int(REACH * max(bearing.orders.values()) * turns)
    angles = np.linspace(0, turns, fft.next_fast_len(ANGLE_OVERSAMPLING * n_cycles) + 1)
    segments = [
        (rotation, index * turns)
        for rotation in rotations
        for index in range(int(rotation.turns[-1] / turns + 1e-9))
    ]
    spans = np.array([rotation.time_at([first, first + turns]) for rotation, first in segments])
    rpm = float(60 * turns / np.diff(spans).mean())
    bank = FilterBank.for_bearing(fs, rpm, bearing)
    clocks = (fs * rotation.time_at(first + angles) for rotation, first in segments)
    total = sum(
        tapered_power(_envelopes_by_angle(signal, bank, clock), PADDING * n_cycles)
        for clock in clocks
    )
    start, stop = (fs * spans[0]).astype(int)
    step = rpm / 60 / (turns * PADDING)
    return _gather(bank, total, step, len(segments), signal[start:stop]), rpm


def _envelopes_by_angle(signal: Array, bank: FilterBank, clock: Array) -> Array:
    """Return each view's envelope between the sample numbers in `clock`, a block at a time."""
    n_blocks = int(np.ceil((clock[-1] - clock[0]) / BLOCK_SAMPLES))
    blocks = []
    for first, last in pairwise(np.linspace(0, len(clock) - 1, n_blocks + 1).astype(int)):
        ticks, start = clock[first : last + 1], int(clock[first])
        block = scale_to_peak(signal[start : int(ticks[-1]) + 2])
        block = np.pad(block, (0, fft.next_fast_len(len(block), real=True) - len(block)))
        levels = bank.envelopes(block, len(ticks) // ANGLE_OVERSAMPLING, ticks - start)
        blocks.append(np.concatenate(list(levels)))
    return np.hstack(blocks)


def _gather(
    bank: FilterBank, total: ArrayLike, step: float, n_averages: int, part: Array
) -> Evidence:
    power = np.divide(total, n_averages)
    size = fft.prev_fast_len(min(len(part), 2 * BLOCK_SAMPLES), real=True)
    direct = tapered_power(scale_to_peak(part[:size])[np.newaxis], size)[0]
    return Evidence(bank, power, step, n_averages, direct, bank.fs / size / PADDING)
