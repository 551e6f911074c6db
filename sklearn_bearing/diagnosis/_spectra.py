"""Spectra on an axis of shaft orders, measured against their own noise floor."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from sklearn_bearing._utils.arrays import Array

PADDING = 2
FLOOR_ORDERS = 2.0
FLOOR_BINS = 64
# The bins over which a Hann taper spreads one line's power.
LINE_BINS = 1.5 * PADDING
TINY = 1e-30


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


@dataclass(frozen=True)
class Spectra:
    """Rows of power at every `step` orders from zero, with the mean power of the noise there."""

    power: Array
    floor: Array
    step: float

    @classmethod
    def from_power(cls, power: Array, step: float) -> Self:
        """Take the floor from a running median, which lines do not lift."""
        n_bins = power.shape[1]
        width = min(n_bins, max(round(FLOOR_ORDERS / step), PADDING * FLOOR_BINS))
        starts = np.linspace(0, n_bins - width, 2 * n_bins // width - 1).astype(int)
        blocks = np.sort(sliding_window_view(power, width, axis=1)[:, starts, ::PADDING])
        medians = blocks[..., blocks.shape[-1] // 2] / np.log(2)
        floor = np.array([np.interp(np.arange(n_bins), starts + width / 2, row) for row in medians])
        # A line 40 dB under the strongest is a by-product of it, however little noise there is.
        least = 1e-4 * power.max(axis=1, keepdims=True) + TINY
        return cls(power, np.maximum(floor, least), step)

    @property
    def resolution(self) -> float:
        """Return the orders per independent bin."""
        return PADDING * self.step

    def peaks(self, low: float, high: float) -> tuple[Array, Array]:
        """Return the row and the order of every local maximum between two orders."""
        first = max(1, int(low / self.step))
        power = self.power[:, first - 1 : int(high / self.step) + 3]
        middle = power[:, 1:-1]
        rows, bins = np.nonzero((middle > power[:, :-2]) & (middle >= power[:, 2:]))
        left, top, right = (np.log(power[rows, bins + i] + TINY) for i in range(3))
        shift = (right - left) / (2 * (2 * top - left - right) + TINY)
        orders = (first + bins + shift) * self.step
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
