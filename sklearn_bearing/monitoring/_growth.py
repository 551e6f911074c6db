"""How fast a level grows, and when it will call for action."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np
from numpy.typing import ArrayLike

DAY = timedelta(days=1)
N_STAGES = 4
FEWEST_RECORDINGS = 2 * N_STAGES
# Growth is steady if no stage is this much quicker than another, and it sums to this many dB.
MOST_UNEVEN = 4.0
LEAST_GROWTH_DB = 1.0
# Damage speeds up more often than it rests.
QUICKER, SLOWER = 3.0, 1.5
# No forecast reaches further ahead than this many times the span that it rests on.
FURTHEST = 10


@dataclass(frozen=True)
class Growth:
    """The pace of a point's decline.

    Attributes
    ----------
    db_per_day : float
        Of the overall level, over the later half of the recordings.
    earliest, latest : datetime or None
        When ``"act"`` is expected. None unless growth is steady: a sudden failure gives no date.
    """

    db_per_day: float
    earliest: datetime | None = None
    latest: datetime | None = None


def estimate_growth(
    times: Sequence[datetime], rise_db: ArrayLike, headroom_db: ArrayLike
) -> Growth | None:
    """Measure the growth since an alarm began, and extend it if it is steady.

    The recordings are split into four stages. Growth is steady if the headroom shrinks from each
    stage's median to the next, at rates within a factor of 4.

    Parameters
    ----------
    times : sequence of datetime
        In order.
    rise_db, headroom_db : array-like of shape (n_recordings,)
        As in `Finding`.

    Returns
    -------
    Growth or None
        None with fewer than 8 recordings.

    Examples
    --------
    >>> from datetime import datetime
    >>> from sklearn_bearing.monitoring import estimate_growth
    >>> days = [datetime(2025, 3, day) for day in range(1, 13)]
    >>> rise = [0.25 * day for day in range(12)]
    >>> growth = estimate_growth(days, rise, [5.75 - db for db in rise])
    >>> growth.db_per_day, f"{growth.earliest:%d %b} to {growth.latest:%d %b}"
    (0.25, '16 Mar to 01 Apr')
    """
    if len(times) < FEWEST_RECORDINGS:
        return None
    days = np.array([(time - times[-1]) / DAY for time in times])
    series = np.column_stack([days, rise_db, headroom_db])
    stages = [np.median(stage, axis=0) for stage in np.array_split(series, N_STAGES)]
    when, rise, headroom = np.transpose(stages)
    if not np.all(np.diff(when) > 0):
        return None
    db_per_day = float((rise[-1] - rise[-2]) / (when[-1] - when[-2]))
    if not np.isfinite(headroom).all() or headroom[0] - headroom[-1] < LEAST_GROWTH_DB:
        return Growth(db_per_day)

    rates = -np.diff(headroom) / np.diff(when)
    if rates.max() > MOST_UNEVEN * rates.min():
        return Growth(db_per_day)
    left_now = headroom[-1] + rates[-1] * when[-1]
    soonest, latest = left_now / (QUICKER * rates.max()), SLOWER * left_now / rates.min()
    if not 0 < latest < FURTHEST * -days[0]:
        return Growth(db_per_day)
    # The status rises only at a recording, and after a second one has confirmed it.
    delay = 2 * np.median(np.diff(days))
    return Growth(db_per_day, times[-1] + soonest * DAY, times[-1] + (latest + delay) * DAY)
