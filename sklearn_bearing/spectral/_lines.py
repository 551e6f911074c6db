"""The lines that stand out of a spectrum's noise."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammainccinv

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing.spectral._power import noise_floor

# The chance that noise passes for a line, in one bin of one spectrum.
FALSE_LINE = 1e-4
FLOOR_BINS = 128
# A line 40 dB under the strongest is a by-product of it, however little noise there is.
DYNAMIC_RANGE = 1e-4
# No rate is steadier than this share of itself, however long the record.
LINE_WIDTH = 0.002
# The same for a rate that wanders: with the speed, or as a ball's flaw comes and goes.
SMEAR_WIDTH = 0.02
# The bins over which a Hann taper spreads one line's power.
HANN_BINS = 1.5
TINY = 1e-30


@dataclass(frozen=True, eq=False)
class Lines:
    """The significant peaks of one or several spectra on one axis, by rising frequency.

    Attributes
    ----------
    frequencies : ndarray of shape (n_lines,)
        Interpolated between the bins.
    sizes : ndarray of shape (n_lines,)
        Each line's amplitude, less what noise may have added, in the spectrum where that is most.
    prominences : ndarray of shape (n_lines,)
        Its power over the noise floor there.
    rows : ndarray of shape (n_lines,)
        Which spectrum that is.
    resolution : float
        The spacing of independent bins.
    threshold : float
        The least prominence of a line.
    smeared : bool
        Whether each line gathers all the power within 2% of it, and not just 0.2%.
    """

    frequencies: Array
    sizes: Array
    prominences: Array
    rows: Array
    resolution: float
    threshold: float
    smeared: bool = False

    @classmethod
    def from_power(
        cls,
        power: Array,
        step: float,
        *,
        padding: int = 1,
        n_averages: int = 1,
        smeared: bool = False,
    ) -> Self:
        """Pick the lines of rows of Hann-tapered power, which have a bin every `step` from zero."""
        floor = line_floor(power, padding * FLOOR_BINS, n_averages=n_averages, padding=padding)
        threshold = gammainccinv(n_averages, FALSE_LINE) / n_averages
        rows, bins = np.nonzero(is_peak(power) & (power > threshold * floor))
        places = bins + peak_offsets(power, rows, bins)
        height, noise = power[rows, bins], floor[rows, bins]

        # A rate that wanders spreads its line, whose power is gathered again.
        reach = np.rint((SMEAR_WIDTH if smeared else LINE_WIDTH) * bins).astype(int)
        gathered = _sum_around(power - floor, rows, bins, reach) / (HANN_BINS * padding)
        # Without the allowance for noise, the noisiest spectrum would win by luck.
        sizes = np.sqrt(np.maximum(height, gathered)) - np.sqrt(noise / n_averages)

        kept = _largest_of_neighbours(bins, sizes)
        kept = kept[np.argsort(places[kept])]
        prominences = height[kept] / noise[kept]
        return cls(
            places[kept] * step,
            sizes[kept],
            prominences,
            rows[kept],
            padding * step,
            threshold,
            smeared,
        )

    def tolerance(self, frequencies: ArrayLike) -> Array:
        """Return how far from each frequency a line can be measured, and still be at it."""
        width = SMEAR_WIDTH if self.smeared else LINE_WIDTH
        return np.asarray(0.6 * self.resolution + width * np.abs(frequencies))

    def index_at(self, frequencies: ArrayLike) -> Array:
        """Return which line lies at each frequency, or -1. Of two, it is the larger."""
        wanted = np.asarray(frequencies, dtype=float)
        if not len(self.frequencies):
            return np.full(wanted.shape, -1)
        above = np.minimum(np.searchsorted(self.frequencies, wanted), len(self.frequencies) - 1)
        neighbours = np.stack([np.maximum(above - 1, 0), above])
        is_near = np.abs(self.frequencies[neighbours] - wanted) <= self.tolerance(wanted)
        sizes = self.sizes[neighbours] * is_near
        larger = np.where(sizes[0] > sizes[1], *neighbours)
        return np.where(sizes.any(axis=0), larger, -1)

    def size_at(self, frequencies: ArrayLike) -> Array:
        """Return the size of the line at each frequency, or zero."""
        return np.asarray(np.append(self.sizes, 0)[self.index_at(frequencies)])


def line_floor(power: Array, width: int, *, n_averages: int = 1, padding: int = 1) -> Array:
    """Return what lines are measured against: each row's noise, or else its dynamic range."""
    floor = noise_floor(power, width, n_averages=n_averages, padding=padding)
    return np.maximum(floor, DYNAMIC_RANGE * power.max(axis=1, keepdims=True) + TINY)


def is_peak(power: Array) -> Array:
    """Tell which bins of each row are local maxima. Those at the ends are not."""
    peaks, middle = np.zeros(power.shape, dtype=bool), power[:, 1:-1]
    peaks[:, 1:-1] = (middle > power[:, :-2]) & (middle >= power[:, 2:])
    return peaks


def peak_offsets(power: Array, rows: Array, bins: Array) -> Array:
    """Return how far each peak's top lies from its bin, by a parabola through three logarithms."""
    left, top, right = (np.log(power[rows, bins + shift] + TINY) for shift in (-1, 0, 1))
    return np.asarray((right - left) / (2 * (2 * top - left - right) + TINY))


def _sum_around(values: Array, rows: Array, bins: Array, reach: Array) -> Array:
    areas = np.cumsum(values, axis=1, dtype=float)
    last = np.minimum(bins + reach, values.shape[1] - 1)
    return np.asarray(areas[rows, last] - areas[rows, bins - reach - 1])


def _largest_of_neighbours(bins: Array, sizes: Array) -> Array:
    """Return which peaks to keep. Where several spectra show a line, the largest stands for all."""
    largest = np.zeros(bins.max(initial=0) + 2)
    for shift in (-1, 0, 1):
        np.maximum.at(largest, bins + shift, sizes)
    return np.flatnonzero(sizes == largest[bins])
