"""Lines that no bearing makes: those of the shaft and of the mains."""

from dataclasses import dataclass

import numpy as np

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing.diagnosis._spectra import Spectra
from sklearn_bearing.geometry import Bearing

# Both mains frequencies, and the harmonics at which motors and rectifiers hum.
MAINS_HZ = np.outer([50, 60], [1, 2, 4, 6]).ravel()
LINE_TOLERANCE = 0.0015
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
        return self.coincide(orders[..., None], self.mains).any(axis=-1)

    def nearest(self, orders: Array) -> Array:
        """Return the mains line or harmonic of the shaft that is nearest to each order."""
        lines = np.append(self.mains, np.arange(orders.max() + 2))
        return lines[np.abs(orders[..., None] - lines).argmin(axis=-1)]


def find_shaft(spectra: Spectra, rpm: float, bearing: Bearing, tolerance: float) -> float | None:
    """Return the true speed over `rpm`, from the shaft's harmonics, or None if none shows."""
    foreign = ForeignLines(MAINS_HZ * 60 / rpm, spectra.resolution)
    faults = np.array([bearing.bpfo, bearing.bpfi, 2 * bearing.bsf])
    found = []
    for k in SHAFT_HARMONICS:
        # A fault's line beside a harmonic would pass for the shaft's, and then be discounted.
        if k > 1 and (np.abs(faults / k - 1) < 2 * tolerance).any():
            continue
        rows, orders = spectra.peaks(k * (1 - tolerance), k * (1 + tolerance))
        prominence = spectra.prominence(rows, orders)
        keep = (prominence >= SHAFT_PROMINENCE) & ~foreign.is_mains(orders)
        found += [(k, *line) for line in zip(orders[keep], prominence[keep], strict=True)]
    if not found:
        return None
    harmonics, orders, prominence = np.transpose(found)
    speeds, weights = orders / harmonics, np.log(prominence)
    agree = foreign.coincide(speeds[:, None], speeds)
    # Lines near the higher harmonics could be anything: the first must show, or else the
    # second with another.
    shown = np.array([(agree & (harmonics == k)).any(axis=1) for k in SHAFT_HARMONICS])
    credible = shown[0] | (shown[1] & shown[2:].any(axis=0))
    if not credible.any():
        return None
    # The lowest harmonics say most about which line is the shaft; the highest, where it lies.
    chosen = agree[np.argmax(credible * (agree @ (weights / np.sqrt(harmonics))))]
    return float(np.average(speeds[chosen], weights=(prominence * harmonics**2)[chosen]))
