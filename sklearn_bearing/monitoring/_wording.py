"""A point's state in the words of a planner."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from sklearn_bearing.diagnosis._severity import ACTIONS, PARTS
from sklearn_bearing.monitoring import _levels
from sklearn_bearing.monitoring._baseline import ALARMS, FEWEST_RECORDINGS

if TYPE_CHECKING:
    from sklearn_bearing.monitoring._trend import Step, Trend

CAUSES = {
    _levels.KURTOSIS: "Impulsiveness",
    _levels.OVERALL: "The overall level",
    _levels.LOW: "The level under 5 kHz",
    _levels.BROAD: "Most of the spectrum",
    _levels.VELOCITY: "Velocity",
} | {_levels.LINES.start + place: "A fault frequency" for place in range(len(_levels.LINE_NAMES))}
FLAWS = {
    "dead": "a dead sensor",
    "standstill": "the machine at standstill",
    "clipped": "a clipped signal, which hides part of the level",
}


def explain(trend: "Trend") -> str:
    """Say why a point has its status, and what was set aside."""
    return " ".join([*_explain_status(trend), *_explain_flaws(trend)])


def advise(trend: "Trend") -> str:
    """Say what to do."""
    steps = [ACTIONS[trend.status]] if trend.status in ALARMS else []
    if trend.pending:
        steps.append("Measure again soon.")
    if trend.steps[-1].flaw in ("dead", "clipped"):
        steps.append("Check the sensor, its cable and its gain.")
    return " ".join(steps) or ACTIONS[trend.status]


def _explain_status(trend: "Trend") -> Iterator[str]:
    if not trend.judged:
        yield "No recording could be used."
        return
    last = trend.judged[-1]
    # The last recording that bears the status out: later ones may have sunk a little.
    witness = next((s for s in trend.judged[::-1] if s.called_for == trend.status), last)
    shown = witness if trend.status in ALARMS else last
    if shown.finding.status in ALARMS and trend.status in ALARMS:
        yield _explain_rise(shown, is_last=shown is last)
    elif trend.status == "ok" and not trend.pending:
        yield "It is as in its baseline."
    elif trend.status == "learning":
        yield f"A baseline takes {FEWEST_RECORDINGS} recordings at this speed and load."
    if shown.channel and shown.channel.severity.zone and shown.finding.status not in ALARMS:
        is_graded = shown.called_for in ALARMS or not shown.finding.is_firm
        if is_graded or shown.channel.severity.stated_class:
            yield shown.channel.severity.reason
    if trend.first_verdict:
        part = PARTS.get(trend.first_verdict)
        what = f"a damaged {part}" if part else "impacts that need a look"
        yield f"From the first, it showed {what}."
    elif trend.fault:
        yield f"The lines of the {PARTS[trend.fault]} have risen."
    if trend.pending:
        yield f'The last recording alone calls for "{trend.pending}".'


def _explain_rise(step: "Step", *, is_last: bool) -> str:
    cause = step.finding.cause
    fs = step.channel and step.channel.condition.fs
    subject = CAUSES.get(cause) or f"The band at {_levels.band_centres(fs or 0)[cause]:,.0f} Hz"
    rise = f"{step.finding.cause_db:.0f} dB over the baseline"
    return f"{subject} is {rise}." if is_last else f"{subject} has been {rise}."


def _explain_flaws(trend: "Trend") -> Iterator[str]:
    life = trend.steps[trend.n_earlier :]
    for flaw, count in Counter(step.flaw for step in life if step.flaw).items():
        if count == 1:
            which = "The last recording shows" if life[-1].flaw == flaw else "One recording shows"
        else:
            which = f"{count} recordings{', up to the last,' * (life[-1].flaw == flaw)} show"
        yield f"{which} {FLAWS[flaw]}."
