"""From a signal and its speed to envelope spectra in true shaft orders."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import fft

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing.diagnosis._depths._foreign import SPEED_TOLERANCE, ForeignLines, fit_speed
from sklearn_bearing.diagnosis._depths._spectra import Spectra
from sklearn_bearing.diagnosis._envelopes import PADDING, FilterBank, scale_to_peak, tapered_power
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
        """Tell which views to read."""
        levelled = ~self.bank.whitened
        return self.bank.trusted(self.spectra.power[levelled], self.spectra.floor[levelled])


def analyse(signal: Array, fs: float, rpm: float, bearing: Bearing, mains: Array) -> Analysis:
    """Analyse a signal taken at a constant speed near `rpm`."""
    bank = FilterBank.for_bearing(fs, rpm, bearing)
    hum_hz = np.outer(mains, HUM_HARMONICS).ravel()
    spectra, direct = _average_segments(signal, bank, rpm, bearing)
    levelled = Spectra(spectra.power[~bank.whitened], spectra.floor[~bank.whitened], spectra.step)
    fit = fit_speed(direct, levelled, hum_hz * 60 / rpm, bearing)

    ratio = fit.ratio if fit else 1.0
    spectra, rpm = replace(spectra, step=spectra.step / ratio), rpm * ratio
    foreign = ForeignLines(hum_hz * 60 / rpm, spectra.resolution)
    if fit and fit.is_firm:
        return Analysis(spectra, bank, rpm, foreign)
    # A few lines may not have been the shaft's, so the search covers the given speed too.
    slack = SLIP if fit else SPEED_TOLERANCE
    search = (1 - slack) * min(1, 1 / ratio), (1 + slack) * max(1, 1 / ratio)
    return Analysis(spectra, bank, rpm, foreign, search)


def _average_segments(
    signal: Array, bank: FilterBank, rpm: float, bearing: Bearing
) -> tuple[Spectra, Spectra]:
    """Return the envelopes' spectra and the signal's own, in orders of the given speed."""
    n_segments = int(np.ceil(len(signal) / bank.fs * rpm / 60 / SEGMENT_TURNS))
    size = fft.prev_fast_len(len(signal) // n_segments, real=True)
    step = 60 * bank.fs / (rpm * size * PADDING)
    n_bins = _count_bins(bearing, step)
    power, direct = np.zeros((len(bank.bands), n_bins), np.float32), np.zeros((1, n_bins))
    for start in np.linspace(0, len(signal) - size, n_segments).astype(int):
        segment = scale_to_peak(signal[start : start + size])
        power += bank.power(segment, n_bins) / n_segments
        direct += tapered_power(segment[np.newaxis], n_bins)
    return Spectra.from_power(power, step), Spectra.from_power(direct, step)


def _count_bins(bearing: Bearing, step: float) -> int:
    """Reach past the last harmonic, with room for its slip and its floor."""
    return int((1.1 * N_HARMONICS * max(bearing.orders.values()) + 1) / step) + 2 * PADDING
