"""What `monitor` returns."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from sklearn_bearing.diagnosis import STATUSES, Diagnosis
from sklearn_bearing.io import Recording
from sklearn_bearing.monitoring import Indicators, Trend
from sklearn_bearing.monitoring._trend import iso_time
from sklearn_bearing.monitoring._wording import SENSOR_FLAWS


@dataclass(eq=False)
class PointHealth:
    """The state of one measuring point.

    Attributes
    ----------
    machine : str or None
        Its machine's name.
    point : str
        Its own name.
    trend : Trend
        Its status at each recording, the growth, and the reason.
    bearing : str or None
        Its bearing, in words.
    source : str or None
        In an alarm, the point of the same machine that it most likely comes from: often this one.
    recording : Recording or None
        For the worst points, the start of the last usable recording, if its file still exists.
    diagnosis : Diagnosis or None
        Of that recording, if it is long enough and its speed is known.
    """

    machine: str | None
    point: str
    trend: Trend
    bearing: str | None = None
    source: str | None = None
    recording: Recording | None = field(default=None, repr=False)
    diagnosis: Diagnosis | None = field(default=None, repr=False)

    @property
    def status(self) -> str:
        """``"learning"``, ``"ok"``, ``"watch"``, ``"plan"`` or ``"act"``."""
        return self.trend.status

    @property
    def since(self) -> datetime | None:
        """When it reached that status."""
        return self.trend.since

    @property
    def fault(self) -> str | None:
        """The failing part, where it shows."""
        return self.trend.fault

    @property
    def latest(self) -> Indicators | None:
        """The worst channel of the last usable recording."""
        return self.trend.judged[-1].channel if self.trend.judged else None

    @property
    def is_neighbour(self) -> bool:
        """Whether its alarm most likely comes from another point."""
        return self.source not in (None, self.point)

    @property
    def reason(self) -> str:
        """Why it has its status."""
        felt = f"It most likely comes from {self.source}. " if self.is_neighbour else ""
        return felt + self.trend.reason

    @property
    def action(self) -> str:
        """What to do."""
        if self.is_neighbour:
            return f"See to {self.source} first, then measure here again."
        return self.trend.action

    @property
    def urgency(self) -> tuple[float, ...]:
        """A sort key, higher for worse: status, being a source, doubt, rise, and level."""
        trend, latest = self.trend, self.latest
        if latest is None:
            return (STATUSES.index(self.status), True, True)
        needs_a_look = trend.episode or trend.pending or trend.steps[-1].flaw in SENSOR_FLAWS
        return (
            STATUSES.index(self.status),
            not self.is_neighbour,
            bool(needs_a_look),
            trend.rise_db if trend.judged[-1].finding.is_firm else 0,
            latest.severity.level,
            latest.severity.kurtosis,
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the object that ``monitor --json`` prints for this point.

        Returns
        -------
        dict
        """
        growth = self.trend.growth
        dates = [growth.earliest, growth.latest] if growth and growth.earliest else []
        velocity = self.latest.severity.velocity_mm_s if self.latest else None
        return {
            "machine": self.machine,
            "point": self.point,
            "status": self.status,
            "since": iso_time(self.since),
            "fault": self.fault,
            "alarm_since": iso_time(self.trend.alarm_since),
            "source": self.source,
            "reason": self.reason,
            "action": self.action,
            "rise_db": round(self.trend.rise_db, 2),
            "db_per_day": growth and growth.db_per_day,
            "act_between": list(map(iso_time, dates)) or None,
            "velocity_mm_s": velocity,
            "history": [step.to_dict() for step in self.trend.steps],
        }


class Plant(list[PointHealth]):
    """A list of a plant's points, worst first.

    Parameters
    ----------
    points : iterable of PointHealth
        In any order.
    errors : list of str
        Why each file that could not be used was not.
    n_read : int
        How many files were new.
    is_simulated : bool
        Whether the plant is the simulated one.
    """

    def __init__(
        self,
        points: Iterable[PointHealth] = (),
        errors: Iterable[str] = (),
        n_read: int = 0,
        is_simulated: bool = False,
    ) -> None:
        super().__init__(sorted(points, key=lambda point: point.urgency, reverse=True))
        self.errors, self.n_read, self.is_simulated = list(errors), n_read, is_simulated
