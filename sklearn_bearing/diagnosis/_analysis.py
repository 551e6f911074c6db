"""From a signal and its speed to envelope spectra in true shaft orders."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import fft

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing.diagnosis._envelopes import FilterBank
from sklearn_bearing.diagnosis._lines import MAINS_HZ, SPEED_TOLERANCE, ForeignLines, find_shaft
from sklearn_bearing.diagnosis._spectra import LINE_BINS, PADDING, Spectra, tapered_power
from sklearn_bearing.geometry import Bearing
from sklearn_bearing.spectral import Rotation

N_HARMONICS = 3
SLIP = 0.02
# Longer stretches gain nothing: no machine holds its speed to one part in this many.
SEGMENT_TURNS = 512
ANGLE_OVERSAMPLING = 8


@dataclass(frozen=True)
class Analysis:
    """Envelope spectra, a row per view of `bank`, and what is known of the shaft.

    A fault is sought between the two multiples of its order in `search`.
    """

    spectra: Spectra
    bank: FilterBank
    rpm: float
    rpm_source: str
    foreign: ForeignLines
    search: tuple[float, float] = (1 - SLIP, 1 + SLIP)

    @cached_property
    def trusted(self) -> Array:
        """Tell which views to read. Whitening a clean train of impacts leaves ghost lines."""
        power, floor = (
            self.spectra.power[~self.bank.whitened],
            self.spectra.floor[~self.bank.whitened],
        )
        # Tones that beat cannot modulate an envelope by more than this; impacts can.
        impacts = np.sum(power, axis=1, where=power > 100 * floor) / LINE_BINS > 0.5
        return np.concatenate([np.ones_like(impacts), ~impacts])


def analyse_steady(signal: Array, fs: float, rpm: float, bearing: Bearing) -> Analysis:
    """Analyse a signal taken at a constant speed near `rpm`."""
    bank = _filter_bank(fs, rpm, bearing)
    n_segments = int(np.ceil(len(signal) / fs * rpm / 60 / SEGMENT_TURNS))
    size = fft.prev_fast_len(len(signal) // n_segments, real=True)
    step = 60 * fs / (rpm * size * PADDING)
    n_bins = _count_bins(bearing, step)
    power, raw = np.zeros((len(bank.bands), n_bins), np.float32), np.zeros((1, n_bins))
    for start in np.linspace(0, len(signal) - size, n_segments).astype(int):
        segment = standardise(signal[start : start + size])
        power += bank.power(segment, n_bins) / n_segments
        raw += tapered_power(segment[np.newaxis], n_bins)

    spectra = Spectra.from_power(power, step)
    levelled = Spectra(power[~bank.whitened], spectra.floor[~bank.whitened], step)
    shaft = find_shaft(Spectra.from_power(raw, step), levelled, rpm, bearing)
    speed = shaft.speed if shaft else 1.0
    spectra, rpm = replace(spectra, step=step / speed), rpm * speed
    foreign = ForeignLines(MAINS_HZ * 60 / rpm, spectra.resolution)
    if shaft and shaft.firm:
        return Analysis(spectra, bank, rpm, "refined", foreign)
    # A few lines may not have been the shaft's, so the search covers the given speed too.
    slack = SLIP if shaft else SPEED_TOLERANCE
    search = (1 - slack) * min(1, 1 / speed), (1 + slack) * max(1, 1 / speed)
    return Analysis(spectra, bank, rpm, "refined" if shaft else "given", foreign, search)


def analyse_tracked(
    signal: Array, fs: float, rotations: list[Rotation], bearing: Bearing
) -> Analysis:
    """Analyse a signal by shaft angle, over equal segments of the stretches in which it turns."""
    longest = max(rotation.turns[-1] for rotation in rotations)
    turns = longest / np.ceil(longest / SEGMENT_TURNS)
    segments = [
        (rotation, index * turns)
        for rotation in rotations
        for index in range(int(rotation.turns[-1] / turns + 1e-9))
    ]
    quarters = np.linspace(0, turns, 5)
    seconds = np.diff([rotation.time_at(first + quarters) for rotation, first in segments])
    rpm = float(60 * turns / 4 / seconds.mean())
    bank = _filter_bank(fs, rpm, bearing)
    step = 1 / (turns * PADDING)
    n_bins = _count_bins(bearing, step)
    angles = np.linspace(0, turns, fft.next_fast_len(ANGLE_OVERSAMPLING * n_bins // PADDING) + 1)
    power = np.zeros((len(bank.bands), n_bins), np.float32)
    for rotation, first in segments:
        clock = rotation.time_at(first + angles) * fs
        start = int(clock[0])
        segment = standardise(signal[start : int(clock[-1]) + 2])
        segment = np.pad(segment, (0, fft.next_fast_len(len(segment), real=True) - len(segment)))
        power += bank.power(segment, n_bins, clock - start) / len(segments)

    spectra = Spectra.from_power(power, step)
    steady = np.ptp(seconds) < SLIP * seconds.mean()
    foreign = ForeignLines(MAINS_HZ * 60 / rpm if steady else np.zeros(0), spectra.resolution)
    return Analysis(spectra, bank, rpm, "tachometer", foreign)


def _filter_bank(fs: float, rpm: float, bearing: Bearing) -> FilterBank:
    fastest = max(bearing.frequencies(rpm).values())
    if fs < 4 * fastest:
        raise ValueError(
            f"At {rpm:g} rpm this bearing's faults repeat at up to {fastest:.0f} Hz, which takes a "
            f"sampling rate of at least {4 * fastest:.0f} Hz, but fs is {fs:g} Hz."
        )
    return FilterBank(fs, narrowest=N_HARMONICS * fastest, cage_hz=bearing.ftf * rpm / 60)


def _count_bins(bearing: Bearing, step: float) -> int:
    """Reach past the last harmonic, with room for its slip and its floor."""
    return int((1.1 * N_HARMONICS * max(bearing.orders.values()) + 1) / step) + 2 * PADDING


def standardise(signal: Array) -> Array:
    """Return the signal without its mean or its units, in float32."""
    centred = signal - signal.mean(dtype=np.float64)
    return (centred / (np.abs(centred).max() or 1)).astype(np.float32)
