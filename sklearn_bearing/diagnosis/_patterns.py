"""What each fault looks like among the lines of an envelope spectrum."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from sklearn_bearing.geometry import Bearing
from sklearn_bearing.spectral import Family
from sklearn_bearing.spectral._lines import Lines
from sklearn_bearing.spectral._speed import is_multiple, speed_range

FAULTS = ("inner", "outer", "ball", "cage")
# How far slip, and one maker's sizes against another's, move a rate.
SLIP = 0.02
# Sidebands under this share of their harmonic tell nothing of it.
LEAST_SIDEBAND = 0.2
# How far a stated speed can be from the truth by mistake, as a ratio.
MISTAKE = 1.25
# A flaw that moves strikes hardest as this part carries it through the load zone.
CARRIERS = {"inner": "shaft", "ball": "cage"}


@dataclass(frozen=True)
class Speed:
    """The shaft's rate in Hz, from `low` to `high`. Lines of some `support` make that one rate."""

    low: float
    high: float
    rate: float
    support: float = 0.0

    @classmethod
    def stated(cls, rpm: ArrayLike) -> Self:
        """Return the rates that one stated speed, or a range, allows."""
        low, high = speed_range(rpm)
        return cls(low / 60, high / 60, float(np.asarray(rpm).mean()) / 60)

    @classmethod
    def measured(cls, rate: float, support: float = np.inf) -> Self:
        """Return one exact rate."""
        return cls(rate, rate, rate, support)

    @property
    def confirmed(self) -> bool:
        """Tell whether the rate is measured, and not merely stated."""
        return self.support > 0

    def allows(self, frequency: float, order: float, slack: float) -> bool:
        """Tell whether a frequency can be at an order, give or take a share of it."""
        return self.low * order * (1 - slack) <= frequency <= self.high * order * (1 + slack)


@dataclass(frozen=True)
class Patterns:
    """The rates and sidebands of one bearing's faults at one speed, as sharp as `lines` are."""

    bearing: Bearing
    speed: Speed
    lines: Lines

    def faults_at(self, frequency: float) -> list[str]:
        """List the faults that can strike at a frequency, the nearest first."""
        expected = self.bearing.frequencies(60 * self.speed.rate)
        error = self.lines.resolution / 10
        fitting = [fault for fault in FAULTS if self._is_at(fault, frequency, error)]
        return sorted(fitting, key=lambda fault: abs(np.log(frequency / expected[fault])))

    def has_shape_of(self, fault: str, family: Family) -> bool:
        """Tell whether a family's harmonics and sidebands are those that a fault gives."""
        confirmed = self.speed.confirmed
        if fault == "cage":
            # Many a belt and geared shaft turns at nearly the cage's rate.
            return _is_sharp(family) and confirmed
        if fault == "outer":
            # Large sidebands at a strange spacing mean another fault, at a mistaken speed.
            is_usual = any(self.swell(family, part) for part in CARRIERS.values())
            return confirmed or is_usual or _sideband_share(family) < 0.5
        if self.lines.smeared:
            # Humps show no sidebands, so only their place can speak.
            return confirmed
        if _sideband_share(family) >= LEAST_SIDEBAND:
            return self.swell(family, CARRIERS[fault]) is not None
        return not self._has_rival(family.frequency)

    def swell(self, family: Family, part: str) -> float | None:
        """Return the shaft's or the cage's rate, if large sidebands lie at once or twice it."""
        least = max(LEAST_SIDEBAND, _sideband_share(family) / 2) * family.depths[0]
        for spacing, size in family.sidebands:
            for n in (1, 2):
                if size >= least and self._is_at(part, spacing / n, self.lines.resolution / 2 / n):
                    return spacing / n
        return None

    def follows_cage(self, frequency: float) -> bool:
        """Tell whether a frequency is once or twice the cage's."""
        return any(self._is_at("cage", frequency / n, self.lines.resolution / 4) for n in (1, 2))

    def is_swell_of_ball(self, family: Family) -> bool:
        """Tell a damaged ball's bursts, which come as the cage carries it through the load zone.

        Such a ball may strike too unevenly to show its own rate. Its swell mixes with the shaft's
        turning, and so flanks the shaft's line, as that of a belt or another shaft does not.
        """
        if not self.speed.confirmed or _is_sharp(family):
            return False
        flanks = self.lines.size_at(self.speed.rate + family.frequency * np.array([-1, 1]))
        is_mixed = flanks.min() >= LEAST_SIDEBAND * family.depths[0]
        return bool(is_mixed) and "cage" in self.faults_at(family.frequency)

    def gives(self, fault: str, family: Family, frequency: float) -> bool:
        """Tell whether a fault's family accounts for a line: as harmonic, sideband or swell."""
        rate = family.frequency
        shaft = self.speed.rate if self.speed.confirmed else rate / self.bearing.orders[fault]
        offsets = np.abs(frequency - rate * np.arange(-1, 4))
        on_grid = is_multiple(self.lines, offsets + shaft, np.array([shaft])).any()
        # Two faults' rates add up to a harmonic of the shaft, so lying on the grid is not enough.
        is_sideband = on_grid and _sideband_share(family) >= LEAST_SIDEBAND
        is_harmonic = is_multiple(self.lines, frequency, np.array([rate]))
        return bool(is_sideband or is_harmonic or self.follows_cage(frequency))

    @cached_property
    def _orders(self) -> dict[str, tuple[float, float]]:
        return self.bearing.order_ranges | {"shaft": (1.0, 1.0)}

    def _is_at(self, part: str, frequency: float, error: float) -> bool:
        """Tell whether a frequency, measured to within `error` Hz, can be a part's own."""
        low, high = self._orders[part]
        nearest = min(max(frequency / self.speed.rate, low), high)
        return self.speed.allows(frequency, nearest, SLIP + error / frequency)

    def _has_rival(self, frequency: float) -> bool:
        """Tell whether something likelier than a moving flaw gives this rate without sidebands."""
        # A motor's slip puts twice a drive's frequency just above an even harmonic of the shaft.
        poles = 2 * round(frequency / self.speed.rate / 2)
        as_drive = self.speed.allows(frequency, poles * (1 + SLIP), SLIP)
        as_outer = frequency <= MISTAKE * self.speed.high * self.bearing.bpfo
        return as_drive or (as_outer and not self.speed.confirmed)


def _is_sharp(family: Family) -> bool:
    """Tell impacts, whose harmonics go on and on, from a mere swell."""
    return bool(np.median(family.depths[5:]) >= 0.4 * family.depths[0])


def _sideband_share(family: Family) -> float:
    return family.sidebands[0][1] / family.depths[0] if family.sidebands else 0.0
