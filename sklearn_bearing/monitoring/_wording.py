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
SENSOR_FLAWS = ("dead", "clipped")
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
    if trend.steps[-1].flaw in SENSOR_FLAWS:
        steps.append("Check the sensor, its cable and its gain.")
    return " ".join(steps) or ACTIONS[trend.status]


def _explain_status(trend: "Trend") -> Iterator[str]:
    if not trend.judged:
        yield "No recording could be used."
    elif trend.status in ALARMS:
        yield from _explain_alarm(trend)
    elif trend.status == "learning":
        yield f"It has no baseline yet, which takes {FEWEST_RECORDINGS} recordings in a condition."
        yield _explain_levels(trend.judged[-1])
    elif not trend.pending:
        first = trend.judged[0].channel
        is_checked = first and first.severity.fault
        yield "It matches its baseline" + ("." if is_checked else ", which could not be diagnosed.")
    if trend.pending:
        yield f'The last usable recording alone calls for "{trend.pending}".'


def _explain_alarm(trend: "Trend") -> Iterator[str]:
    # The last recording that bears the status out: later ones may have sunk a little.
    witness = next((s for s in trend.judged[::-1] if s.called_for == trend.status), None)
    if witness and witness.finding.status == trend.status:
        yield _explain_rise(witness, is_last=witness is trend.judged[-1])
    elif witness:
        yield _explain_levels(witness)
    if trend.first_verdict:
        part = PARTS.get(trend.first_verdict)
        yield f"Its first recordings show {f'a damaged {part}' if part else 'repeated impacts'}."
    elif trend.fault:
        yield f"The lines of the {PARTS[trend.fault]} have risen."


def _explain_levels(step: "Step") -> str:
    return step.channel.severity.reason if step.channel else ""


def _explain_rise(step: "Step", *, is_last: bool) -> str:
    cause = step.finding.cause
    fs = step.channel and step.channel.condition.fs
    subject = CAUSES.get(cause) or f"The band at {_levels.band_centres(fs or 0)[cause]:,.0f} Hz"
    verb = "is" if is_last else "has been"
    return f"{subject} {verb} {step.finding.cause_db:.0f} dB over the baseline."


def _explain_flaws(trend: "Trend") -> Iterator[str]:
    life = trend.steps[trend.n_earlier :]
    for flaw, count in Counter(step.flaw for step in life if step.flaw).items():
        if count == 1:
            which = "The last recording shows" if life[-1].flaw == flaw else "One recording shows"
        else:
            which = f"{count} recordings{', up to the last,' * (life[-1].flaw == flaw)} show"
        yield f"{which} {FLAWS[flaw]}."
