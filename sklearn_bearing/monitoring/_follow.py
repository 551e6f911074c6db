"""Give each of a point's recordings a status, from the past alone."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import groupby
from numbers import Real

from sklearn_bearing._utils.params import Interval, validate_params
from sklearn_bearing.monitoring._indicators import Snapshot
from sklearn_bearing.monitoring._life import Life, Period
from sklearn_bearing.monitoring._trend import Step, Trend


@validate_params(
    {"sensitivity": [Interval(Real, 0, None, closed="neither")]},
    prefer_skip_nested_validation=True,
)
def follow_point(
    snapshots: Iterable[Snapshot],
    *,
    baseline: Period | None = None,
    restarts: Sequence[datetime] = (),
    sensitivity: float = 1.0,
) -> Trend:
    """Follow one measuring point through its recordings.

    Each recording is compared, as by `HealthMonitor`, with a baseline of earlier ones in the same
    condition. A status rises after 3 recordings running, or 2 for ``"act"``, and falls after 10
    that are well under every limit. Until there is a baseline, the level and the verdict decide.

    Parameters
    ----------
    snapshots : iterable of Snapshot
        From `take_snapshot`, in time order.
    baseline : tuple of two datetimes, optional
        A period in which the machine was sound. By default the baseline grows from the first 5
        recordings of each condition to 100, leaving out those that have risen.
    restarts : sequence of datetime, default=()
        Repairs: from each, the point starts anew.
    sensitivity : float, default=1
        Divides every limit in dB.

    Returns
    -------
    Trend

    Examples
    --------
    >>> from sklearn_bearing.datasets import make_run_to_failure
    >>> from sklearn_bearing.monitoring import follow_point, take_snapshot
    >>> run = make_run_to_failure(n_recordings=40, random_state=0)
    >>> trend = follow_point(take_snapshot(each, bearing="6205") for each in run)
    >>> trend.status, trend.fault, trend.steps[10].status
    ('act', 'outer', 'ok')
    """
    repairs = sorted(restarts)

    def count_repairs(time: datetime | None) -> int:
        return bisect_right(repairs, time) if time else 0

    steps: list[Step] = []
    life, n_earlier = Life(None, sensitivity), 0
    for n_repairs, own in groupby(snapshots, lambda snapshot: count_repairs(snapshot.time)):
        is_named = baseline is not None and count_repairs(baseline[0]) == n_repairs
        life, n_earlier = Life(baseline if is_named else None, sensitivity), len(steps)
        steps += map(life.take, own)
    if not steps:
        raise ValueError("There is no snapshot to follow.")
    return Trend(tuple(steps), n_earlier, life.start.verdict)
