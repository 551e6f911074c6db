"""A point's state in the words of a planner."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from sklearn_bearing.diagnosis._severity import ACTIONS, PARTS
from sklearn_bearing.monitoring import _levels
from sklearn_bearing.monitoring._baseline import FEWEST_RECORDINGS
from sklearn_bearing.monitoring._limits import ALARMS, HISS_HZ

if TYPE_CHECKING:
    from sklearn_bearing.monitoring._trend import Step, Trend

CAUSES = {
    _levels.KURTOSIS: "Impulsiveness",
    _levels.OVERALL: "The overall level",
    _levels.LOW: "The level under 5 kHz",
    _levels.BROAD: "Most of the spectrum",
    _levels.VELOCITY: "Velocity",
    **dict.fromkeys(range(_levels.LINES.start, _levels.LINES.stop), "A fault frequency"),
}
LOUD_HISS_DB = 10.0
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
    elif _hisses(trend):
        steps.append("Check the lubrication and the sensor's mounting.")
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
        yield from _explain_ok(trend)
    if trend.pending:
        yield f'The last usable recording alone calls for "{trend.pending}".'


def _explain_ok(trend: "Trend") -> Iterator[str]:
    last = trend.judged[-1]
    if last is not trend.steps[-1]:
        when = f", on {last.time:%Y-%m-%d}" if last.time else ""
        yield f"It matched its baseline when it could last be judged{when}."
    elif _hisses(trend):
        hiss = f"{last.finding.hiss_db:.0f} dB more hiss above {HISS_HZ / 1000:.0f} kHz"
        yield f"It matches its baseline, but for {hiss}."
    else:
        yield "It matches its baseline."
    if not any(step.channel and step.channel.severity.fault for step in trend.judged):
        yield "The baseline could not be diagnosed."
    if last.channel and last.channel.severity.level_status != "ok":
        yield _explain_levels(last)


def _hisses(trend: "Trend") -> bool:
    return trend.status == "ok" and trend.judged[-1].finding.hiss_db > LOUD_HISS_DB


def _explain_alarm(trend: "Trend") -> Iterator[str]:
    # The last recording that bears the status out: later ones may have sunk a little.
    as_bad = ALARMS[ALARMS.index(trend.status) :]
    witness = next((step for step in trend.judged[::-1] if step.called_for in as_bad), None)
    if witness and witness.finding.status == witness.called_for:
        yield _explain_rise(witness, is_last=witness is trend.judged[-1])
    elif witness:
        yield _explain_levels(witness)
    if trend.first_verdict:
        part = PARTS.get(trend.first_verdict)
        damage = f"a damaged {part}" if part else "signs of damage, such as impacts"
        yield f"Its first recordings show {damage}."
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
        is_current = life[-1].flaw == flaw
        if count == 1:
            which = "The last recording shows" if is_current else "One recording shows"
        elif is_current:
            which = f"{count} recordings, the last among them, show"
        else:
            which = f"{count} recordings show"
        yield f"{which} {FLAWS[flaw]}."
