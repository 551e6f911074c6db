"""One bearing's status, recording by recording, from its fitting to its repair."""

from dataclasses import replace
from datetime import datetime

from sklearn_bearing.diagnosis import MACHINE_CLASSES, STATUSES
from sklearn_bearing.diagnosis._severity import ZONE_STATUS, most_urgent
from sklearn_bearing.diagnosis._zones import find_zone
from sklearn_bearing.monitoring._baseline import Finding
from sklearn_bearing.monitoring._indicators import Indicators, Snapshot
from sklearn_bearing.monitoring._latch import Latch
from sklearn_bearing.monitoring._learning import GrowingBaselines
from sklearn_bearing.monitoring._levels import VELOCITY
from sklearn_bearing.monitoring._limits import ALARMS
from sklearn_bearing.monitoring._start import Start
from sklearn_bearing.monitoring._trend import Step

Period = tuple[datetime, datetime]
Compared = list[tuple[Indicators, Finding]]

HIGHEST_LIMIT_MM_S = max(limits[-1] for limits in MACHINE_CLASSES.values())
# A recording is quiet under this share of each limit on a rise, and of the limit on velocity.
QUIET_SHARE, QUIET_VELOCITY = 0.6, 0.9
# So great a step, before there is a baseline, is a machine that has been switched on.
START_UP_DB = 30.0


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
        if not is_vouched and self._has_started_up(running):
            self.baselines.learners.clear()
            self.start = Start()
            return self.take(snapshot)

        channel, finding = max(running, key=lambda pair: self._urgency(*pair))
        is_quiet = all(self._is_quiet(*pair) for pair in running)
        condition = self.baselines.find(channel.condition)
        self.alarm.update(_called_for(channel, finding), is_quiet, condition)
        has_baseline = any(each.is_firm for _, each in running)
        is_first = self.start.wants_verdict
        self.start.take([each for each, _ in running], has_baseline=has_baseline)
        if is_vouched:
            self.start.acquit()
        no_alarm = "ok" if has_baseline else "learning"
        self.status = most_urgent(no_alarm, self.alarm.status, self.start.status)

        is_baseline = may_learn and self._learn(running, is_vouched)
        return Step(
            snapshot.name,
            snapshot.time,
            self.status,
            flaw,
            called_for=self._alone_calls_for(channel, finding),
            is_baseline=is_baseline,
            is_first=is_first,
            channel=channel,
            finding=finding,
        )

    def _place(self, time: datetime | None) -> tuple[bool, bool]:
        """Tell whether a recording may be learnt from, and whether the user vouches for it."""
        if self.period is None or time is None:
            return True, False
        start, end = self.period
        if time <= end:
            is_within = time >= start
            return is_within, is_within
        self.baselines.close()
        self.period = None
        return True, False

    def _compare(self, snapshot: Snapshot, is_vouched: bool) -> tuple[Compared, str | None]:
        """Return the channels that show a running machine, and the worst flaw of any."""
        running, flaws = [], []
        for channel in snapshot.channels:
            finding = self.baselines.compare(channel)
            flaw = channel.flaw or ("standstill" if finding.is_standstill else None)
            flaws.append(flaw)
            if is_vouched:
                finding = replace(finding, shares=(0, 0, 0))
            # Clipping only hides some of a rise, and damage is a common cause of it.
            if flaw in (None, "clipped"):
                running.append((channel, finding))
        worst = next((flaw for flaw in ("dead", "standstill", "clipped") if flaw in flaws), None)
        return running, worst

    def _has_started_up(self, running: Compared) -> bool:
        """Tell whether all that has been learnt so far was the noise of a standing machine."""
        is_new = self.status == "learning" and not self.start.is_over
        return is_new and all(finding.rise_db > START_UP_DB for _, finding in running)

    def _alone_calls_for(self, channel: Indicators, finding: Finding) -> str:
        return most_urgent(_called_for(channel, finding), self.start.called_for(channel))

    def _urgency(self, channel: Indicators, finding: Finding) -> tuple[int, float, float]:
        rank = STATUSES.index(self._alone_calls_for(channel, finding))
        return rank, finding.rise_db, channel.severity.level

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
        return ZONE_STATUS[find_zone(velocity, severity.stated_class)]
    return "act" if velocity > HIGHEST_LIMIT_MM_S else "ok"
