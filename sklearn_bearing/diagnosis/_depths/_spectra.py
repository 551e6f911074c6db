"""Spectra on an axis of shaft orders, measured against their own noise floor."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing.diagnosis._envelopes import LINE_BINS, PADDING
from sklearn_bearing.spectral._lines import is_peak, line_floor, peak_offsets

FLOOR_ORDERS = 2.0
FLOOR_BINS = 64


@dataclass(frozen=True)
class Spectra:
    """Rows of power at every `step` orders from zero, with the mean power of the noise there."""

    power: Array
    floor: Array
    step: float

    @classmethod
    def from_power(cls, power: Array, step: float) -> Self:
        """Take the floor from a running median, which lines do not lift."""
        width = max(round(FLOOR_ORDERS / step), PADDING * FLOOR_BINS)
        return cls(power, line_floor(power.astype(float), width, padding=PADDING), step)

    @property
    def resolution(self) -> float:
        """Return the orders per independent bin."""
        return PADDING * self.step

    def peaks(self, low: float, high: float) -> tuple[Array, Array]:
        """Return the row and the order of every local maximum between two orders."""
        start = max(0, int(low / self.step) - 1)
        power = self.power[:, start : int(high / self.step) + 3]
        rows, bins = np.nonzero(is_peak(power))
        orders = (start + bins + peak_offsets(power, rows, bins)) * self.step
        inside = (orders >= low) & (orders <= high)
        return rows[inside], orders[inside]

    def prominence(self, rows: Array, orders: Array) -> Array:
        """Return the power over the floor in the bin nearest to each order."""
        bins = self._bins(orders)
        return self.power[rows, bins] / self.floor[rows, bins]

    def amplitude(self, rows: Array, orders: Array, reach: float) -> Array:
        """Return the size of a line that holds all the excess power within `reach` of an order."""
        half = max(round(reach / self.step), PADDING)
        bins = self._bins(orders[..., None] + self.step * np.arange(-half, half + 1))
        excess = self.power[rows[..., None], bins] - self.floor[rows[..., None], bins]
        return np.sqrt(np.maximum(excess.sum(axis=-1), 0) / LINE_BINS)

    def _bins(self, orders: Array) -> Array:
        return np.clip(np.rint(orders / self.step), 0, self.power.shape[1] - 1).astype(int)
