"""What the lines above a table say: column names, the sampling rate, and the length."""

import re

from sklearn_bearing._utils.numerals import decimal_mark, is_number, to_number
from sklearn_bearing.io._contents import SPECTRUM
from sklearn_bearing.io._names import SECONDS_PER, fold, names_frequency, time_unit, words
from sklearn_bearing.io._rates import Rate, stated_rate
from sklearn_bearing.io._text_layout import SPACES, Layout, split

_UNITS = {
    *SECONDS_PER,
    "",
    "-",
    "g",
    "mg",
    "v",
    "mv",
    "hz",
    "rpm",
    "n",
    "pa",
    "°c",
    "unit",
    "units",
}
_STATEMENT = re.compile(
    r"""(?P<key>[^\W\d][^\d:=,;\t"]{0,60}?)(?P<joint>[\s:=,;"]{1,40})
    (?P<value>\d{1,3}([ ']\d{3})+(?!\d)|\d*[.,]?\d[\d.,]*(e[-+]?\d+)?)
    (?=[\s,;"(\[]{0,4}(?P<unit>[^\W\d]*))""",
    re.IGNORECASE | re.VERBOSE,
)
_LENGTH_KEYS = {"blocksize", "samples", "numberofsamples", "samplecount", "numberofpoints"}
_AXIS_LINE = re.compile(r"\W*x[ _](axis unit|dimension)(.*)", re.IGNORECASE)
_LONGEST_LINE = 2000


def column_names(lines: list[str], layout: Layout) -> list[str]:
    """Return one name per column, with the unit if that has a row of its own."""
    above = [line.lstrip("#% ") for line in lines if re.search(r"[^\s,;#%=*-]", line)]
    rows = [_header_cells(line, layout) for line in above[-2:]]
    names = rows[-1] if rows and not header_rates(above[-1:], layout) else []
    if len(rows) == 2 and rows[0] and names and all(map(_is_unit, names)):
        units = [unit.strip("()[]") for unit in names]
        names = [f"{n} ({u})" if u else n for n, u in zip(rows[0], units, strict=True)]
    return names or [""] * len(layout.kinds)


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
    return text in _UNITS or text.startswith(("(", "[", "m/s", "mm/s"))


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


def header_rates(lines: list[str], layout: Layout) -> tuple[Rate, ...]:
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


def header_length(lines: list[str], layout: Layout) -> int:
    """Return the count of samples that the lines promise, or 0."""
    counts = [
        int(value)
        for key, value, _ in _statements(lines, layout)
        if "".join(words(key)) in _LENGTH_KEYS and value.isdecimal()
    ]
    return min(counts, default=0)
