"""Baselines that grow as a point's recordings come in."""

from dataclasses import dataclass, field

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing.monitoring._baseline import (
    FEWEST_RECORDINGS,
    Baseline,
    Finding,
    compare_with_nearest,
)
from sklearn_bearing.monitoring._condition import Condition
from sklearn_bearing.monitoring._indicators import Indicators
from sklearn_bearing.monitoring._limits import youth

# A baseline is fitted anew when it has so many recordings. After the last it is closed.
SIZES = (1, 2, 3, 4, 5, 8, 12, 18, 27, 40, 60, 100)
# A recording that is this much louder does not join, or a slow rise would become the baseline.
MOST_RISE_DB = 3.0


@dataclass(eq=False)
class Learner:
    """The healthy recordings of one condition, and their baseline."""

    condition: Condition
    levels: list[Array] = field(default_factory=list)
    is_closed: bool = False
    learnt_in_alarm: bool = False
    baseline: Baseline = field(init=False)

    def add(self, levels: Array) -> None:
        """Take a recording's levels into the baseline."""
        self.levels.append(levels)
        if len(self.levels) in SIZES:
            self.baseline = Baseline.learn(self.condition, self.levels)

    def close(self) -> None:
        """Fit on every recording so far, and take no more unless they are too few."""
        self.baseline = Baseline.learn(self.condition, self.levels)
        self.is_closed = len(self.levels) >= FEWEST_RECORDINGS

    def accepts(self, finding: Finding, *, is_in_alarm: bool) -> bool:
        """Tell whether a recording that nobody vouches for may join."""
        if self.is_closed or len(self.levels) >= SIZES[-1]:
            return False
        if is_in_alarm and len(self.levels) >= FEWEST_RECORDINGS:
            return False
        return finding.rise_db < MOST_RISE_DB * youth(self.baseline.n_recordings)


class GrowingBaselines:
    """A learner for each condition that one point has run in."""

    def __init__(self, sensitivity: float) -> None:
        self.sensitivity = sensitivity
        self.learners: list[Learner] = []

    def find(self, condition: Condition) -> Learner | None:
        """Return the learner of a condition, if it has been seen."""
        return next((each for each in self.learners if each.condition.matches(condition)), None)

    def compare(self, channel: Indicators) -> Finding:
        """Compare a channel with what has been learnt so far."""
        baselines = (learner.baseline for learner in self.learners)
        return compare_with_nearest(baselines, channel.condition, channel.levels, self.sensitivity)

    def close(self) -> None:
        """End a period that the user named as the baseline."""
        for learner in self.learners:
            learner.close()

    def offer(
        self, channel: Indicators, finding: Finding, *, is_vouched: bool, is_in_alarm: bool
    ) -> bool:
        """Learn from a channel if it looks healthy or the user says so, and tell if it was."""
        if channel.flaw or (max(finding.shares) > 1 and not is_vouched):
            return False
        learner = self.find(channel.condition)
        if learner is None:
            learner = Learner(channel.condition)
            self.learners.append(learner)
        elif not (is_vouched or learner.accepts(finding, is_in_alarm=is_in_alarm)):
            return False
        learner.add(channel.levels)
        learner.learnt_in_alarm |= is_in_alarm and not is_vouched
        return True
