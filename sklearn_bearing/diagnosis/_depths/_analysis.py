"""From a signal and its speed to envelope spectra in true shaft orders."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import fft

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing.diagnosis._depths._lines import (
    SPEED_TOLERANCE,
    ForeignLines,
    find_shaft,
)
from sklearn_bearing.diagnosis._depths._spectra import LINE_BINS, Spectra
from sklearn_bearing.diagnosis._envelopes import PADDING, FilterBank, standardise, tapered_power
from sklearn_bearing.geometry import Bearing
from sklearn_bearing.spectral._speed import HUM_HARMONICS

N_HARMONICS = 3
SLIP = 0.02
# Longer stretches gain nothing: no machine holds its speed to one part in this many.
SEGMENT_TURNS = 512


@dataclass(frozen=True)
class Analysis:
    """Envelope spectra, a row per view of `bank`, and what is known of the shaft.

    A fault is sought between the two multiples of its order in `search`.
    """

    spectra: Spectra
    bank: FilterBank
    rpm: float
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


def analyse(signal: Array, fs: float, rpm: float, bearing: Bearing, mains: Array) -> Analysis:
    """Analyse a signal taken at a constant speed near `rpm`."""
    bank = FilterBank.for_bearing(fs, rpm, bearing)
    hum_hz = np.outer(mains, HUM_HARMONICS).ravel()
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
    shaft = find_shaft(Spectra.from_power(raw, step), levelled, hum_hz * 60 / rpm, bearing)
    speed = shaft.speed if shaft else 1.0
    spectra, rpm = replace(spectra, step=step / speed), rpm * speed
    foreign = ForeignLines(hum_hz * 60 / rpm, spectra.resolution)
    if shaft and shaft.firm:
        return Analysis(spectra, bank, rpm, foreign)
    # A few lines may not have been the shaft's, so the search covers the given speed too.
    slack = SLIP if shaft else SPEED_TOLERANCE
    search = (1 - slack) * min(1, 1 / speed), (1 + slack) * max(1, 1 / speed)
    return Analysis(spectra, bank, rpm, foreign, search)


def _count_bins(bearing: Bearing, step: float) -> int:
    """Reach past the last harmonic, with room for its slip and its floor."""
    return int((1.1 * N_HARMONICS * max(bearing.orders.values()) + 1) / step) + 2 * PADDING
