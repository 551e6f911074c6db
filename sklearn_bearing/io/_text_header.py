"""What the lines above a table say: names, units, the sampling rate, length and start."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import pairwise

from sklearn_bearing._utils.numerals import decimal_mark, is_number, to_number
from sklearn_bearing.io._contents import SPECTRUM
from sklearn_bearing.io._names import (
    SECONDS_PER,
    fold,
    names_condition,
    names_frequency,
    time_unit,
    words,
)
from sklearn_bearing.io._rates import Rate, stated_rate
from sklearn_bearing.io._text_layout import SPACES, Kind, Layout, split
from sklearn_bearing.io._times import read_time
from sklearn_bearing.io._units import find_unit

_OTHER_UNITS = {*SECONDS_PER, "", "-", "hz", "rpm", "n", "pa", "°c", "unit", "units", "sequence"}
_STATEMENT = re.compile(
    r"""(?P<key>[^\W\d][^\d:=,;\t"]{0,60}?)(?P<joint>[\s:=,;"]{1,40})
    (?P<value>\d{1,3}([ ']\d{3})+(?!\d)|\d*[.,]?\d[\d.,]*(e[-+]?\d+)?)
    (?=[\s,;"(\[]{0,4}(?P<unit>[^\W\d]*))""",
    re.IGNORECASE | re.VERBOSE,
)
_LENGTH_KEYS = {"blocksize", "samples", "numberofsamples", "samplecount", "numberofpoints"}
_AXIS_LINE = re.compile(r"\W*x[ _](axis unit|dimension)(.*)", re.IGNORECASE)
_UNIT_LINE = re.compile(r"\W*(?:y|y.axis|vertical)?.?units?\s*[:=,;\t](.*)", re.IGNORECASE)
_TIME_LINE = re.compile(
    r"""\W*(?:data.)?(?:acquisition|start|trigger|recorded|recording|measurement)?.?
    (?:date|time|date.?time|timestamp)?[\s:=,;"]+(\d.*)""",
    re.IGNORECASE | re.VERBOSE,
)
_LONGEST_LINE = 2000


@dataclass
class Header:
    """A name and a unit per column of `layout`, and what holds for all. `length` may be 0."""

    layout: Layout
    names: list[str]
    units: list[str]
    rates: tuple[Rate, ...]
    length: int
    time: datetime | None


def read_header(above: list[str], layout: Layout, notes: Sequence[str]) -> Header:
    """Read the lines above a table, any settings beside it, and `notes` from elsewhere."""
    names, units = _names_and_units(above, layout)
    # An oscilloscope lists its settings in nameless columns, which soon run out.
    margin = [at for at, kind in enumerate(layout.kinds) if kind == "empty" and not names[at]]
    kinds: list[Kind] = ["text" if at in margin else kind for at, kind in enumerate(layout.kinds)]
    beside = ["\t".join(row[at] for at in margin if at < len(row)) for row in layout.rows]
    lines = [*notes, *above, *filter(str.strip, beside), *_stacked_settings(above, layout)]
    stamps = [match[1].strip(' \t,;"') for line in lines if (match := _TIME_LINE.match(line))]
    return Header(
        replace(layout, kinds=kinds),
        names,
        units if any(units) else _stated_units(lines, names),
        _rates(lines, layout),
        _length(lines, layout),
        read_time(" ".join(stamps)),
    )


def _names_and_units(lines: list[str], layout: Layout) -> tuple[list[str], list[str]]:
    """Read the row of names, and any row of units below. An unknown unit joins its name."""
    above = [line.lstrip("#% ") for line in lines if re.search(r"[^\s,;#%=*-]", line)]
    rows = [_header_cells(line, layout) for line in above[-2:]]
    blanks = [""] * len(layout.kinds)
    if not rows or not rows[-1] or _rates(above[-1:], layout):
        return blanks, blanks
    below = [rows[-1][at] for at, kind in enumerate(layout.kinds) if kind in ("number", "time")]
    if len(rows) < 2 or not rows[0] or not all(map(_is_unit, below)):
        return rows[-1], blanks
    names, units = [], []
    for name, cell in zip(*rows, strict=True):
        unit = cell.strip("()[]")
        names.append(f"{name} ({unit})" if unit and not find_unit(unit) else name)
        units.append(find_unit(unit) or "")
    return names, units


def _stacked_settings(lines: list[str], layout: Layout) -> list[str]:
    """Make a line of each number that stands below its key, as under "Start,Increment"."""
    rows = [split(line, layout.delimiter) for line in lines]
    return [
        f"{key}: {value}"
        for keys, values in pairwise(rows)
        if not any(map(is_number, keys))
        for key, value in zip(keys, values, strict=False)
        if is_number(value)
    ]


def _stated_units(lines: list[str], names: list[str]) -> list[str]:
    """Read a line such as "Units: g", or one with a unit for each of the last columns."""
    line = next((match[1] for line in lines if (match := _UNIT_LINE.match(line))), "")
    units = [find_unit(cell) or "" for cell in re.split(r"[,;\t]", line) if cell.strip()]
    if len(set(units)) == 1:
        has_own = [name.endswith((")", "]")) or names_condition(name) for name in names]
        return ["" if own else units[0] for own in has_own]
    return ([""] * len(names) + units)[-len(names) :]


def _header_cells(line: str, layout: Layout) -> list[str]:
    width = len(layout.kinds)
    needed = max(
        at + 1 for row in layout.rows for at, cell in enumerate(row) if at == 0 or is_number(cell)
    )
    if layout.delimiter == SPACES:
        readings = [
            re.findall(r"[^\s(\[,]+(?: ?[(\[][^)\]]*[)\]])?|\S+", line.replace(",", " ")),
            re.split(r"\s{2,}|\t", line.strip()),
        ]
        readings = [cells for cells in readings if len(cells) == width]
    else:
        readings = [split(line, layout.delimiter), line.split()]
    for cells in readings:
        is_statement = len(cells) > 1 and cells[0].endswith((":", "="))
        if len(cells) >= needed and not is_statement:
            return [cell.strip('"') for cell in cells + [""] * width][:width]
    return []


def _is_unit(cell: str) -> bool:
    text = fold(cell)
    return text in _OTHER_UNITS or text.startswith(("(", "[")) or bool(find_unit(text))


def _statements(lines: list[str], layout: Layout) -> list[tuple[str, str, str]]:
    """List each ``key: value unit``, with the value's decimal mark made a point."""
    found = []
    for line in lines:
        for match in _STATEMENT.finditer(line[:_LONGEST_LINE]):
            value = match["value"].rstrip(".,")
            if layout.delimiter == "," and "," in match["joint"] and match["joint"][-1] != '"':
                value = value.split(",")[0]
            decimal = decimal_mark([value]) or layout.decimal
            is_plain = not re.search("[ ']", value) and set(value) & set(".,") <= {decimal}
            text = value.replace(",", ".") if is_plain else str(to_number(value, decimal))
            found.append((match["key"], text, match["unit"]))
    return found


def _rates(lines: list[str], layout: Layout) -> tuple[Rate, ...]:
    """Return every rate that the lines state, and refuse a header that announces a spectrum."""
    axis = " ".join(match[2] for line in lines if (match := _AXIS_LINE.match(line)))
    if names_frequency(axis):
        raise ValueError(SPECTRUM)
    axis_unit = words(axis)[-1] if time_unit(axis) else ""
    rates = []
    for key, value, unit in _statements(lines, layout):
        # Words may lead the key, as in "Sensor A sample rate", and follow the value.
        tails = [" ".join(key.split()[-count:]) for count in (4, 3, 2, 1)]
        units = (unit or axis_unit, "")
        readings = (stated_rate(tail, value, suffix) for suffix in units for tail in tails)
        rates += [rate] if (rate := next(filter(None, readings), None)) else []
    return tuple(rates)


def _length(lines: list[str], layout: Layout) -> int:
    """Return the count of samples that the lines promise, or 0."""
    counts = [
        int(value)
        for key, value, _ in _statements(lines, layout)
        if "".join(words(key)) in _LENGTH_KEYS and value.isdecimal()
    ]
    return min(counts, default=0)
