"""Choose the speed and the names together, as the reading that explains most."""

from dataclasses import replace

import numpy as np

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing.diagnosis._evidence import Evidence
from sklearn_bearing.diagnosis._patterns import FAULTS, MISTAKE, SLIP, Speed
from sklearn_bearing.diagnosis._sources import Reader
from sklearn_bearing.diagnosis._verdict import MARGIN, Verdict, judge
from sklearn_bearing.geometry import Bearing
from sklearn_bearing.spectral._speed import find_shafts

MOST_SPEEDS = 6
# A named fault speaks for a speed as strongly as three clear lines of the shaft do.
FAULT_SUPPORT = 10.0
# A cage does not: any slow comb is the cage of some speed.
WITNESSES = ("inner", "outer", "ball")


def conclude(
    evidence: Evidence, stated: Speed, bearing: Bearing | None, mains: Array, min_depth: float
) -> Verdict:
    """Judge the families at each speed that lines suggest, and keep the best supported verdict."""
    reader = Reader(evidence, evidence.lines, bearing, mains)
    # The stated range stays in the running: a fault may show, and its shaft not.
    verdicts = [judge(reader.read(stated), min_depth)]
    low, high = stated.low / MISTAKE, stated.high * MISTAKE
    shafts = find_shafts(evidence.direct_lines, evidence.lines, low, high, mains)
    for shaft in [] if stated.confirmed else shafts[:MOST_SPEEDS]:
        verdict = judge(reader.read(Speed.measured(shaft.rate, shaft.support)), min_depth)
        # A slow comb's members pass for the lines of many speeds, but the true one's lead them.
        is_firm = shaft.is_firm and MARGIN * shaft.support > shafts[0].support
        # Faint lines need a fault to agree with them. To overrule the user takes firm ones too.
        signs = (is_firm, verdict.fault in WITNESSES)
        if any(signs) if _is_within(stated, shaft.rate) else all(signs):
            verdicts.append(verdict)

    best = _best_supported(verdicts)
    if not _is_within(stated, best.reading.speed.rate):
        return _doubt_speed(best)
    if best.fault in FAULTS:
        return best
    smeared = replace(reader, lines=evidence.smeared_lines)
    second = judge(smeared.read(best.reading.speed), min_depth)
    # Smearing gathers the shaft's neighbours into its harmonics, so those tell nothing new.
    is_new = best.fault == "undetected" and second.shown and second.shown.source == "unexplained"
    return second if second.fault in FAULTS or is_new else best


def _is_within(stated: Speed, rate: float) -> bool:
    return stated.allows(rate, 1, SLIP / 2)


def _best_supported(verdicts: list[Verdict]) -> Verdict:
    """Add a fault's support to the shaft's, by its depth: a sideband can pass for a lesser one."""
    depths = np.array(
        [
            each.shown.family.depth if each.shown and each.fault in WITNESSES else 0
            for each in verdicts
        ]
    )
    of_shafts = [each.reading.speed.support for each in verdicts]
    return verdicts[np.argmax(of_shafts + FAULT_SUPPORT * depths / (depths.max() or 1))]


def _doubt_speed(verdict: Verdict) -> Verdict:
    """Hold back a name that is right only if the stated speed is wrong."""
    reason = (
        f"The shaft's lines put its speed at {60 * verdict.reading.speed.rate:,.0f} rpm, outside "
        f"the stated range. Check the speed; if it is so, there is a fault. {verdict.reason}"
    )
    return replace(verdict, fault="unclear", reason=reason)
