"""Name the source of each family of harmonics, at one speed or range of speeds."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing.diagnosis._evidence import Evidence
from sklearn_bearing.diagnosis._patterns import CARRIERS, FAULTS, SLIP, Patterns, Speed
from sklearn_bearing.geometry import Bearing
from sklearn_bearing.spectral import Family
from sklearn_bearing.spectral._families import group_lines
from sklearn_bearing.spectral._lines import Lines
from sklearn_bearing.spectral._speed import HUM_HARMONICS, is_multiple

MOST_FAMILIES = 8
# A sideband can be this much deeper than its harmonic.
DEEPEST_SIDEBAND = 1.5


@dataclass(frozen=True)
class Finding:
    """A family and its source: a fault, "shaft", "mains", "tones" or "unexplained".

    `resembles` is the fault whose rate it has, though it is put down to something else; with
    no geometry, "bearing".
    `spacing` is that of the sidebands that speak for the fault, in Hz.
    `is_swell` marks a ball that shows at the cage's rate, and not at its own.
    """

    family: Family
    source: str
    resembles: str | None = None
    spacing: float | None = None
    is_swell: bool = False


@dataclass(frozen=True)
class Reading:
    """One speed, and what it makes of the families. `findings` leaves out faults' by-products."""

    speed: Speed
    patterns: Patterns | None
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
        patterns = Patterns(self.bearing, speed, self.lines) if self.bearing else None
        findings = [self._identify(family, speed, patterns) for family in self.families]
        if patterns:
            findings = _name_swell(_drop_by_products(findings, patterns), patterns)
        return Reading(speed, patterns, findings, self.families, self.lines)

    def _identify(self, family: Family, speed: Speed, patterns: Patterns | None) -> Finding:
        foreign = self._foreign_source(family, speed)
        if patterns is None:
            # Many bearings have a rate so near a higher harmonic that it passes for one.
            is_doubtful = foreign == "shaft" and family.frequency > 2.5 * speed.high
            return Finding(family, foreign or "unexplained", "bearing" if is_doubtful else None)

        fitting = patterns.faults_at(family.frequency)
        shaped = [fault for fault in fitting if patterns.has_shape_of(fault, family)]
        # The shaft and the mains do not swell with the cage, nor a drive's tones with the shaft.
        if fitting and patterns.swell(family, "shaft" if foreign == "tones" else "cage"):
            foreign = None
        if foreign or not shaped:
            return Finding(family, foreign or "unexplained", fitting[0] if fitting else None)
        # Where two faults' rates fit, the sidebands settle it.
        for fault, carrier in CARRIERS.items():
            if fault in shaped and (spacing := patterns.swell(family, carrier)):
                return Finding(family, fault, spacing=spacing)
        return Finding(family, shaped[0])

    def _foreign_source(self, family: Family, speed: Speed) -> str | None:
        frequency = family.frequency
        # No bearing strikes this slowly, so the shaft's first two harmonics need no exact fit.
        if speed.allows(frequency, 1, SLIP) or speed.allows(frequency, 2, SLIP):
            return "shaft"
        if speed.confirmed and is_multiple(self.lines, frequency, np.array([speed.rate])):
            return "shaft"
        hum = np.outer(self.mains, HUM_HARMONICS)
        if np.any(np.abs(frequency - hum) <= self.lines.tolerance(frequency) / 2):
            return "mains"
        return "tones" if self.evidence.is_tonal(family) else None


def _drop_by_products(findings: list[Finding], patterns: Patterns) -> list[Finding]:
    """Leave out the families that are only harmonics or sidebands of a fault's."""

    def standing(finding: Finding) -> float:
        # Of two faults that are each other's sidebands, the inner race is likelier to have them.
        has_edge = finding.source == "inner" and finding.spacing is not None
        return finding.family.depth * (DEEPEST_SIDEBAND if has_edge else 1)

    def is_by_product(effect: Finding, cause: Finding) -> bool:
        if effect.source in FAULTS:
            is_lesser = standing(effect) < standing(cause)
        else:
            is_lesser = effect.family.depth <= DEEPEST_SIDEBAND * cause.family.depth
        return is_lesser and patterns.gives(cause.source, cause.family, effect.family.frequency)

    kept = findings
    for cause in sorted(findings, key=standing, reverse=True):
        if cause.source in FAULTS and cause in kept:
            kept = [effect for effect in kept if not is_by_product(effect, cause)]
    return kept


def _name_swell(findings: list[Finding], patterns: Patterns) -> list[Finding]:
    """Put a swell with the cage down to a ball, if it is twice as deep as any fault's own rate."""
    faults = [finding.family.depth for finding in findings if finding.source in FAULTS]

    def is_ball(finding: Finding) -> bool:
        leads = finding.source == "unexplained" and finding.family.depth > 2 * max([0, *faults])
        return leads and patterns.is_swell_of_ball(finding.family)

    return [
        Finding(each.family, "ball", is_swell=True) if is_ball(each) else each for each in findings
    ]
