"""Weigh the findings against one another, and say why."""

from dataclasses import dataclass

from sklearn_bearing.diagnosis._patterns import FAULTS
from sklearn_bearing.diagnosis._sources import Finding, Reading
from sklearn_bearing.diagnosis._wording import describe, describe_open

# A fault is named only if it is this much deeper than any other.
MARGIN = 1.5


@dataclass(frozen=True)
class Verdict:
    """The conclusion from a reading, and the finding that it rests on."""

    reading: Reading
    fault: str
    reason: str
    shown: Finding | None


def judge(reading: Reading, min_depth: float) -> Verdict:
    """Name a fault that is deep and well ahead. Leave nothing else that is deep unreported."""
    strong = [finding for finding in reading.findings if _stands_out(finding, reading, min_depth)]
    named = [finding for finding in strong if finding.source in FAULTS]
    doubts = [finding for finding in strong if finding.source == "unexplained" or finding.resembles]
    if named:
        return _weigh_named(named, doubts, reading)
    if doubt := next(iter(doubts), None) or _hidden_by_knocks(reading, 2 * min_depth):
        return Verdict(reading, "unclear", describe_open(doubt, reading), doubt)
    if faint := next((finding for finding in reading.findings if finding.source in FAULTS), None):
        reason = (
            f"The vibration pulses faintly at {describe(faint, reading.speed)}, and a fault is "
            f"named from {min_depth:.0%}. Measure again to see whether it grows."
        )
        return Verdict(reading, "undetected", reason, faint)
    reason = "No fault's harmonics stand out. This does not prove the bearing healthy."
    return Verdict(reading, "undetected", reason, None)


def score_faults(reading: Reading) -> dict[str, float]:
    """Return the depth of each fault's deepest family, or zero."""
    found = {finding.source: finding.family.depth for finding in reversed(reading.findings)}
    return {fault: found.get(fault, 0.0) for fault in FAULTS}


def _weigh_named(named: list[Finding], doubts: list[Finding], reading: Reading) -> Verdict:
    first, speed = named[0], reading.speed
    reason = f"The vibration pulses at {describe(first, speed)}."
    others = [finding for finding in named if finding.source != first.source]
    others += doubts
    for other in others:
        if first.family.depth < _lead_needed(other) * other.family.depth:
            reason += f" But it also pulses at {describe(other, speed)}."
            return Verdict(reading, "unclear", reason, first)
    if others:
        reason += f" It pulses less at {describe(others[0], speed)}."
    if first.source == "cage":
        reason += " Check that no belt or other shaft turns at that rate: it would knock alike."
    return Verdict(reading, first.source, reason, first)


def _lead_needed(other: Finding) -> float:
    """Return how many times as deep as another finding a fault must be: the likelier, the more."""
    if other.source in FAULTS:
        return MARGIN
    return 1 if other.source == "unexplained" else 1 / MARGIN


def _stands_out(finding: Finding, reading: Reading, min_depth: float) -> bool:
    """Tell whether a family is deep, or nearly so with nothing else near it.

    On a busy machine, good bearings show faintly too.
    """
    depth = finding.family.depth
    others = [family.depth for family in reading.families if family is not finding.family]
    is_alone = depth >= MARGIN * max(others, default=0)
    return depth >= (min_depth / MARGIN if is_alone else min_depth)


def _hidden_by_knocks(reading: Reading, least: float) -> Finding | None:
    """Find a deep comb of the shaft's with a member just where a race's fault would be."""
    if reading.patterns is None:
        return None
    expected, lines = reading.patterns.bearing.frequencies(60 * reading.speed.rate), reading.lines
    for comb in [finding.family for finding in reading.deep(least) if finding.source == "shaft"]:
        for race in ("outer", "inner"):
            member = comb.frequency * round(expected[race] / comb.frequency)
            covers = abs(member - expected[race]) <= lines.tolerance(member)
            if covers and lines.size_at(member) > least:
                return Finding(comb, "shaft", race)
    return None
