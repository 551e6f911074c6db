"""What single recordings say of a bearing that has no past."""

from collections import Counter

from sklearn_bearing.diagnosis._severity import PARTS, most_urgent
from sklearn_bearing.monitoring._indicators import Indicators
from sklearn_bearing.monitoring._latch import Latch

# So many of a bearing's first recordings are diagnosed: no baseline can show old damage.
N_VERDICTS = 3
# A sound bearing may reach 6 while it runs in.
DAMAGED_KURTOSIS = 7.0


class Start:
    """The levels and verdicts of a bearing's first recordings."""

    def __init__(self) -> None:
        self.levels = Latch(is_eager=True)
        self.is_over = False
        self.verdicts: list[str] = []

    @property
    def wants_verdict(self) -> bool:
        """Whether the next recording's verdict will count."""
        return not self.is_over and len(self.verdicts) < N_VERDICTS

    @property
    def verdict(self) -> str | None:
        """The damage that most of the first verdicts show."""
        # Two that differ settle nothing, so the first stands until there is a third.
        votes = self.verdicts if len(self.verdicts) == N_VERDICTS else self.verdicts[:1]
        shown = Counter(fault for fault in votes if fault != "undetected")
        if shown.total() <= len(votes) / 2:
            return None
        return next((part for part in PARTS if shown[part] > len(votes) / 2), "unclear")

    @property
    def status(self) -> str:
        """The levels count until there is a baseline; damage that it has learnt counts for good."""
        verdict = self.verdict
        if verdict in PARTS:
            return most_urgent("plan", self.levels.status)
        by_level = "ok" if self.is_over else self.levels.status
        return most_urgent("watch" if verdict else "ok", by_level)

    def called_for(self, channel: Indicators) -> str:
        """Grade a channel's levels, while no baseline does."""
        if self.is_over:
            return "ok"
        severity = channel.steady_severity
        return severity.status if severity.fault in PARTS else severity.level_status

    def take(self, channels: list[Indicators], *, has_baseline: bool) -> None:
        """Weigh the running channels of the next recording."""
        self.is_over |= has_baseline
        if self.is_over:
            return
        called_for = most_urgent(*map(self.called_for, channels))
        self.levels.update(called_for, is_quiet=called_for == "ok")
        if self.wants_verdict:
            self.verdicts.append(_worst_verdict(channels))

    def acquit(self) -> None:
        """Drop the verdicts, since the user says that the bearing is sound."""
        self.verdicts = ["undetected"] * N_VERDICTS


def _worst_verdict(channels: list[Indicators]) -> str:
    """Return the part that any channel names. Impacts need no speed or bearing to be seen."""
    severities = [channel.steady_severity for channel in channels]
    for severity in severities:
        if severity.fault in PARTS:
            return severity.fault
    if any(each.fault == "unclear" or each.kurtosis > DAMAGED_KURTOSIS for each in severities):
        return "unclear"
    return "undetected"
