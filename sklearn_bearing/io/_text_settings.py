"""The settings that lines of text state: the sampling rate, length, start and units."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from sklearn_bearing._utils.numerals import decimal_mark, to_number
from sklearn_bearing.io._contents import SPECTRUM
from sklearn_bearing.io._names import names_condition, names_frequency, time_unit, words
from sklearn_bearing.io._rates import Rate, stated_rate
from sklearn_bearing.io._text_layout import Layout
from sklearn_bearing.io._times import read_time
from sklearn_bearing.io._units import find_unit

_LONGEST_LINE = 2000
_SETTING = re.compile(
    r"""(?P<key>[^\W\d][^\d:=,;\t"]{0,60}?)(?P<joint>[\s:=,;"]{1,40})
    (?P<value>\d{1,3}([ ']\d{3})+(?!\d)|\d*[.,]?\d[\d.,]*(e[-+]?\d+)?)
    (?=[\s,;"(\[]{0,4}(?P<unit>[^\W\d]*(/s)?))""",
    re.IGNORECASE | re.VERBOSE,
)
_LENGTH_KEYS = {"blocksize", "samples", "numberofsamples", "samplecount", "numberofpoints"}
_AXIS_LINE = re.compile(r"\W*x[ _](?:axis unit|dimension)(.*)", re.IGNORECASE)
_UNIT_LINE = re.compile(r'\W*(?:y|y.axis|vertical)?[^x]?units?[\s"]*[:=,;\t](.*)', re.IGNORECASE)
# An oscilloscope may name the channel, or repeat the key, before each unit.
_BETWEEN_UNITS = re.compile(r'[,;\t"]|CH\d:|Vertical Units')
_TIME_LINE = re.compile(
    r"""\W*(?:data.)?(?:acquisition|start|trigger|recorded|recording|measurement)?.?
    (?:date|time|date.?time|timestamp|started(?:\ at)?)?[\s:=,;"]+(\d.*)""",
    re.IGNORECASE | re.VERBOSE,
)


class _Setting(NamedTuple):
    """A ``key: value unit``. The value keeps its digits, which show how it was rounded."""

    key: str
    value: str
    unit: str


def stated_rates(lines: list[str], layout: Layout) -> tuple[Rate, ...]:
    """Return every rate that the lines state, and refuse a header that announces a spectrum."""
    axis = " ".join(_after(_AXIS_LINE, lines))
    if names_frequency(axis):
        raise ValueError(SPECTRUM)
    rates = (_rate(setting, time_unit(axis) or 1.0) for setting in _settings(lines, layout))
    return tuple(filter(None, rates))


def stated_length(lines: list[str], layout: Layout) -> int:
    """Return the count of samples that the lines promise, or 0."""
    counts = [
        int(value)
        for key, value, _ in _settings(lines, layout)
        if "".join(words(key)) in _LENGTH_KEYS and value.isdecimal()
    ]
    return min(counts, default=0)


def stated_time(lines: list[str]) -> datetime | None:
    """Return the start, whose date and time of day may have a line each."""
    return read_time(" ".join(stamp.strip(' \t,;"') for stamp in _after(_TIME_LINE, lines)))


def stated_units(lines: list[str], names: list[str]) -> list[str]:
    """Read a line such as "Units: g", or one with a unit for each of the last columns."""
    cells = _BETWEEN_UNITS.split(next(_after(_UNIT_LINE, lines), ""))
    units = [find_unit(cell) or "" for cell in cells if cell.strip()]
    if len(set(units)) == 1:
        has_own = [name.endswith((")", "]")) or names_condition(name) for name in names]
        return ["" if own else units[0] for own in has_own]
    return ([""] * len(names) + units)[-len(names) :]


def _after(key: re.Pattern[str], lines: list[str]) -> Iterator[str]:
    return (match[1] for line in lines if (match := key.match(line)))


def _settings(lines: list[str], layout: Layout) -> Iterator[_Setting]:
    for line in lines:
        for match in _SETTING.finditer(line[:_LONGEST_LINE]):
            value, joint = match["value"].rstrip(".,"), match["joint"]
            if layout.delimiter == "," and "," in joint and not joint.endswith('"'):
                value = value.split(",")[0]
            decimal = decimal_mark([value]) or layout.decimal
            has_thousands = bool(set(value) & set(" '.,") - {decimal})
            plain = str(to_number(value, decimal)) if has_thousands else value.replace(",", ".")
            yield _Setting(match["key"], plain, match["unit"])


def _rate(setting: _Setting, step_unit: float) -> Rate | None:
    # Words may lead the key, as in "Sensor A sample rate", and follow the value.
    key_words = setting.key.split()
    for unit in setting.unit, "":
        for n_words in range(min(len(key_words), 4), 0, -1):
            key = " ".join(key_words[-n_words:])
            if rate := stated_rate(key, setting.value, unit, step_unit):
                return rate
    return None
