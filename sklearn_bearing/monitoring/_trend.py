"""A point's statuses over time, and what they add up to."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from itertools import takewhile
from typing import Any

import numpy as np

from sklearn_bearing.diagnosis import STATUSES
from sklearn_bearing.diagnosis._severity import PARTS
from sklearn_bearing.monitoring._baseline import Finding
from sklearn_bearing.monitoring._growth import Growth, estimate_growth
from sklearn_bearing.monitoring._indicators import Indicators
from sklearn_bearing.monitoring._latch import TO_RISE
from sklearn_bearing.monitoring._limits import ALARMS
from sklearn_bearing.monitoring._wording import advise, explain

N_LATEST = 5


@dataclass(frozen=True, eq=False, slots=True)
class Step:
    """A point at one recording.

    Attributes
    ----------
    name : str
        The recording's name.
    time : datetime or None
        When it began.
    status : {"learning", "ok", "watch", "plan", "act"}
        The point's status then. A recording that is set aside leaves it as it was.
    flaw : {"standstill", "dead", "clipped"} or None
        Of any channel.
    called_for : str
        The alarm that this recording alone would give, or ``"ok"``.
    is_baseline : bool
        Whether it joined a baseline.
    is_first : bool
        Whether it is one of a bearing's first three usable recordings, whose verdicts count.
    channel : Indicators or None
        The worst channel. None if the recording was set aside.
    finding : Finding
        How that channel compares with its baseline.
    """

    name: str
    time: datetime | None
    status: str
    flaw: str | None = None
    called_for: str = "ok"
    is_baseline: bool = False
    is_first: bool = False
    channel: Indicators | None = field(default=None, repr=False)
    finding: Finding = field(default_factory=Finding, repr=False)

    def to_dict(self) -> dict[str, Any]:
        """Return the time, the status and the main levels, in the types that JSON holds."""
        return {
            "time": iso_time(self.time),
            "status": self.status,
            "file": self.name,
            "rise_db": round(self.finding.rise_db, 2) if self.channel else None,
            "velocity_mm_s": self.channel and self.channel.severity.velocity_mm_s,
            "set_aside": None if self.channel else self.flaw,
        }


@dataclass(frozen=True, eq=False)
class Trend:
    """What `follow_point` found.

    Attributes
    ----------
    steps : tuple of Step
        One per recording, in time order.
    n_earlier : int
        How many of them are from before the last restart.
    first_verdict : str or None
        The damage that the first recordings since then showed already: a part, or ``"unclear"``.
    """

    steps: tuple[Step, ...] = field(repr=False)
    n_earlier: int = 0
    first_verdict: str | None = None

    @property
    def status(self) -> str:
        """The status now."""
        return self.steps[-1].status

    @property
    def since(self) -> datetime | None:
        """When the point reached that status."""
        return _final_run(self.steps[self.n_earlier :], [self.status])[0].time

    @cached_property
    def judged(self) -> Sequence[Step]:
        """The steps since the last restart that were not set aside."""
        return [step for step in self.steps[self.n_earlier :] if step.channel]

    @cached_property
    def episode(self) -> Sequence[Step]:
        """Those of the alarm that stands, from the recordings that raised it; else none."""
        n_alarms = len(_final_run(self.judged, ALARMS))
        return self.judged[-(n_alarms + TO_RISE - 1) :] if n_alarms else []

    @property
    def alarm_since(self) -> datetime | None:
        """When the alarm that stands began, at whatever status; None without one."""
        return next((step.time for step in self.episode if step.status in ALARMS), None)

    @property
    def fault(self) -> str | None:
        """The failing part, where it shows: ``"inner"``, ``"outer"``, ``"ball"`` or ``"cage"``."""
        named = Counter(step.finding.fault for step in self.episode if step.finding.fault)
        for part, count in named.most_common(1):
            if count >= 2 and count > named.total() / 2:
                return part
        return self.first_verdict if self.first_verdict in PARTS else None

    @property
    def rise_db(self) -> float:
        """The overall level over its baseline: the median of the last five recordings."""
        return float(np.median([step.finding.rise_db for step in self.judged[-N_LATEST:]] or [0]))

    @property
    def pending(self) -> str | None:
        """A higher status that the last recording calls for, and later ones must confirm."""
        called_for = self.judged[-1].called_for if self.judged else "ok"
        return called_for if STATUSES.index(called_for) > STATUSES.index(self.status) else None

    @property
    def reason(self) -> str:
        """Why the point has its status, in plain words."""
        return explain(self)

    @property
    def action(self) -> str:
        """What to do about it."""
        return advise(self)

    @cached_property
    def growth(self) -> Growth | None:
        """The pace of the alarm that stands; None without one, or with under 9 recordings."""
        steps = [step for step in self.episode if step.finding.is_firm]
        growth = estimate_growth(
            [step.time for step in steps if step.time],
            [step.finding.rise_db for step in steps],
            [step.finding.headroom_db for step in steps],
        )
        return Growth(growth.db_per_day) if growth and self.status == "act" else growth


def _final_run(steps: Sequence[Step], statuses: Sequence[str]) -> list[Step]:
    """Return the steps at the end that all have one of some statuses."""
    return list(takewhile(lambda step: step.status in statuses, reversed(steps)))[::-1]


def iso_time(time: datetime | None) -> str | None:
    """Write a time as JSON holds it."""
    return time.isoformat() if time else None
