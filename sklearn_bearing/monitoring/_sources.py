"""Which of a machine's points the trouble comes from."""

from collections.abc import Mapping

from sklearn_bearing.diagnosis import STATUSES
from sklearn_bearing.monitoring._levels import LINE_NAMES, LINES
from sklearn_bearing.monitoring._limits import ALARMS
from sklearn_bearing.monitoring._trend import Trend


def find_sources(trends: Mapping[str, Trend]) -> dict[str, str]:
    """Trace each alarm on one machine to its likely source, since neighbours feel a fault too.

    The source is the point with the worst status, then the greatest rise, then the clearest fault
    lines. A point that shows another fault than the source's is a source itself.

    Parameters
    ----------
    trends : dict of str to Trend
        The machine's points by name.

    Returns
    -------
    dict of str to str
        The source of each point that is in alarm. A source is its own.

    Examples
    --------
    >>> from sklearn_bearing.datasets import make_run_to_failure
    >>> from sklearn_bearing.monitoring import find_sources, follow_point, take_snapshot
    >>> def follow(severity):
    ...     run = make_run_to_failure(n_recordings=30, final_severity=severity, random_state=0)
    ...     return follow_point(take_snapshot(each, bearing="6205") for each in run)
    >>> find_sources({"fan end": follow(4), "drive end": follow(16)})
    {'drive end': 'drive end', 'fan end': 'drive end'}
    """
    in_alarm = [point for point, trend in trends.items() if trend.status in ALARMS]
    sources: dict[str, str] = {}
    for point in sorted(in_alarm, key=lambda point: _nearness(trends[point]), reverse=True):
        fault = trends[point].fault
        alike = (source for source in sources.values() if fault in (None, trends[source].fault))
        sources[point] = next(alike, point)
    return sources


def _nearness(trend: Trend) -> tuple[float, ...]:
    last = trend.judged[-1].channel
    assert last is not None
    lines = last.levels[LINES][LINE_NAMES.index(trend.fault)] if trend.fault else 0.0
    return STATUSES.index(trend.status), trend.rise_db, lines, last.severity.level
