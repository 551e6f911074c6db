"""The baselines and restarts that a user names."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from typing import Any

from sklearn_bearing.workflows._monitor_history import History, Mark, Point

Time = datetime | date | str
Period = tuple[Time, Time]
Baselines = Period | Mapping[str, Period | None] | None
Restarts = Time | Sequence[Time] | Mapping[str, Time | Sequence[Time] | None] | None
EVERY_POINT = ""


@dataclass(frozen=True)
class MarkChanges:
    """Marks to store, and the (kind, who) whose stored marks go."""

    add: list[Mark]
    forget: list[tuple[str, str]]

    def apply(self, history: History) -> None:
        """Change the history's marks, unless one is for a name or dates that it does not hold."""
        points = history.points()
        known = {name for point in points for name in _names(point)}
        for who in [mark.who for mark in self.add] + [who for _, who in self.forget]:
            if who not in known:
                example = "/".join(filter(None, points[0]))
                raise ValueError(f"No machine or point is called {who!r}. One is {example!r}.")
        for mark in self.add:
            if mark.kind == "baseline":
                _check_baseline(mark, points, history)
        history.change_marks(self.forget, self.add)


def parse_marks(baseline: Baselines, restart: Restarts) -> MarkChanges:
    """Check the user's baselines and restarts. A new baseline replaces the old; restarts add up."""
    changes = MarkChanges([], [])
    for who, period in _by_name(baseline).items():
        changes.forget.append(("baseline", who))
        if period is not None:
            changes.add.append(Mark("baseline", who, *_as_period(period)))
    for who, times in _by_name(restart).items():
        if times is None:
            changes.forget.append(("restart", who))
            continue
        for each in map(_as_time, [times] if isinstance(times, Time) else times):
            changes.add.append(Mark("restart", who, each, each))
    return changes


def marks_of(point: Point, marks: Iterable[Mark]) -> dict[str, Any]:
    """Return a point's ``baseline`` and ``restarts``, as `follow_point` takes them."""
    own = [mark for mark in marks if mark.who in _names(point)]
    periods = [(mark.start, mark.end) for mark in own if mark.kind == "baseline"]
    restarts = [mark.start for mark in own if mark.kind == "restart"]
    return {"baseline": periods[-1] if periods else None, "restarts": restarts}


def _check_baseline(mark: Mark, points: list[Point], history: History) -> None:
    named = (point for point in points if mark.who in _names(point))
    if not any(history.has_recording(point, mark.start, mark.end) for point in named):
        period = f"{mark.start:%Y-%m-%d} to {mark.end:%Y-%m-%d}"
        raise ValueError(f"The baseline from {period} holds no recording.")


def _names(point: Point) -> set[str]:
    return {EVERY_POINT, *point, "/".join(point)}


def _by_name(given: Any) -> Mapping[str, Any]:
    return {} if given is None else given if isinstance(given, Mapping) else {EVERY_POINT: given}


def _as_period(period: Period) -> tuple[datetime, datetime]:
    if isinstance(period, str) or len(period) != 2:
        raise ValueError(f"A baseline takes a first and a last time, not {period!r}.")
    start, end = _as_time(period[0]), _as_time(period[1], of_day=time.max)
    if end < start:
        raise ValueError(f"The baseline ends on {end:%Y-%m-%d}, before it starts.")
    return start, end


def _as_time(given: Time, of_day: time = time.min) -> datetime:
    """Read a time as manifests do; a date alone gets the time `of_day`."""
    text = str(given).strip()
    try:
        parsed = datetime.fromisoformat(text)
    except ValueError:
        raise ValueError(f"{text!r} is no time. Write 2025-03-01 or 2025-03-01T08:30.") from None
    if len(text) <= len("2025-03-01"):
        return datetime.combine(parsed, of_day)
    return parsed.astimezone(UTC).replace(tzinfo=None) if parsed.tzinfo else parsed
