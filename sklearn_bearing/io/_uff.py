"""Universal File Format data set 58, text or binary, through pyuff."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from sklearn_bearing._utils.extras import import_extra
from sklearn_bearing._utils.reading import parsing
from sklearn_bearing.io._contents import SPECTRUM, Column
from sklearn_bearing.io._names import names_frequency, time_unit
from sklearn_bearing.io._rates import rate_from_step
from sklearn_bearing.io._times import read_time

_GENERAL, _TIME_RESPONSE = 0, 1
_FREQUENCY_AXIS = 18


def read_uff(path: Path) -> list[Column]:
    """List the time responses, each named by its first line of description."""
    pyuff = import_extra("pyuff", extra="formats")
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 256))
        # pyuff skips a last data set that lacks its closing line.
        if not file.read().rstrip(b"\0\x1a \t\r\n").endswith(b"    -1"):
            raise ValueError("is cut off, or not a UFF file: it does not end in the line '-1'.")
    with parsing("a UFF"):
        uff = pyuff.UFF(str(path))
        functions = [uff.read_sets(n) for n, kind in enumerate(uff.get_set_types()) if kind == 58]
    waveforms = [function for function in functions if _is_waveform(function)]
    if functions and not waveforms:
        raise ValueError(SPECTRUM)
    return [column for pair in enumerate(waveforms) for column in _columns(*pair)]


def _is_waveform(function: dict[str, Any]) -> bool:
    return (
        function["func_type"] in (_GENERAL, _TIME_RESPONSE)
        and function["abscissa_spec_data_type"] != _FREQUENCY_AXIS
        and not names_frequency(function["abscissa_axis_units_lab"])
        and function["data"].dtype.kind != "c"
    )


def _columns(number: int, function: dict[str, Any]) -> list[Column]:
    """Return a function's samples, and their times if these are listed."""
    name = "" if function["id1"] == "NONE" else function["id1"]
    if len(function["data"]) < function["num_pts"]:
        raise ValueError(
            f"is cut off: it has {len(function['data'])} of {function['num_pts']} samples."
        )
    values, unit = function["data"][: function["num_pts"]], function["ordinate_axis_units_lab"]
    column = Column(name, values, unit=unit, time=_time(function["id3"]), group=str(number))
    seconds = time_unit(function["abscissa_axis_units_lab"]) or 1.0
    if function["abscissa_spacing"]:
        column.rates = (rate_from_step(function["abscissa_inc"] * seconds, "the abscissa"),)
        return [column]
    times = function["x"][: len(values)] * seconds
    return [column, Column("abscissa", times, unit="s", group=column.group, is_axis=True)]


def _time(line: str) -> datetime | None:
    with suppress(ValueError):
        return datetime.strptime(line, "%d-%b-%y %H:%M:%S")
    return read_time(line)
