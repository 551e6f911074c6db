"""Results as text, JSON and CSV."""

import csv
import io
import json
import math
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from sklearn_bearing._utils.files import atomic_write

MISTAKE = 2
FORMULA_STARTS = ("=", "+", "-", "@")


def one_line(text: object) -> str:
    """Replace line breaks and control characters, which a terminal would obey, by spaces."""
    return "".join(c if c.isprintable() else " " for c in str(text))


def complain(message: object, kind: str = "Error") -> None:
    """Print one line on standard error."""
    click.echo(f"{kind}: {one_line(message).strip()}", err=True)


def print_table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
    """Print aligned columns, or nothing if there are no rows."""
    lines = [[one_line(cell) for cell in row] for row in [header, *rows]]
    if len(lines) == 1:
        return
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        click.echo("  ".join(map(str.ljust, line, widths)).rstrip())


def print_paragraph(text: str) -> None:
    """Print a blank line, then wrapped text."""
    wrapped = textwrap.fill(one_line(text), 100, break_long_words=False, break_on_hyphens=False)
    click.echo(f"\n{wrapped}")


def print_notes(notes: Iterable[str]) -> None:
    """Print each note as a paragraph."""
    for note in notes:
        print_paragraph(f"Note: {note}")


def print_json(content: Any) -> None:
    """Print strict JSON, in which infinity and NaN are null."""
    click.echo(json.dumps(_plain(content), indent=2, allow_nan=False, default=str))


def write_csv(path: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    """Write a table whose text a spreadsheet shows, and never runs."""
    columns = list({column: None for row in rows for column in row})
    text = io.StringIO()
    cells = [[row.get(column) for column in columns] for row in rows]
    csv.writer(text).writerows(map(_inert, row) for row in [columns, *_plain(cells)])
    with atomic_write(path) as file:
        # Excel reads a file as UTF-8 only if it starts with the byte-order mark.
        file.write(text.getvalue().encode("utf-8-sig", errors="backslashreplace"))


def _inert(cell: Any) -> Any:
    if isinstance(cell, list):
        cell = "; ".join(map(str, cell))
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
