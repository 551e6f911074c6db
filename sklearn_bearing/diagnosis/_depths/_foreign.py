"""Lines that no bearing makes: those of the shaft and of the mains."""

from dataclasses import dataclass

import numpy as np

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing.diagnosis._depths._spectra import Spectra
from sklearn_bearing.geometry import Bearing
from sklearn_bearing.spectral._speed import HARMONICS

# How far a line may lie from its place, and the true speed from the given one, as shares.
LINE_TOLERANCE = 0.0015
SPEED_TOLERANCE = 0.04
# A speed is relied on with this many lines, each with this power over the floor.
FIRM_LINES = 3
SHAFT_PROMINENCE = 15.0


@dataclass(frozen=True)
class ForeignLines:
    """Where the mains lies in orders, and how sharp lines are."""

    mains: Array
    resolution: float

    def coincide(self, orders: Array | float, lines: Array | float) -> Array:
        """Tell where a measured order cannot be told from a line."""
        return np.abs(orders - lines) <= 0.6 * self.resolution + LINE_TOLERANCE * np.abs(lines)

    def is_mains(self, orders: Array) -> Array:
        """Tell which orders are mains lines."""
        return np.asarray(self.coincide(orders[..., None], self.mains).any(axis=-1))

    def nearest(self, orders: Array) -> Array:
        """Return the mains line or harmonic of the shaft that is nearest to each order."""
        lines = np.append(self.mains, np.arange(orders.max() + 2))
        return lines[np.abs(orders[..., None] - lines).argmin(axis=-1)]


@dataclass(frozen=True)
class SpeedFit:
    """The true speed over the given one, and whether enough lines show it to rely on."""

    ratio: float
    is_firm: bool


def fit_speed(direct: Spectra, envelopes: Spectra, hum: Array, bearing: Bearing) -> SpeedFit | None:
    """Look for the shaft's harmonics in the signal's own spectrum and in its envelopes'."""
    foreign = ForeignLines(hum, direct.resolution)
    numbers, ratios, prominences, is_direct = _near_harmonics(direct, envelopes, foreign, bearing)
    # Row i tells which lines put the speed where line i does.
    agree = foreign.coincide(ratios[:, None], ratios)
    # Lines near the higher harmonics could be anything: the first or the second must show.
    is_credible = (agree & (numbers <= 2)).any(axis=1)
    if not is_credible.any():
        return None

    # The lowest harmonics say most about which line is the shaft; the highest, where it lies.
    support = agree @ (np.log(prominences) / np.sqrt(numbers))
    chosen = agree[np.argmax(is_credible * support)]
    ratio = np.average(ratios[chosen], weights=(prominences * numbers**2)[chosen])

    # A fault's sidebands can fake a row in the envelope, but then a high member leads it.
    leading = numbers[np.argmax(prominences * chosen)]
    is_genuine = is_direct[chosen].any() or leading <= 2
    return SpeedFit(float(ratio), is_firm=chosen.sum() >= FIRM_LINES and is_genuine)


def _near_harmonics(
    direct: Spectra, envelopes: Spectra, foreign: ForeignLines, bearing: Bearing
) -> tuple[Array, Array, Array, Array]:
    """List the lines that may be the shaft's.

    Return each one's harmonic number, the speed that it implies over the given one, its
    prominence, and whether it is in the direct spectrum.
    """
    best_views = np.stack([(each.power / each.floor).max(axis=0) for each in (direct, envelopes)])
    spectra = Spectra(best_views, np.ones_like(best_views), direct.step)
    faults = np.array([bearing.bpfo, bearing.bpfi, 2 * bearing.bsf])
    found = []
    for number in HARMONICS:
        # A fault's line beside a harmonic would pass for the shaft's, and then be discounted.
        if number > 1 and (np.abs(faults / number - 1) < 2 * SPEED_TOLERANCE).any():
            continue
        rows, orders = spectra.peaks(number * (1 - SPEED_TOLERANCE), number * (1 + SPEED_TOLERANCE))
        found.append((np.full(len(rows), number), rows, orders))
    numbers, rows, orders = map(np.concatenate, zip(*found, strict=True))

    prominences = spectra.prominence(rows, orders)
    kept = (prominences >= SHAFT_PROMINENCE) & ~foreign.is_mains(orders)
    return numbers[kept], orders[kept] / numbers[kept], prominences[kept], rows[kept] == 0
