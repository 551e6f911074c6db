"""Name the source of each family of harmonics, at one speed or range of speeds."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing.diagnosis._evidence import Evidence
from sklearn_bearing.geometry import Bearing
from sklearn_bearing.spectral import Family
from sklearn_bearing.spectral._families import group_lines
from sklearn_bearing.spectral._lines import Lines
from sklearn_bearing.spectral._speed import is_multiple, speed_range

FAULTS = ("inner", "outer", "ball", "cage")
# How far slip, and one maker's sizes against another's, move a rate.
SLIP = 0.02
# Sidebands under this share of their harmonic tell nothing of it.
LEAST_SIDEBAND = 0.2
# How far a stated speed can be from the truth by mistake, as a ratio.
MISTAKE = 1.25
MOST_FAMILIES = 8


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
        return cls(low / 60, high / 60, float(np.mean(rpm)) / 60)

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
class Finding:
    """A family and its source: a fault, "shaft", "mains", "tones" or "unexplained".

    `resembles` is the fault whose rate it has, though it is put down to something else.
    `spacing` is that of the sidebands that speak for the fault, in Hz.
    """

    family: Family
    source: str
    resembles: str | None = None
    spacing: float | None = None


@dataclass(frozen=True)
class Reading:
    """One speed, and what it makes of the families. `findings` leaves out faults' by-products."""

    speed: Speed
    findings: list[Finding]
    families: list[Family]
    lines: Lines

    def deep(self, min_depth: float) -> list[Finding]:
        """Return the findings of at least some depth."""
        return [finding for finding in self.findings if finding.family.depth >= min_depth]


@dataclass(frozen=True)
class Reader:
    """Puts the families among `lines` down to a bearing's faults, or to the rest of a machine."""

    evidence: Evidence
    lines: Lines
    bearing: Bearing | None
    mains: Array

    @cached_property
    def families(self) -> list[Family]:
        """The families that are worth naming, the deepest first."""
        return group_lines(self.lines)[:MOST_FAMILIES]

    def read(self, speed: Speed) -> Reading:
        """Name each family's source at one speed."""
        findings = [self._identify(family, speed) for family in self.families]
        for cause in list(findings):
            if cause.source in FAULTS and cause in findings:
                findings = [
                    effect
                    for effect in findings
                    if effect is cause or not self._is_by_product(effect, cause, speed)
                ]
        return Reading(speed, findings, self.families, self.lines)

    def _identify(self, family: Family, speed: Speed) -> Finding:
        fitting = self._faults_at(family.frequency, speed)
        foreign = self._foreign_source(family, speed)
        # Neither the shaft nor the mains swells and fades at the cage's rate.
        if foreign in ("shaft", "mains") and fitting and self._swells_with(family, speed, "cage"):
            foreign = None
        shaped = [fault for fault in fitting if self._has_shape_of(fault, family, speed)]
        if foreign == "shaft" and self.bearing is None and family.frequency > 2.5 * speed.rate:
            return Finding(family, foreign, resembles="bearing")
        if foreign or not shaped:
            return Finding(family, foreign or "unexplained", fitting[0] if fitting else None)
        # Where two faults' rates fit, the sidebands settle it.
        for fault, carrier in (("inner", "shaft"), ("ball", "cage")):
            if fault in shaped and (spacing := self._swells_with(family, speed, carrier)):
                return Finding(family, fault, spacing=spacing)
        return Finding(family, shaped[0])

    def _faults_at(self, frequency: float, speed: Speed) -> list[str]:
        """List the faults that can strike at a frequency, the nearest first."""
        if self.bearing is None:
            return []
        slack = SLIP + self.lines.resolution / 10 / frequency
        orders = self.bearing.orders
        fitting = [
            fault
            for fault, (low, high) in self.bearing.order_ranges.items()
            if speed.allows(frequency, np.clip(frequency / speed.rate, low, high), slack)
        ]
        return sorted(fitting, key=lambda f: abs(np.log(frequency / speed.rate / orders[f])))

    def _foreign_source(self, family: Family, speed: Speed) -> str | None:
        frequency = family.frequency
        # No bearing strikes this slowly, so the shaft's first two harmonics need no exact fit.
        if speed.allows(frequency, 1, SLIP) or speed.allows(frequency, 2, SLIP):
            return "shaft"
        if speed.confirmed and is_multiple(self.lines, frequency, np.array([speed.rate])):
            return "shaft"
        hum = np.outer(self.mains, [1, 2, 4, 6])
        if np.any(np.abs(frequency - hum) <= self.lines.tolerance(frequency) / 2):
            return "mains"
        return "tones" if self.evidence.is_tonal(family) else None

    def _has_shape_of(self, fault: str, family: Family, speed: Speed) -> bool:
        """Tell whether a family's harmonics and sidebands are those that a fault gives."""
        assert self.bearing is not None
        if fault == "cage":
            # Only impacts have harmonics that go on and on; a damaged ball makes a mere swell.
            is_sharp = np.median(family.depths[5:]) >= 0.4 * family.depths[0]
            # Many a belt and geared shaft turns at nearly the cage's rate.
            return bool(is_sharp) and speed.confirmed
        by_shaft, by_cage = (bool(self._swells_with(family, speed, by)) for by in ("shaft", "cage"))
        if fault == "outer":
            # Large sidebands at a strange spacing mean another fault, at a mistaken speed.
            return speed.confirmed or by_shaft or by_cage or _sideband_share(family) < 0.5
        if self.lines.smeared:
            # Humps show no sidebands, so only their place can speak.
            return speed.confirmed
        if _sideband_share(family) >= LEAST_SIDEBAND:
            # A flaw that moves strikes hardest as it passes through the load zone.
            return by_shaft if fault == "inner" else by_cage
        # Without sidebands, it may be the outer race at a mistaken speed, or twice a drive's
        # frequency, which a motor's slip puts just above an even harmonic of the shaft.
        as_outer = family.frequency / speed.high / self.bearing.bpfo
        poles = 2 * round(family.frequency / speed.rate / 2)
        is_drive = speed.allows(family.frequency, poles * (1 + SLIP), SLIP)
        return not is_drive and (speed.confirmed or as_outer > MISTAKE)

    def _swells_with(self, family: Family, speed: Speed, part: str) -> float | None:
        """Return the shaft's or the cage's rate, if large sidebands lie at once or twice it."""
        assert self.bearing is not None
        order = 1 if part == "shaft" else self.bearing.ftf
        least = max(LEAST_SIDEBAND, _sideband_share(family) / 2) * family.depths[0]
        for spacing, size in family.sidebands:
            slack = SLIP + self.lines.resolution / 2 / spacing
            for multiple in (1, 2):
                if size >= least and speed.allows(spacing, multiple * order, slack):
                    return spacing / multiple
        return None

    def _is_by_product(self, effect: Finding, cause: Finding, speed: Speed) -> bool:
        """Tell whether a family is a harmonic of a fault's, or a sideband of one."""
        assert self.bearing is not None
        limit = 1 if effect.source in FAULTS else 1.5
        if effect.family.depth > limit * cause.family.depth:
            return False
        frequency, rate = effect.family.frequency, cause.family.frequency
        shaft = speed.rate if speed.confirmed else rate / self.bearing.orders[cause.source]
        offsets = np.abs(frequency - rate * np.arange(-1, 4))
        on_grid = is_multiple(self.lines, offsets + shaft, np.array([shaft])).any()
        # Two faults' rates add up to a harmonic of the shaft, so lying on the grid is not enough.
        is_sideband = on_grid and _sideband_share(cause.family) >= LEAST_SIDEBAND
        is_harmonic = is_multiple(self.lines, frequency, np.array([rate]))
        follows_cage = any(speed.allows(frequency, n * self.bearing.ftf, SLIP) for n in (1, 2))
        return bool(is_sideband or is_harmonic or follows_cage)


def _sideband_share(family: Family) -> float:
    return family.sidebands[0][1] / family.depths[0] if family.sidebands else 0.0
