"""Delimited text, through pandas: CSV, LabVIEW's LVM, and instruments' exports."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing._utils.decoding import decode
from sklearn_bearing._utils.numerals import to_number
from sklearn_bearing._utils.reading import parsing
from sklearn_bearing.io._axes import across_midnight
from sklearn_bearing.io._contents import Column, split_matrix
from sklearn_bearing.io._limits import MAX_CHANNELS, check_samples
from sklearn_bearing.io._names import names_time
from sklearn_bearing.io._text_header import column_names, header_length, header_rates
from sklearn_bearing.io._text_layout import MISSING, SPACES, Layout, find_layout, split

_HEAD_BYTES = 1 << 17
_CHUNK_CELLS = 1 << 20


def read_text(path: Path) -> list[Column]:
    """List the columns of numbers and times of a table, below any header lines."""
    with path.open("rb") as file:
        head, encoding = decode(file.read(_HEAD_BYTES))
    if head.count("\0") > len(head) / 100:
        raise ValueError(f"is not text, and {path.suffix!r} is not a known binary format.")
    lines = re.split(r"\r\n|\r|\n", head)
    if path.stat().st_size > _HEAD_BYTES and len(lines) > 1:
        lines.pop()
    try:
        layout = find_layout(lines)
        above = lines[: layout.start]
        rates = header_rates(above, layout)
        if len(layout.kinds) > MAX_CHANNELS:
            return split_matrix("", _read_rows(path, encoding, layout), rates)
        check_samples(
            path.stat().st_size
            * (len(lines) - layout.start)
            * len(layout.kinds)
            // min(path.stat().st_size, _HEAD_BYTES)
        )
        columns = _read_columns(path, encoding, layout, column_names(above, layout))
    except (csv.Error, pd.errors.ParserError) as error:
        raise ValueError(f"is not one regular table ({str(error).strip()}).") from error
    _check_end(path, encoding, layout)
    if (promised := header_length(above, layout)) > (found := len(columns[0].values)):
        raise ValueError(f"is cut off: it has {found} of the {promised} samples in its header.")
    for column in columns:
        column.rates = rates
    return columns


def _read_rows(path: Path, encoding: str, layout: Layout) -> Array:
    """Read a file that has one long line per channel."""
    check_samples(path.stat().st_size // 2)
    with path.open(encoding=encoding, errors="replace") as file:
        lines = (
            line.lstrip("\ufeff").replace(layout.decimal, ".").rstrip(",; \t\n") for line in file
        )
        delimiter = None if layout.delimiter == SPACES else layout.delimiter
        with parsing("a regular text"):
            return np.loadtxt(lines, delimiter=delimiter, skiprows=layout.start)


def _chunks(path: Path, encoding: str, layout: Layout) -> Iterator[pd.DataFrame]:
    with path.open(encoding=encoding, errors="replace") as file:
        for _ in range(layout.start):
            file.readline()
        yield from pd.read_csv(
            file,
            sep=layout.delimiter,
            decimal=layout.decimal,
            header=None,
            names=range(len(layout.kinds)),
            index_col=False,
            skipinitialspace=True,
            keep_default_na=False,
            na_values=[""],
            low_memory=False,
            chunksize=_CHUNK_CELLS // len(layout.kinds),
        )


def _read_columns(path: Path, encoding: str, layout: Layout, names: list[str]) -> list[Column]:
    kinds = {at: kind for at, kind in enumerate(layout.kinds) if kind != "text"}
    parts: dict[int, list[Array]] = {at: [] for at in kinds}
    non_numbers: dict[int, str] = {}
    filled = []
    for chunk in _chunks(path, encoding, layout):
        filled.append(_holds_samples(chunk))
        for at, kind in kinds.items():
            cells = chunk[at]
            values = _time_of_day(cells) if kind == "time" else _numbers(cells, layout.decimal)
            parts[at].append(values)
            if len(unread := cells[np.isnan(values) & cells.notna() & filled[-1]]):
                non_numbers.setdefault(at, str(unread.iloc[0])[:40])
    keep = np.concatenate(filled)
    # Rows without samples may be lost samples, unless they end the file or a clock can tell.
    if not _has_clock(layout, names):
        keep = np.logical_or.accumulate(keep[::-1])[::-1]
    columns = []
    for at, kind in kinds.items():
        values = np.concatenate(parts.pop(at))[keep]
        values = across_midnight(values) if kind == "time" else values
        columns.append(Column(names[at], values, (), kind == "time", non_numbers.get(at, "")))
    return columns


def _holds_samples(chunk: pd.DataFrame) -> Array:
    """Mark the rows that are neither bare separators nor a remark, such as "End of file"."""
    holds = chunk.notna().any(axis=1).to_numpy(copy=True)
    if chunk[0].dtype.kind not in "iuf":
        lone = np.flatnonzero(holds & chunk.iloc[:, 1:].isna().all(axis=1))
        cells = map(str, chunk[0].iloc[lone])
        holds[lone] = [bool(re.search(r"\d", cell) or MISSING.fullmatch(cell)) for cell in cells]
    return holds


def _has_clock(layout: Layout, names: list[str]) -> bool:
    return "time" in layout.kinds or any(map(names_time, names))


def _numbers(cells: pd.Series, decimal: str) -> Array:
    if cells.dtype.kind in "iuf":
        return cells.to_numpy(np.float64)
    return np.array([to_number(str(cell), decimal) for cell in cells])


def _time_of_day(cells: pd.Series) -> Array:
    """Read seconds since midnight. The date, whose order is often ambiguous, is not needed."""
    parts = cells.astype(str).str.extract(r"(\d\d?):(\d\d):(\d\d)(?:[.,](\d+))?")
    parts[3] = "0." + parts[3].fillna("0").astype(str)
    return parts.to_numpy(np.float64, na_value=np.nan) @ [3600.0, 60.0, 1.0, 1.0]


def _check_end(path: Path, encoding: str, layout: Layout) -> None:
    """Refuse a file that stops inside a number, where all the others have equal digits."""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 8192) & ~1)
        last = re.split(r"[\r\n]", file.read().decode(encoding, errors="replace"))[-1]
    cells = split(last, layout.delimiter)
    if not cells or not cells[-1] or len(layout.rows) < 20:
        return
    fraction = re.compile(rf"[^{layout.decimal}]*(.*)")
    at = len(cells) - 1
    widths = {len(fraction.sub(r"\1", row[at])) for row in layout.rows[:-1] if at < len(row)}
    if len(widths) == 1 and len(fraction.sub(r"\1", cells[-1])) < widths.pop():
        raise ValueError(f"is cut off inside its last number, {cells[-1]!r}.")
