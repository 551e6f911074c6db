"""Work out from the first lines of a text file where its table starts and how it is written."""

import csv
import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise, zip_longest
from numbers import Integral
from typing import Literal

from sklearn_bearing._utils.numerals import decimal_mark, is_ambiguous, is_number, to_number

Kind = Literal["number", "time", "text", "empty"]
SPACES = r"\s+"

_SAMPLE_LINES = 200
_TIME_STAMP = re.compile(
    r"([\w ,./-]{5,20}\d[ T_])?\d\d?:\d\d:\d\d([.,:]\d+)? ?([AP]M|Z|UTC|[-+][\d:]+)?"
)
MISSING = re.compile(r"|[-+]?(nan|inf|infinity)|n/?a|null|#[a-z/0]+[!?]?|-+", re.IGNORECASE)
_FRACTION = re.compile(r"\d[.,]\d")
_COMMA_NUMBER = re.compile(r"[-+]?\d+(,\d+)?([eE][-+]?\d+)?")
_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": SPACES, " ": SPACES, SPACES: SPACES}
OVERRULE_LAYOUT = (
    "If its layout is misread, give sep, decimal or skip_rows (--sep, --decimal, --skip-rows)."
)
_NO_TABLE = f"holds no table of numbers. {OVERRULE_LAYOUT}"


@dataclass
class TableOptions:
    """What the user says of a table's layout, which is then not worked out."""

    sep: str | None = None
    decimal: str | None = None
    skip_rows: int = 0

    def __post_init__(self) -> None:
        if self.sep is not None:
            self.sep = _SEPARATORS.get(self.sep.lower(), self.sep)
            if self.sep != SPACES and not re.fullmatch(r'[^\w"\r\n\0.+-]', self.sep, re.ASCII):
                raise ValueError(f"sep must be a mark, 'tab' or 'space', not {self.sep!r}.")
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"decimal must be '.' or ',', not {self.decimal!r}.")
        if not isinstance(self.skip_rows, Integral) or self.skip_rows < 0:
            raise ValueError(f"skip_rows must be a count of lines, not {self.skip_rows!r}.")


@dataclass
class Layout:
    """How a table is written. `start` counts the lines above it, and `rows` are its first."""

    delimiter: str
    decimal: str
    kinds: list[Kind]
    start: int = 0
    rows: list[list[str]] = field(default_factory=list)


def irregular(detail: str) -> ValueError:
    """Return the error for rows that do not form one table."""
    return ValueError(f"is not one regular table ({detail}). {OVERRULE_LAYOUT}")


def split(line: str, delimiter: str) -> list[str]:
    """Split a line into trimmed cells."""
    if delimiter == SPACES:
        return [cell.strip('"') for cell in line.split()]
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def find_layout(lines: list[str], options: TableOptions) -> Layout:
    """Learn the pattern of a row from the last lines, then find the first line that has it."""
    numbered = [line for line in lines if re.search(r"\d", line)]
    sample = numbered[max(len(numbered) // 2, len(numbered) - _SAMPLE_LINES) :]
    if not sample:
        raise ValueError(_NO_TABLE)
    delimiter = options.sep or _delimiter(sample, options.decimal)
    sample_rows = [split(line, delimiter) for line in sample]
    kinds = [_kind(cells) for cells in zip_longest(*sample_rows, fillvalue="")]
    width = Counter(map(_filled_width, sample_rows)).most_common(1)[0][0]
    start = next(
        (at for at, line in enumerate(lines) if _is_data(split(line, delimiter), kinds, width)),
        None,
    )
    if start is None or "number" not in kinds:
        raise ValueError(_NO_TABLE)
    rows = [split(line, delimiter) for line in lines[start : start + _SAMPLE_LINES]]
    if _numbers_its_columns(rows):
        start, rows = start + 1, rows[1:]
    usual = Counter(map(len, sample_rows)).most_common(1)[0][0]
    if longer := [row for row in rows + sample_rows if any(map(is_number, row[usual:]))]:
        raise irregular(f"most rows have {usual} cells, but one is {longer[0][:9]}")
    kinds += ["text"] * (max(map(len, rows)) - len(kinds))
    return Layout(delimiter, options.decimal or _decimal(sample_rows + rows), kinds, start, rows)


def _delimiter(sample: list[str], decimal: str | None) -> str:
    for delimiter in "\t;|,":
        if sum(delimiter in line for line in sample) > len(sample) / 2:
            break
    else:
        return SPACES
    tokens = [token for line in sample for token in line.split()]
    if delimiter == "," and all(map(_COMMA_NUMBER.fullmatch, tokens)):
        if decimal:
            return SPACES if decimal == "," else ","
        # Whole numbers in columns have no leading zeros or exponents, but decimals soon do.
        shows_decimals = any(re.search(r",0\d|-0,|[eE]", token) for token in tokens)
        return SPACES if shows_decimals or len(tokens) > len(sample) else ","
    return delimiter


def _kind(cells: tuple[str, ...]) -> Kind:
    if not any(cells):
        return "empty"
    present = [cell for cell in cells if not MISSING.fullmatch(cell)]
    if sum(bool(_TIME_STAMP.fullmatch(cell)) for cell in present) > len(present) / 2:
        return "time"
    # A number in an odd form, such as "0.2 g", must be reported, not skipped as a remark.
    odd = re.compile(r"\(?[-+\N{MINUS SIGN}]?\d+[.,]\d+[^.\d]*")
    numeric = sum(is_number(cell) or bool(odd.fullmatch(cell)) for cell in present)
    return "number" if numeric >= len(present) / 2 else "text"


def _filled_width(cells: list[str]) -> int:
    return max((at + 1 for at, cell in enumerate(cells) if cell), default=0)


def _is_data(cells: list[str], kinds: list[Kind], width: int) -> bool:
    """Whether a line is a row of the table, even a flawed one, which must not pass for a header."""
    values = [cell for cell, kind in zip(cells, kinds, strict=False) if kind in ("number", "time")]
    if (
        len(cells) == width == 1
        and re.search("[a-z]", cells[0].lower())
        and MISSING.fullmatch(cells[0])
    ):
        return True
    patterns = (MISSING.fullmatch, _TIME_STAMP.fullmatch, _FRACTION.search, is_number)
    return (
        len(cells) >= width
        and any(map(is_number, values))
        and all(any(fits(cell) for fits in patterns) for cell in values)
    )


def _numbers_its_columns(rows: list[list[str]]) -> bool:
    """Whether the first row is pandas' default header, ``0,1,2``, above fractions."""
    names = [cell for cell in rows[0] if cell]
    below = [row for row in rows[1:9] if len(row) == len(rows[0])]
    if not below or names != [str(number) for number in range(len(names))]:
        return False
    if len(rows[0]) == 1:
        # Only Python writes this many digits, and it would have written a sample as "0.0".
        return any(re.search(r"[1-9]\d{15}", row[0].replace(".", "")) for row in below)
    firsts = [to_number(row[0].replace(",", "."), ".") for row in [rows[0], *below]]
    starts_a_clock = all(earlier < later for earlier, later in pairwise(firsts))
    return not starts_a_clock and all(map(_FRACTION.search, below[0][-len(names) :]))


def _decimal(rows: list[list[str]]) -> str:
    cells = [cell for row in rows for cell in row]
    if mark := decimal_mark(cells):
        return mark
    with_comma = [cell for cell in cells if "," in cell and is_ambiguous(cell)]
    for column in zip_longest(*rows, fillvalue=""):
        grouped = set(column).intersection(with_comma)
        if grouped and any(re.fullmatch(r"[-+]?\d{3}", cell) for cell in column):
            raise ValueError(
                f"the comma in {min(grouped)!r} could mark decimals or thousands. "
                "Say which with decimal (--decimal)."
            )
    return "," if with_comma else "."
