"""Numbers as people and spreadsheets write them."""

import re
import unicodedata
from collections.abc import Iterable

_SPELLING = str.maketrans({"\N{MINUS SIGN}": "-", " ": "", "'": "", "\u2019": ""})
# A date such as 12.03.2024 is none.
_NUMBER = re.compile(r"(?!\d+\.\d\d?\.)[-+]?(\d[\d.,]*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?P<mark>[.,])\d{3}((?P=mark)\d{3})*")
_GROUPED_DECIMAL = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}


def respell(cell: str) -> str:
    """Drop spaces between thousands, and use ASCII digits and minus signs."""
    text = unicodedata.normalize("NFKC", cell).strip()
    is_spaced = re.search(r" (?!\d{3}(\D|$))", text)
    return text if is_spaced else text.translate(_SPELLING)


def is_number(cell: str) -> bool:
    """Whether a cell is a number with either decimal mark."""
    return bool(_NUMBER.fullmatch(cell) or _NUMBER.fullmatch(respell(cell)))


def is_ambiguous(cell: str) -> bool:
    """Whether the mark in a number such as ``1,772`` could part either decimals or thousands."""
    return bool(_GROUPED.fullmatch(respell(cell)))


def decimal_mark(cells: Iterable[str]) -> str | None:
    """Return the decimal mark of most numbers that show it, or None if none does."""
    numbers = [respell(cell) for cell in cells if is_number(cell) and not is_ambiguous(cell)]
    marks = [found[-1] for number in numbers if (found := re.findall("[.,]", number))]
    return max(".,", key=marks.count) if marks else None


def to_number(cell: str, decimal: str) -> float:
    """Return a cell's value, or NaN if it is not a number with this decimal mark."""
    text = respell(cell)
    thousands = "," if decimal == "." else "."
    if _GROUPED_DECIMAL[decimal].fullmatch(text):
        text = text.replace(thousands, "")
    if thousands in text or text.count(decimal) > 1 or not _NUMBER.fullmatch(text):
        return float("nan")
    return float(text.replace(decimal, "."))
