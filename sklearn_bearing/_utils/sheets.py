"""The cells of an Excel workbook, through openpyxl."""

import zipfile
from pathlib import Path

from sklearn_bearing._utils.extras import import_extra
from sklearn_bearing._utils.reading import parsing

SUFFIXES = (".xlsx", ".xlsm")
_MAX_UNPACKED_BYTES = 256 << 20
_KIND = "an xlsx"


def read_sheets(path: Path, max_columns: int) -> dict[str, list[list[str]]]:
    """Return each sheet's rows of cells as text, with a point for the decimal mark."""
    openpyxl = import_extra("openpyxl", extra="formats")
    with parsing(_KIND), zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
    if unpacked > _MAX_UNPACKED_BYTES:
        raise ValueError(f"unpacks to {unpacked:,} bytes; the limit is {_MAX_UNPACKED_BYTES:,}.")
    sheets = {}
    with parsing(_KIND), path.open("rb") as file:
        for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
            # Writers often state a wrong extent, which would hide rows or pad them by thousands.
            sheet.reset_dimensions()
            sheets[sheet.title] = [
                ["" if cell is None else str(cell) for cell in row[:max_columns]]
                for row in sheet.values
            ]
    return sheets
