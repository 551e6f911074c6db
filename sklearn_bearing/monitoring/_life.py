"""One bearing's status, recording by recording, from its fitting to its repair."""

from collections import Counter
from dataclasses import replace
from datetime import datetime

from sklearn_bearing.diagnosis import MACHINE_CLASSES, STATUSES
from sklearn_bearing.diagnosis._severity import PARTS, ZONE_STATUS, most_urgent
from sklearn_bearing.monitoring._baseline import ALARMS, Finding
from sklearn_bearing.monitoring._indicators import Indicators, Snapshot
from sklearn_bearing.monitoring._latch import Latch
from sklearn_bearing.monitoring._learning import GrowingBaselines
from sklearn_bearing.monitoring._levels import VELOCITY
from sklearn_bearing.monitoring._trend import Step

Period = tuple[datetime, datetime]
Compared = list[tuple[Indicators, Finding]]

# So many of a bearing's first recordings are diagnosed: no baseline can show old damage.
N_VERDICTS = 3
HIGHEST_LIMIT_MM_S = max(limits[-1] for limits in MACHINE_CLASSES.values())
# A recording is quiet under this share of each limit on a rise, and of the limit on velocity.
QUIET_SHARE, QUIET_VELOCITY = 0.6, 0.9


class Start:
    """What single recordings say of a bearing that has no past."""

    def __init__(self) -> None:
        self.levels = Latch(is_eager=True)
        self.is_over = False
        self.verdicts: list[str] = []

    @property
    def verdict(self) -> str | None:
        """The damage that at least half of the first verdicts show."""
        shown = Counter(fault for fault in self.verdicts if fault != "undetected")
        if not shown or shown.total() < len(self.verdicts) / 2:
            return None
        return next((part for part in PARTS if shown[part] >= len(self.verdicts) / 2), "unclear")

    @property
    def status(self) -> str:
        """The levels count until there is a baseline; damage that it has learnt counts for good."""
        verdict = self.verdict
        if verdict in PARTS:
            return most_urgent("plan", self.levels.status)
        return most_urgent(
            "watch" if verdict else "ok", "ok" if self.is_over else self.levels.status
        )

    def called_for(self, channel: Indicators) -> str:
        """Grade a channel's levels, while no baseline does."""
        if self.is_over:
            return "ok"
        severity = channel.severity
        return severity.status if severity.fault in PARTS else severity.level_status

    def take(self, channels: list[Indicators], *, has_baseline: bool) -> None:
        """Weigh the running channels of the next recording."""
        self.is_over |= has_baseline
        if self.is_over:
            return
        called_for = most_urgent(*map(self.called_for, channels))
        self.levels.update(called_for, is_quiet=called_for == "ok")
        faults = [channel.severity.fault for channel in channels if channel.severity.fault]
        if faults and len(self.verdicts) < N_VERDICTS:
            self.verdicts.append(max(faults, key=lambda f: (f in PARTS, f == "unclear")))


class Life:
    """Judge each recording by the earlier ones, and then learn from it."""

    def __init__(self, period: Period | None, sensitivity: float) -> None:
        self.period = period
        self.baselines = GrowingBaselines(sensitivity)
        self.alarm = Latch()
        self.start = Start()
        self.status = "learning"

    def take(self, snapshot: Snapshot) -> Step:
        """Move the status by the next recording."""
        may_learn, is_vouched = self._place(snapshot.time)
        running, flaw = self._compare(snapshot, is_vouched)
        if not running:
            return Step(snapshot.name, snapshot.time, self.status, flaw)

        channel, finding = max(running, key=lambda pair: self._urgency(*pair))
        is_quiet = all(self._is_quiet(*pair) for pair in running)
        condition = self.baselines.find(channel.condition)
        self.alarm.update(_called_for(channel, finding), is_quiet, condition)
        has_baseline = any(each.is_firm for _, each in running)
        self.start.take([each for each, _ in running], has_baseline=has_baseline)
        if is_vouched:
            self.start.verdicts.clear()
        no_alarm = "ok" if has_baseline else "learning"
        self.status = most_urgent(no_alarm, self.alarm.status, self.start.status)

        is_baseline = may_learn and self._learn(running, is_vouched)
        called_for = STATUSES[self._urgency(channel, finding)[0]]
        return Step(
            snapshot.name,
            snapshot.time,
            self.status,
            flaw,
            called_for,
            is_baseline,
            channel,
            finding,
        )

    def _place(self, time: datetime | None) -> tuple[bool, bool]:
        """Tell whether a recording may be learnt from, and whether the user vouches for it."""
        if self.period is None or time is None:
            return True, False
        start, end = self.period
        if time <= end:
            return time >= start, time >= start
        self.baselines.close()
        self.period = None
        return True, False

    def _compare(self, snapshot: Snapshot, is_vouched: bool) -> tuple[Compared, str | None]:
        """Return the channels that show a running machine, and the worst flaw of any."""
        running, flaws = [], []
        for channel in snapshot.channels:
            finding = self.baselines.compare(channel)
            flaws.append(channel.flaw or ("standstill" if finding.is_standstill else None))
            # Clipping only hides some of a rise, and damage is a common cause of it.
            if flaws[-1] in (None, "clipped"):
                running.append(
                    (channel, replace(finding, shares=(0, 0, 0)) if is_vouched else finding)
                )
        worst = next((flaw for flaw in ("dead", "standstill", "clipped") if flaw in flaws), None)
        return running, worst

    def _urgency(self, channel: Indicators, finding: Finding) -> tuple[int, float, float]:
        called_for = most_urgent(_called_for(channel, finding), self.start.called_for(channel))
        return STATUSES.index(called_for), finding.rise_db, channel.severity.level

    def _is_quiet(self, channel: Indicators, finding: Finding) -> bool:
        if self.alarm.status == "ok":
            return False  # there is nothing to clear
        # A baseline that is young, or was learnt from a machine in alarm, cannot clear it.
        learner = self.baselines.find(channel.condition)
        if not finding.is_firm or learner is None or learner.learnt_in_alarm:
            return False
        is_low = max(finding.shares) < QUIET_SHARE
        return is_low and _velocity_status(channel, QUIET_VELOCITY) == "ok"

    def _learn(self, running: Compared, is_vouched: bool) -> bool:
        has_risen = self.alarm.status != "ok"
        learnt = [
            self.baselines.offer(channel, finding, is_vouched=is_vouched, is_in_alarm=has_risen)
            for channel, finding in running
        ]
        return any(learnt)


def _called_for(channel: Indicators, finding: Finding) -> str:
    alarm = finding.status if finding.status in ALARMS else "ok"
    return most_urgent(alarm, _velocity_status(channel))


def _velocity_status(channel: Indicators, share_of_limit: float = 1.0) -> str:
    """Grade by the stated class; with none, only by the limit that holds for every class."""
    severity = channel.severity
    if severity.velocity_mm_s is None:
        return "ok"
    velocity = 10 ** (channel.levels[VELOCITY] / 20) / share_of_limit
    if severity.stated_class:
        return ZONE_STATUS[str(replace(severity, velocity_mm_s=velocity).zone)]
    return "act" if velocity > HIGHEST_LIMIT_MM_S else "ok"
