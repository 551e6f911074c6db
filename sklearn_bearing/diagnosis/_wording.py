"""Findings in plain words, with what to check."""

import numpy as np

from sklearn_bearing.diagnosis._patterns import FAULTS, MISTAKE, Patterns, Speed
from sklearn_bearing.diagnosis._severity import PARTS
from sklearn_bearing.diagnosis._sources import Finding, Reading

OTHER_SOURCES = {
    "shaft": "a harmonic of the shaft. Record for longer, or compare with an earlier record",
    "mains": "a line of the mains. Record at another speed, or as the motor coasts",
    "tones": "the beat of steady tones, as of a drive. Record at another speed or load",
}


def describe(finding: Finding, speed: Speed) -> str:
    """Give a family's rate and depth, to follow "pulses at"."""
    family = finding.family
    rate = f"{family.frequency:.1f} Hz, {family.frequency / speed.rate:.2f} per turn"
    if finding.is_swell:
        rate = f"the cage's rate ({rate}), as a damaged {PARTS['ball']} passes the load"
    elif finding.source in FAULTS:
        rate = f"the rate of the {PARTS[finding.source]} ({rate})"
    return f"{rate}, to a depth of {family.depth:.0%}"


def describe_open(finding: Finding, reading: Reading) -> str:
    """Say what was seen that no fault clearly explains, and what to check."""
    seen, patterns = (
        f"The vibration pulses at {describe(finding, reading.speed)}.",
        reading.patterns,
    )
    if patterns is None:
        rival = "the shaft's own blades or teeth" if finding.source == "shaft" else "another shaft"
        return f"{seen} That points to a bearing, or to {rival}. Give the bearing's designation."
    if finding.source in OTHER_SOURCES:
        return (
            f"{seen} A fault of the {PARTS[str(finding.resembles)]} cannot be told here from "
            f"{OTHER_SOURCES[finding.source]}."
        )
    if patterns.follows_cage(finding.family.frequency):
        return (
            f"{seen} That follows the cage. A damaged ball or roller does this, and so do a worn "
            "cage, and a belt or shaft that turns at that rate."
        )
    fits = "fits no fault of this bearing"
    if finding.resembles:
        fits = f"is the rate of the {PARTS[finding.resembles]}, but without that fault's sidebands"
    return (
        f"{seen} That {fits}. Check the speed, the bearing's designation, and other bearings "
        f"and shafts nearby.{_other_speeds(finding.family.frequency, patterns)}"
    )


def _other_speeds(frequency: float, patterns: Patterns) -> str:
    """Say at what speeds a rate would be a race's, unless the speed is beyond doubt."""
    rates = {race: frequency / patterns.bearing.orders[race] for race in ("outer", "inner")}
    near = [
        f"the {PARTS[race]}'s at {60 * rate:,.0f} rpm"
        for race, rate in rates.items()
        if abs(np.log(rate / patterns.speed.rate)) < np.log(MISTAKE)
    ]
    if patterns.speed.confirmed or not near:
        return ""
    return f" The rate would be {', or '.join(near)}."
