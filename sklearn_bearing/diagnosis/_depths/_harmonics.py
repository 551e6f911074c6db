"""Measure the harmonics at each fault's rate, in the view that shows them best."""

from dataclasses import dataclass

import numpy as np

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing.diagnosis._depths._analysis import N_HARMONICS, Analysis
from sklearn_bearing.diagnosis._envelopes import LINE_BINS, PADDING
from sklearn_bearing.geometry import Bearing
from sklearn_bearing.spectral._families import capped_mean

# A housing rings for a millisecond or two, which smooths faster ripples out of the envelope.
RINGING_HZ = 600.0
# Power over the floor. Noise passes these once in e**12 and e**8 bins.
FIRST_PROMINENCE = 12.0
PROMINENCE = 8.0
# Shares of an order: a line's width, and how far a higher neighbour's skirt reaches.
LINE_WIDTH, SKIRT = 0.0025, 0.015
# A sideband's least power, as a share of its harmonic's.
LEAST_SIDEBAND = 0.02
# A hump's half-width as a share of its order, and the fewest bins that can show one.
HUMP_WIDTH, HUMP_BINS = 0.03, 24
# Its median power over the floor's, at the first harmonic and at another.
FIRST_HUMP_LEVEL, HUMP_LEVEL = 3.0, 1.5


@dataclass(frozen=True)
class Harmonics:
    """The harmonics of one order in one view. `depths` are shares of the envelope's mean."""

    prominences: Array
    depths: Array
    significant: bool = False

    @property
    def depth(self) -> float:
        """Return the mean depth of the harmonics."""
        return float(capped_mean(self.depths))

    @property
    def prominence_db(self) -> float:
        """Return the mean height of the harmonics over the floor."""
        return float(capped_mean(10 * np.log10(1 + self.prominences)))


def measure_faults(analysis: Analysis, bearing: Bearing) -> dict[str, Harmonics]:
    """Return each fault's deepest significant harmonics, or else its most prominent ones."""
    found = {fault: _find_lines(analysis, bearing, fault) for fault in bearing.orders}
    hump = _find_humps(analysis, bearing.orders["ball"])
    if hump and (hump.depth > found["ball"].depth or not found["ball"].significant):
        found["ball"] = hump
    return found


def _prominence_near(analysis: Analysis, views: Array | int, orders: Array) -> Array:
    """Return the highest prominence within the error of each predicted order."""
    spectra = analysis.spectra
    reach = spectra.step + 0.2 * LINE_WIDTH * orders
    near = orders[..., None] + reach[..., None] * np.linspace(-1, 1, 5)
    return spectra.prominence(np.asarray(views)[..., None], near).max(axis=-1)


def _harmonics(analysis: Analysis, order: float) -> Array:
    """List the harmonics to expect. Fast impacts ring into one another, and show only two."""
    n_apart = int(RINGING_HZ * 60 / (order * analysis.rpm))
    return np.arange(1, 1 + np.clip(n_apart, 2, N_HARMONICS))


def _is_foreign(analysis: Analysis, rows: Array, orders: Array, prominences: Array) -> Array:
    """Tell which orders lie on a line of the shaft or the mains, or on a higher one's skirt."""
    lines = analysis.foreign.nearest(orders)
    beside = np.abs(orders - lines) < SKIRT * lines
    higher = _prominence_near(analysis, rows, lines) > 2 * prominences
    return analysis.foreign.coincide(orders, lines) | (beside & higher)


def _find_lines(analysis: Analysis, bearing: Bearing, fault: str) -> Harmonics:
    spectra, nominal = analysis.spectra, bearing.orders[fault]
    (low, high), blur = analysis.search, spectra.resolution / 4
    views, orders = spectra.peaks(low * nominal - blur, high * nominal + blur)
    views, orders = views[analysis.trusted[views]], orders[analysis.trusted[views]]
    if not len(views):
        return Harmonics(*np.zeros((2, N_HARMONICS)))

    # Each peak of each view is a candidate: a row of its harmonics.
    rows, harmonics = views[:, None], orders[:, None] * _harmonics(analysis, nominal)
    prominences = _prominence_near(analysis, rows, harmonics)
    is_own = ~_is_foreign(analysis, rows, harmonics, prominences)
    if fault == "ball":
        # Neither the shaft nor the mains has sidebands at the cage's rate.
        sidebands = _prominence_near(analysis, rows, orders[:, None] + [-bearing.ftf, bearing.ftf])
        least = np.maximum(PROMINENCE, LEAST_SIDEBAND * prominences[:, :1])
        is_own |= (sidebands >= least).all(axis=1, keepdims=True)
    depths = spectra.amplitude(rows, harmonics, LINE_WIDTH * nominal)
    return _choose(is_own * prominences, is_own * depths)


def _choose(prominences: Array, depths: Array) -> Harmonics:
    """Return the deepest significant row of harmonics, or else the most prominent."""
    # One line can be anything; only impacts make a row of harmonics.
    has_first = prominences[:, 0] >= FIRST_PROMINENCE
    significant = has_first & (prominences[:, 1:].max(axis=1) >= PROMINENCE)
    if significant.any():
        # Rank by a lower bound, or the noisiest band would win by luck.
        assured = depths * (1 - 2 / np.sqrt(prominences + 4))
        best = np.argmax(np.where(significant, capped_mean(assured), -1))
    else:
        best = np.argmax(capped_mean(np.log1p(prominences)))
    return Harmonics(prominences[best], depths[best], bool(significant[best]))


def _find_humps(analysis: Analysis, nominal: float) -> Harmonics | None:
    """Look for a ball's smeared harmonics: its flaw drifts in and out of the rolling path."""
    spectra = analysis.spectra
    if 2 * HUMP_WIDTH * nominal < HUMP_BINS * spectra.resolution:
        return None
    harmonics = _harmonics(analysis, nominal)
    levels, depths = np.zeros((2, len(spectra.power), len(harmonics)))
    for column, harmonic in enumerate(harmonics):
        first, last = (
            round(harmonic * nominal * (1 + s * HUMP_WIDTH) / spectra.step) for s in (-1, 1)
        )
        power, floor = spectra.power[:, first:last:PADDING], spectra.floor[:, first:last:PADDING]
        # The median ignores sharp lines that cross the hump.
        levels[:, column] = np.median(power / floor, axis=1) / np.log(2)
        excess = np.maximum(levels[:, column] - 1, 0) * floor.sum(axis=1) * PADDING
        depths[:, column] = np.sqrt(excess / LINE_BINS)
    significant = (levels[:, 0] >= FIRST_HUMP_LEVEL) & (levels[:, 1:].max(axis=1) >= HUMP_LEVEL)
    significant &= analysis.trusted
    if not significant.any():
        return None
    best = int(np.argmax(np.where(significant, capped_mean(depths), -1)))
    return Harmonics(levels[best], depths[best], significant=True)
