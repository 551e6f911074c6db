"""A manifest's column of times, in whichever way a spreadsheet wrote it."""

import re
from contextlib import suppress
from datetime import UTC, datetime

from dateutil import parser

from sklearn_bearing.io import split_time

_DAY_AND_MONTH = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d\d|\d{4})(?!\d)")
_UNIX_TIME = re.compile(r"1\d{9}(\.\d+)?")
_EXAMPLE = "Write times as 2024-03-01 08:30:00."


def read_times(lines: dict[str, int]) -> dict[str, datetime]:
    """Read each cell, which is given with its line. Times with a zone are given in UTC."""
    day_first = _is_day_first(lines)
    times = {}
    for cell, line in lines.items():
        try:
            time = _read(cell, day_first and bool(_DAY_AND_MONTH.match(cell)))
            times[cell] = time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
        except (ValueError, OverflowError) as error:
            raise ValueError(f"line {line}: the time {cell!r} is no date. {_EXAMPLE}") from error
    return times


def _is_day_first(lines: dict[str, int]) -> bool:
    """Tell 01/02/2024 from the column's other dates, which must all be in one order."""
    dates = {cell: match for cell in lines if (match := _DAY_AND_MONTH.match(cell))}
    # Only those who write the day first part a date with points.
    day_first = any(int(date[1]) > 12 or date[2] == "." for date in dates.values())
    month_first = any(int(date[3]) > 12 for date in dates.values())
    unclear = [cell for cell, date in dates.items() if int(date[1]) != int(date[3])]
    if unclear and day_first == month_first:
        raise ValueError(
            f"line {lines[unclear[0]]}: the time column, as in {unclear[0]!r}, does not show "
            f"whether the day or the month comes first. {_EXAMPLE}"
        )
    return day_first


def _read(cell: str, day_first: bool) -> datetime:
    if _UNIX_TIME.fullmatch(cell):
        return datetime.fromtimestamp(float(cell), UTC)
    with suppress(ValueError):
        return datetime.fromisoformat(cell)
    rest, time = split_time(cell)
    if time and not rest:
        return time
    # dateutil takes what a cell lacks from a default date, so two defaults show a lack.
    first, second = (
        parser.parse(cell, default=default, dayfirst=day_first)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
    )
    if first != second:
        raise ValueError("it lacks the year, month or day.")
    return first
