"""When a recording began, as files and their names give it."""

import re
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from sklearn_bearing._utils.files import PathLike

_FIRST_YEAR = 1980
_MARKS = " _-."
_YEAR = r"(?P<year>(19|20)\d\d)"
_CLOCK = r"""(
    ([-_. T]|_T|\ -\ |\ at\ )? (?P<hour>\d\d|(?<=\ )\d(?=[.:])) (?P<colon>[-_.:h]?) (?P<minute>\d\d)
    (((?P=colon)|m) (?P<second>\d\d) (\.?\d{3})? )? (?!\d|\ ?(k?hz|rpm)) (\ ?(?P<half>[ap])m\b)?
)?"""
_DATES = [
    re.compile(rf"(?<!\d){date}{_CLOCK}(?!\d)", re.VERBOSE | re.IGNORECASE)
    for date in (
        rf"{_YEAR}(?P<mark>[-_./]?)(?P<month>\d\d)(?P=mark)(?P<day>\d\d)",
        rf"(?P<first>\d\d?)(?P<mark>[-_./])(?P<other>\d\d?)(?P=mark){_YEAR}",
    )
]


def time_from_name(path: PathLike) -> datetime | None:
    """Read the date and time in a file's name.

    Parameters
    ----------
    path : path
        Only its last part is read. It may hold ``2004.02.17.11.32.39``, ``2024-03-01T08-30``,
        ``20240301_083000`` or a date alone, among other words.

    Returns
    -------
    datetime or None
        None if the name holds no date, or one such as ``01-02-2024`` whose day and month could
        be either way round.

    Examples
    --------
    >>> from sklearn_bearing.io import time_from_name
    >>> time_from_name("route/pump3_20240301_0830.wav")
    datetime.datetime(2024, 3, 1, 8, 30)
    """
    return split_time(Path(path).name)[1]


def as_datetime(time: object) -> datetime | None:
    """Convert NumPy's date. Instruments with no clock write one before 1980, which is none."""
    if isinstance(time, np.datetime64):
        time = time.astype("datetime64[us]").item()
    return time if isinstance(time, datetime) and time.year >= _FIRST_YEAR else None


def read_time(text: str) -> datetime | None:
    """Read a time stamp. One with a zone is given in UTC, so that any two can be compared."""
    try:
        time = datetime.fromisoformat(text.strip())
        return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
    except (ValueError, OverflowError):
        return split_time(text)[1]


def split_time(text: str) -> tuple[str, datetime | None]:
    """Part a name from the date and time in it, as :func:`time_from_name` reads them.

    Parameters
    ----------
    text : str
        Such as a file's name.

    Returns
    -------
    rest : str
        The text without them and the marks around them; all of it if it holds no date.
    time : datetime or None

    Examples
    --------
    >>> from sklearn_bearing.io import split_time
    >>> split_time("pump3_20240301_0830_DE")
    ('pump3_DE', datetime.datetime(2024, 3, 1, 8, 30))
    """
    for pattern in _DATES:
        for match in pattern.finditer(text):
            if time := _time(match.groupdict()):
                before, after = text[: match.start()], text[match.end() :].removeprefix("Z")
                return (before.rstrip(_MARKS) + after).strip(_MARKS), time
    return text, None


def _time(parts: dict[str, str]) -> datetime | None:
    if "day" in parts:
        month, day = int(parts["month"]), int(parts["day"])
    else:
        month, day = sorted([int(parts["first"]), int(parts["other"])])
        if month != day <= 12:
            return None
    hour, minute, second = (int(parts[name] or 0) for name in ("hour", "minute", "second"))
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"].lower() == "p")
    try:
        return datetime(int(parts["year"]), month, day, hour, minute, second)
    except ValueError:
        return None
