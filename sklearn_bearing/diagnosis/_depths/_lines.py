"""Lines that no bearing makes: those of the shaft and of the mains."""

from dataclasses import dataclass

import numpy as np

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing.diagnosis._depths._spectra import Spectra
from sklearn_bearing.geometry import Bearing

LINE_TOLERANCE = 0.0015
SPEED_TOLERANCE = 0.04
FIRM_LINES = 3
SHAFT_PROMINENCE = 15.0
SHAFT_HARMONICS = (1, 2, 3, 4)


@dataclass(frozen=True)
class ForeignLines:
    """Where the mains lies in orders (nowhere if the speed varies), and how sharp lines are."""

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
class Shaft:
    """The true speed over the given one, and whether enough lines show it to rely on."""

    speed: float
    firm: bool


def find_shaft(direct: Spectra, envelopes: Spectra, hum: Array, bearing: Bearing) -> Shaft | None:
    """Look for the shaft's harmonics in the signal's own spectrum and in its envelopes'."""
    foreign = ForeignLines(hum, direct.resolution)
    ratios = np.stack([(each.power / each.floor).max(axis=0) for each in (direct, envelopes)])
    spectra = Spectra(ratios, np.ones_like(ratios), direct.step)
    faults = np.array([bearing.bpfo, bearing.bpfi, 2 * bearing.bsf])
    found = []
    for k in SHAFT_HARMONICS:
        # A fault's line beside a harmonic would pass for the shaft's, and then be discounted.
        if k > 1 and (np.abs(faults / k - 1) < 2 * SPEED_TOLERANCE).any():
            continue
        rows, orders = spectra.peaks(k * (1 - SPEED_TOLERANCE), k * (1 + SPEED_TOLERANCE))
        prominence = spectra.prominence(rows, orders)
        lines = np.stack([np.full(len(rows), k), rows == 0, orders / k, prominence])
        found.append(lines[:, (prominence >= SHAFT_PROMINENCE) & ~foreign.is_mains(orders)])
    harmonics, is_direct, speeds, prominence = np.hstack(found)
    agree = foreign.coincide(speeds[:, None], speeds)
    # Lines near the higher harmonics could be anything: the first or the second must show.
    credible = (agree & (harmonics <= 2)).any(axis=1)
    if not credible.any():
        return None
    # The lowest harmonics say most about which line is the shaft; the highest, where it lies.
    chosen = agree[np.argmax(credible * (agree @ (np.log(prominence) / np.sqrt(harmonics))))]
    speed = np.average(speeds[chosen], weights=(prominence * harmonics**2)[chosen])
    # A fault's sidebands can fake a row in the envelope, but then a high member leads it.
    genuine = is_direct[chosen].any() or harmonics[np.argmax(prominence * chosen)] <= 2
    return Shaft(float(speed), firm=chosen.sum() >= FIRM_LINES and genuine)
