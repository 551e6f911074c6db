"""The cells of a manifest, from CSV or xlsx, by line and column name."""

import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Iterable
from pathlib import Path

from sklearn_bearing._utils.decoding import decode
from sklearn_bearing._utils.extras import import_extra
from sklearn_bearing._utils.reading import parsing

MAX_BYTES = 32 << 20
_MAX_UNPACKED_BYTES = 8 * MAX_BYTES
_MAX_COLUMNS = 256
_MAX_TITLE_LINES = 100
_ALIASES = {
    "filename": "file",
    "file_name": "file",
    "fs_hz": "fs",
    "speed_rpm": "rpm",
    "unit": "units",
}
_KNOWN = {"file", "label", "fs", "channel", "load", "rpm", "bearing_id", "pulses_per_turn"} | {
    "machine_class",
    "skip_rows",
}

Table = dict[int, dict[str, str]]


def read_table(path: Path) -> tuple[Table, str | None]:
    """Return each row's filled cells by line number, and the decimal mark if the format tells."""
    readings = _sheets(path) if path.suffix.lower() in (".xlsx", ".xlsm") else _splittings(path)
    for rows, decimal in readings:
        for at, cells in enumerate(rows[:_MAX_TITLE_LINES]):
            if "file" in (names := [_column_name(cell) for cell in cells]):
                return _by_name(names, rows[at + 1 :], first_line=at + 2), decimal
    raise ValueError("has no column named 'file'. A manifest lists a recording's file in each row.")


def _splittings(path: Path) -> Iterable[tuple[list[list[str]], str | None]]:
    text, _ = decode(path.read_bytes())
    for delimiter in ",;\t|":
        lines = io.StringIO(text, newline=None)
        with parsing("a CSV"):
            rows = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
        # Where the comma marks decimals, spreadsheets part cells with something else.
        yield rows, "." if delimiter == "," else None


def _sheets(path: Path) -> list[tuple[list[list[str]], str | None]]:
    openpyxl = import_extra("openpyxl", extra="formats")
    with parsing("an xlsx"), zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
    if unpacked > _MAX_UNPACKED_BYTES:
        raise ValueError(f"unpacks to {unpacked:,} bytes; the limit is {_MAX_UNPACKED_BYTES:,}.")
    with parsing("an xlsx"), path.open("rb") as file:
        sheets: list[tuple[list[list[str]], str | None]] = []
        for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
            # Writers often state a wrong extent, which would hide rows or pad them by thousands.
            sheet.reset_dimensions()
            rows = [
                ["" if cell is None else str(cell) for cell in row[:_MAX_COLUMNS]]
                for row in sheet.values
            ]
            sheets.append((rows, "."))
        return sheets


def _tidy(cell: str) -> str:
    return unicodedata.normalize("NFC", cell.replace("\0", "")).strip()


def _column_name(cell: str) -> str:
    name = _tidy(cell).lower()
    plain = re.sub(r"\W+", "_", name).strip("_")
    return _ALIASES.get(plain, plain if plain in _KNOWN else name)


def _by_name(names: list[str], rows: list[list[str]], first_line: int) -> Table:
    if len(names) > _MAX_COLUMNS:
        raise ValueError(f"has {len(names)} columns, and the limit is {_MAX_COLUMNS}.")
    if twice := [name for name in names if name and names.count(name) > 1]:
        raise ValueError(f"has two columns named {twice[0]!r}.")
    table = {}
    for line, row in enumerate(rows, first_line):
        cells = [_tidy(cell) for cell in row]
        if any(cells[len(names) :]):
            raise ValueError(f"line {line} has more cells than the header. Is a comma unquoted?")
        if filled := {
            name: cell for name, cell in zip(names, cells, strict=False) if name and cell
        }:
            table[line] = filled
    return table
