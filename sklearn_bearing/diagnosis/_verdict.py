"""Weigh the families of harmonics against one another, and say why."""

from dataclasses import dataclass

import numpy as np

from sklearn_bearing.diagnosis._analysis import Analysis
from sklearn_bearing.diagnosis._families import (
    PROMINENCE,
    Family,
    prominence_near,
    sideband_spacing,
)
from sklearn_bearing.geometry import Bearing

# Sound bearings show their own frequencies too, faintly: being significant is not enough.
MIN_DEPTH = 0.15
MARGIN = 1.5
# A fault's by-products are seldom over twice as deep as its own harmonics.
BY_PRODUCT = 2.0
# A cage's ninth harmonic, say, is the outer race's first: but no harmonic outgrows the lowest.
CAGE_MARGIN = 1.2
CAGE_HARMONICS = np.arange(1, 13)
PARTS = {"inner": "inner race", "outer": "outer race", "ball": "rolling elements", "cage": "cage"}


@dataclass(frozen=True)
class Verdict:
    """The conclusion, and the family whose view shows it best."""

    fault: str
    reason: str
    scores: dict[str, float]
    shown: Family


def judge(analysis: Analysis, bearing: Bearing, families: dict[str, Family]) -> Verdict:
    """Name a fault only if its own evidence is deep, and well ahead of any other's."""
    found = {fault: family for fault, family in families.items() if family.significant}
    swell = found.pop("cage") if "cage" in found and not _cage_strikes(analysis, found) else None
    standing = [
        family
        for family in found.values()
        if not any(_overrules(analysis, bearing, other, family) for other in found.values())
    ]
    standing.sort(key=lambda family: -family.depth)
    scores = dict.fromkeys(families, 0.0) | {family.fault: family.depth for family in standing}

    if standing and standing[0].depth >= MIN_DEPTH:
        first, *others = standing
        reason = f"The vibration pulses at {_describe(analysis, first)}."
        if others and first.depth < MARGIN * others[0].depth:
            reason += f" But it also pulses at {_describe(analysis, others[0])}."
            return Verdict("unclear", reason, scores, first)
        if others and others[0].depth >= MIN_DEPTH:
            reason += f" It pulses less at {_describe(analysis, others[0])}."
        return Verdict(first.fault, reason, scores, first)
    if swell and swell.depth >= MIN_DEPTH:
        reason = (
            f"The vibration swells at {_describe(analysis, swell)}, but without sharp impacts. "
            "A damaged rolling element does this, and so does a worn cage."
        )
        return Verdict("unclear", reason, scores, swell)
    reason = "No fault frequency stands out with its harmonics."
    if standing:
        reason = (
            f"The vibration pulses faintly at {_describe(analysis, standing[0])}; sound bearings "
            f"do so too, and a fault is named from {MIN_DEPTH:.0%}."
        )
    shown = standing[0] if standing else max(families.values(), key=lambda f: f.prominences[0])
    return Verdict(
        "undetected", f"{reason} This does not prove the bearing healthy.", scores, shown
    )


def _cage_strikes(analysis: Analysis, found: dict[str, Family]) -> bool:
    """Tell impacts once per cage turn, whose harmonics go on and on, from a mere modulation."""
    cage = found["cage"]
    if max(family.depth for family in found.values()) > CAGE_MARGIN * cage.depth:
        return False
    prominences = prominence_near(analysis, cage.view, cage.order * CAGE_HARMONICS)
    return bool(np.mean(prominences >= PROMINENCE) >= 0.75)


def _overrules(analysis: Analysis, bearing: Bearing, cause: Family, effect: Family) -> bool:
    return (
        cause is not effect
        and _explains(analysis, bearing, cause, effect)
        and not (effect.depth >= cause.depth and _explains(analysis, bearing, effect, cause))
    )


def _explains(analysis: Analysis, bearing: Bearing, cause: Family, effect: Family) -> bool:
    """Tell whether `effect` is only a harmonic or a sideband of `cause`."""
    if effect.depth > BY_PRODUCT * cause.depth or effect.smeared:
        return False
    if analysis.foreign.coincide(effect.order, cause.order):
        return cause.flanked and not effect.flanked
    if cause.fault == "cage":
        harmonic = max(1, round(effect.order / cause.order))
        return bool(analysis.foreign.coincide(effect.order / harmonic, cause.order))
    # An outer-race fault gets sidebands too, at the shaft's rate, if the load is unbalanced.
    sidebands = (sideband_spacing(bearing, cause.fault) or 1) * np.arange(-3, 4)
    lines = np.add.outer(cause.order * np.arange(3), sidebands)
    return bool(analysis.foreign.coincide(effect.order, lines).any())


def _describe(analysis: Analysis, family: Family) -> str:
    return (
        f"the rate of the {PARTS[family.fault]} ({family.order * analysis.rpm / 60:.1f} Hz, "
        f"{family.order:.2f} per turn), to a depth of {family.depth:.0%}"
    )
