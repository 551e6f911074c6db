"""LabVIEW's measurement files, whose headers describe each segment of a table."""

import io
import re
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np

from sklearn_bearing._utils.numerals import decimal_mark, to_number
from sklearn_bearing.io._contents import SPECTRUM, Column
from sklearn_bearing.io._limits import check_samples
from sklearn_bearing.io._names import names_frequency
from sklearn_bearing.io._rates import stated_rate
from sklearn_bearing.io._segments import Segment, join_segments
from sklearn_bearing.io._text_cells import read_columns
from sklearn_bearing.io._text_layout import Kind, Layout, TableOptions, split
from sklearn_bearing.io._times import read_time

SIGNATURE = "LabVIEW Measurement"
_AXIS = "X_Value"
# From a segment's first line to the names of its columns.
_HEADER = re.compile(rf"\n(?:[A-Za-z*].*\n|[\t,; ]*\n){{0,100}}?{_AXIS}.*")

Header = dict[str, list[str]]


def read_lvm(text: str, options: TableOptions) -> list[Column]:
    """List the channels, with the stretches that their segments form."""
    found = list(_HEADER.finditer(text))
    if not found:
        raise ValueError(f"is cut off, or has no line of names that starts with {_AXIS}.")
    sep = options.sep or re.findall(f"\n{_AXIS}(.?)", found[0][0])[0] or "\t"
    headers = [_header(match[0], sep) for match in found]
    names = headers[0][_AXIS]
    if any(header[_AXIS] != names for header in headers):
        raise ValueError("its segments hold different channels.")

    rows, bounds = io.BytesIO(), [0]
    for match, end in zip(found, [*(match.start() for match in found[1:]), None], strict=True):
        table = text[match.end() : end].rstrip().encode()
        rows.write(table)
        bounds.append(bounds[-1] + table.count(b"\n"))
    check_samples(bounds[-1] * len(names))
    _check_segment(headers[-1], n_rows=bounds[-1] - bounds[-2])

    first_cells = re.split(f"[\n{re.escape(sep)}]", text[found[0].end() : found[0].end() + 4096])
    kinds: list[Kind] = ["text" if name in ("Comment", "") else "number" for name in names]
    layout = Layout(sep, options.decimal or decimal_mark(first_cells) or ".", kinds)
    rows.seek(0)
    columns = read_columns(io.TextIOWrapper(rows, "utf-8"), layout, names)
    positions = [at for at, kind in enumerate(kinds) if kind == "number"]
    return _describe(dict(zip(positions, columns, strict=True)), headers, bounds[:-1])


def _header(text: str, sep: str) -> Header:
    """Map each line's key to its cells, which stand above the columns that they describe."""
    return {cells[0]: cells for line in text.split("\n") if (cells := split(line, sep))}


def _counts(header: Header) -> set[int]:
    return {int(cell) for cell in header.get("Samples", []) if cell.isdecimal()}


def _check_segment(header: Header, n_rows: int) -> None:
    if names_frequency(" ".join(header.get("X_Dimension", []))):
        raise ValueError(SPECTRUM)
    if n_rows < (promised := max(_counts(header), default=1)):
        raise ValueError(f"is cut off: it has {n_rows} of the {promised} samples in its header.")


def _describe(columns: dict[int, Column], headers: list[Header], rows: list[int]) -> list[Column]:
    """Give each channel its unit and timing, and the time column before it."""
    described, group = [], ""
    for at, column in columns.items():
        starts = rows
        if len(_counts(headers[0]) - {0}) > 1:
            # A slower channel leaves the last rows of each segment empty.
            filled = np.flatnonzero(~np.isnan(column.values))
            column.values = np.asarray(column.values)[filled]
            starts = np.searchsorted(filled, rows).tolist()
        if column.name == _AXIS:
            group = str(at)
            # Below a header of its own, each segment may count its time from zero again.
            if len(headers) == 1:
                described.append(replace(column, group=group, is_axis=True))
        else:
            segments = [_segment(*pair, at) for pair in zip(starts, headers, strict=True)]
            unit, stretches = _cell(headers[0], "Y_Unit_Label", at), join_segments(segments)
            described.append(replace(column, unit=unit, group=group, stretches=stretches))
    return described


def _cell(header: Header, key: str, at: int) -> str:
    return "".join(header.get(key, [])[at : at + 1])


def _segment(start: int, header: Header, at: int) -> Segment:
    step, offset = (_cell(header, key, at).replace(",", ".") for key in ("Delta_X", "X0"))
    # LabVIEW writes a step of 1 for data that has no timing.
    rate = None if to_number(step, ".") == 1 else stated_rate("Delta_X", step, "s")
    time = _time(_cell(header, "Date", at), _cell(header, "Time", at))
    return Segment(start, rate, time, float(np.nan_to_num(to_number(offset, "."))))


def _time(date: str, time_of_day: str) -> datetime | None:
    whole, _, fraction = time_of_day.replace(",", ".").partition(".")
    time = read_time(f"{date} {whole}")
    return time and time + timedelta(seconds=float(f"0.{fraction}") if fraction.isdecimal() else 0)
