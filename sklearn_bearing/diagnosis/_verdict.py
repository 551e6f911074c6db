"""Weigh the findings against one another, and say why."""

from dataclasses import dataclass

import numpy as np

from sklearn_bearing.diagnosis._sources import (
    FAULTS,
    MISTAKE,
    Finding,
    Reading,
    Speed,
)
from sklearn_bearing.geometry import Bearing

# A fault is named only if it is this much deeper than any other.
MARGIN = 1.5
# Machines have many faint families of their own, so one that is no fault's must be deeper.
OPEN_MARGIN = 1.1
PARTS = {"inner": "inner race", "outer": "outer race", "ball": "rolling elements", "cage": "cage"}
OTHER_SOURCES = {
    "shaft": "a harmonic of the shaft. Record for longer, or compare with an earlier record",
    "mains": "a line of the mains. Record at another speed, or as the motor coasts",
    "tones": "the beat of steady tones, as of a drive. Record at another speed or load",
}


@dataclass(frozen=True)
class Verdict:
    """The conclusion from a reading, and the finding that it rests on."""

    reading: Reading
    fault: str
    reason: str
    shown: Finding | None


def judge(reading: Reading, bearing: Bearing | None, min_depth: float) -> Verdict:
    """Name a fault that is deep and well ahead. Leave nothing else that is deep unreported."""
    speed, deeper = reading.speed, reading.deep(OPEN_MARGIN * min_depth)
    named = [finding for finding in reading.deep(min_depth) if finding.source in FAULTS]
    open_ones = [each for each in deeper if each.source == "unexplained" or each.resembles]
    if named:
        return _weigh_named(named, open_ones, reading)
    if open_ones:
        return Verdict(
            reading, "unclear", _describe_open(open_ones[0], speed, bearing), open_ones[0]
        )
    if hidden := _hidden_by_knocks(reading, bearing, min_depth):
        return Verdict(reading, "unclear", _describe_open(hidden, speed, bearing), hidden)

    faint = next((finding for finding in reading.findings if finding.source in FAULTS), None)
    if faint and _stands_alone(faint, reading) and faint.family.depth >= min_depth / MARGIN:
        return _weigh_named([faint], [], reading)
    if faint:
        reason = (
            f"The vibration pulses faintly at {_describe(faint, speed)}, and a fault is named "
            f"from {min_depth:.0%}. Measure again to see whether it grows."
        )
        return Verdict(reading, "undetected", reason, faint)
    reason = "No fault's harmonics stand out. This does not prove the bearing healthy."
    return Verdict(reading, "undetected", reason, None)


def score_faults(reading: Reading) -> dict[str, float]:
    """Return the depth of each fault's deepest family, or zero."""
    found = {finding.source: finding.family.depth for finding in reversed(reading.findings)}
    return {fault: found.get(fault, 0.0) for fault in FAULTS}


def _weigh_named(named: list[Finding], open_ones: list[Finding], reading: Reading) -> Verdict:
    first, speed = named[0], reading.speed
    reason = f"The vibration pulses at {_describe(first, speed)}."
    others = [finding for finding in named if finding.source != first.source]
    others += [finding for finding in open_ones if finding.source == "unexplained"]
    for other in others:
        margin = MARGIN if other.source in FAULTS else 1
        if first.family.depth < margin * other.family.depth:
            return Verdict(
                reading,
                "unclear",
                f"{reason} But it also pulses at {_describe(other, speed)}.",
                first,
            )
    if others:
        reason += f" It pulses less at {_describe(others[0], speed)}."
    return Verdict(reading, first.source, reason, first)


def _stands_alone(finding: Finding, reading: Reading) -> bool:
    """Tell whether nothing else comes near. On a busy machine, good bearings show faintly too."""
    others = [family.depth for family in reading.families if family is not finding.family]
    return finding.family.depth >= MARGIN * max(others, default=0)


def _hidden_by_knocks(
    reading: Reading, bearing: Bearing | None, min_depth: float
) -> Finding | None:
    """Find a strong comb of the shaft's with a member where a race's fault would be."""
    if bearing is None:
        return None
    for finding in reading.deep(2 * min_depth):
        for fault in ("outer", "inner"):
            place = bearing.orders[fault] * reading.speed.rate
            member = finding.family.frequency * round(place / finding.family.frequency)
            covers = abs(member - place) <= reading.lines.tolerance(place)
            if (
                finding.source == "shaft"
                and covers
                and reading.lines.size_at(member) > 2 * min_depth
            ):
                return Finding(finding.family, "shaft", fault)
    return None


def _describe(finding: Finding, speed: Speed) -> str:
    family = finding.family
    rate = f"{family.frequency:.1f} Hz, {family.frequency / speed.rate:.2f} per turn"
    if finding.source in FAULTS:
        rate = f"the rate of the {PARTS[finding.source]} ({rate})"
    return f"{rate}, to a depth of {family.depth:.0%}"


def _describe_open(finding: Finding, speed: Speed, bearing: Bearing | None) -> str:
    """Say what was seen that no fault clearly explains, and what to check."""
    seen = f"The vibration pulses at {_describe(finding, speed)}."
    if bearing is None:
        rival = "the shaft's own blades or teeth" if finding.source == "shaft" else "another shaft"
        return f"{seen} That points to a bearing, or to {rival}. Give the bearing's designation."
    if finding.source in OTHER_SOURCES:
        return (
            f"{seen} A fault of the {PARTS[str(finding.resembles)]} cannot be told here from "
            f"{OTHER_SOURCES[finding.source]}."
        )
    if any(speed.allows(finding.family.frequency, n * bearing.ftf, 0.03) for n in (1, 2)):
        return (
            f"{seen} That follows the cage, but without sharp impacts. A damaged rolling element "
            "does this, and so does a worn cage."
        )
    fits = "fits no fault of this bearing"
    if finding.resembles:
        fits = f"is the rate of the {PARTS[finding.resembles]}, but without that fault's sidebands"
    return (
        f"{seen} That {fits}. Check the speed, the bearing's designation, and other bearings "
        f"and shafts nearby.{_other_speeds(finding, speed, bearing)}"
    )


def _other_speeds(finding: Finding, speed: Speed, bearing: Bearing) -> str:
    """Say at what speeds the family would be a race's, unless the speed is beyond doubt."""
    rates = {race: finding.family.frequency / bearing.orders[race] for race in ("outer", "inner")}
    near = [
        f"the {PARTS[race]}'s at {60 * rate:,.0f} rpm"
        for race, rate in rates.items()
        if abs(np.log(rate / speed.rate)) < np.log(MISTAKE)
    ]
    return f" The rate would be {', or '.join(near)}." if near and not speed.confirmed else ""
