"""A status that must persist before it rises, and is slow to fall."""

from collections import defaultdict, deque
from collections.abc import Hashable

from sklearn_bearing.diagnosis import STATUSES
from sklearn_bearing.diagnosis._severity import most_urgent

# In recordings, since these may come seconds or weeks apart. The end comes quickly.
TO_RISE, TO_ACT, TO_FALL = 3, 2, 10


class Latch:
    """Turn what each recording calls for into a steady status.

    With `is_eager`, the very first recording is believed at once, as on a single visit.
    """

    def __init__(self, *, is_eager: bool = False) -> None:
        self.status = "ok"
        # A run confirms its mildest status, so one that starts full of "act" confirms any at once.
        self._recent = _run_of("act" if is_eager else "ok")
        self._recent_in: dict[Hashable, deque[str]] = defaultdict(lambda: _run_of("ok"))
        self._n_quiet = 0

    def update(self, called_for: str, is_quiet: bool, condition: Hashable = None) -> None:
        """Take the status that a recording calls for, and whether it is well clear of alarm.

        A run within one `condition` counts too, since a fault may show at one speed only.
        """
        runs = self._recent, self._recent_in[condition]
        for run in runs:
            run.append(called_for)
        # A spall's edges wear smooth and its level sinks, so nothing short of quiet is a recovery.
        self._n_quiet = self._n_quiet + 1 if is_quiet else 0
        if self._n_quiet >= TO_FALL:
            self.status = "ok"
        if called_for != "ok":
            self.status = most_urgent(self.status, *map(_confirmed, runs))


def _run_of(status: str) -> deque[str]:
    return deque([status] * TO_RISE, maxlen=TO_RISE)


def _confirmed(run: deque[str]) -> str:
    if all(status == "act" for status in list(run)[-TO_ACT:]):
        return "act"
    return min(run, key=STATUSES.index)
