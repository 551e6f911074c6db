"""The page about a plant over time."""

from datetime import timedelta
from typing import Any

from sklearn_bearing._utils.files import PathLike
from sklearn_bearing.monitoring import Growth
from sklearn_bearing.plotting import TrendDisplay, WaterfallDisplay
from sklearn_bearing.report._limits import N_DETAILS
from sklearn_bearing.report._page import drawing
from sklearn_bearing.report._planner import (
    WIDTH_INCHES,
    Item,
    describe_measurement,
    draw_recording,
    write_planner_page,
)


def write_monitoring_report(path: PathLike, plant: Any) -> None:
    """Write one self-contained HTML page for a planner: every point ranked, then the worst.

    Up to six points that are not ``"ok"`` get their trend and waterfall.

    Parameters
    ----------
    path : path
        The file to write. It is replaced only once the page is whole.
    plant : Plant
        From :func:`~sklearn_bearing.workflows.monitor`. With ``n_details=6`` there, the page also
        draws those points' last recordings.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from sklearn_bearing.report import write_monitoring_report
    >>> from sklearn_bearing.workflows import Plant
    >>> path = pathlib.Path(tempfile.mkdtemp()) / "plant.html"
    >>> write_monitoring_report(path, Plant(errors=["pump.wav: is cut off."]))
    >>> "cut off" in path.read_text(encoding="utf-8")
    True
    """
    items = list(map(_summarise, plant))
    for item, point in zip(items[:N_DETAILS], plant, strict=False):
        if point.status != "ok" and point.latest:
            _add_details(item, point)
    last = max(filter(None, (point.trend.steps[-1].time for point in plant)), default=None)
    write_planner_page(
        path, "monitoring.html", items, plant.errors, last=last, is_simulated=plant.is_simulated
    )


def _summarise(point: Any) -> Item:
    # A neighbour shows its source's fault, which must not read as its own.
    fault = None if point.is_neighbour else point.fault
    action = point.action + _forecast(point)
    return Item(point.machine, point.point, point.status, fault, point.reason, action, point.since)


def _add_details(item: Item, point: Any) -> None:
    trend, condition = point.trend, point.latest.condition
    speed = condition.rpm and f"{condition.rpm:.0f} rpm"
    item.facts = describe_measurement(
        trend.judged[-1].time, point.bearing, speed, condition.units, point.latest.severity
    )
    if condition.channel:
        item.facts["Channel"] = condition.channel
    if trend.alarm_since:
        item.facts["In alarm since"] = f"{trend.alarm_since:%Y-%m-%d %H:%M}"
    if trend.growth:
        item.facts["Growth"] = f"{trend.growth.db_per_day:+,.1f} dB a day"
    if len(trend.judged) > 1:
        caption = "The trend. Bands and fault lines can raise an alarm before this level moves."
        with drawing(item.pictures, caption, (WIDTH_INCHES, 3.3)) as figure:
            TrendDisplay(trend).plot(figure.add_subplot())
        caption = "The waterfall, from the oldest recording up, in the colours of the status."
        with drawing(item.pictures, caption, (WIDTH_INCHES, 3.3)) as figure:
            WaterfallDisplay(trend).plot(figure.add_subplot())
    if point.recording:
        draw_recording(item.pictures, point.recording, condition.rpm, point.diagnosis)


def _forecast(point: Any) -> str:
    growth: Growth | None = point.trend.growth
    if not (growth and growth.earliest and growth.latest) or point.is_neighbour:
        return ""
    is_soon = growth.latest - growth.earliest < timedelta(days=3)
    form = "%d %b %H:%M" if is_soon else "%d %b %Y"
    dates = f"{growth.earliest:{form}} and {growth.latest:{form}}"
    return f' At this pace it reaches "act" between {dates}.'
