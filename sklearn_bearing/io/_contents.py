"""What each format's reader hands over: named columns, and what the file says of them."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, NamedTuple, Protocol

import numpy as np

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing.io._limits import MAX_CHANNELS
from sklearn_bearing.io._names import words
from sklearn_bearing.io._rates import Rate, stated_rate
from sklearn_bearing.io._times import as_datetime

SPECTRUM = "holds a spectrum, not a waveform. Export the time signal."


class Samples(Protocol):
    """A 1-D array, or a stand-in that is read only if its channel is chosen."""

    def __len__(self) -> int: ...

    def __array__(self) -> Array: ...


class Stretch(NamedTuple):
    """Unbroken samples from `start` on, and what parts them from those before."""

    start: int
    cause: str = ""
    rates: tuple[Rate, ...] = ()
    time: datetime | None = None


@dataclass(eq=False)
class Column:
    """One series in a file. Its name and unit are empty where the file gives none.

    An axis counts time or samples for the columns of its length, first of all in its `group`.
    """

    name: str
    values: Samples
    rates: tuple[Rate, ...] = ()
    unit: str = ""
    time: datetime | None = None
    group: str = ""
    is_axis: bool = False
    axes: tuple["Column", ...] = ()
    stretches: tuple[Stretch, ...] = ()
    first_non_number: str = ""


def clock_column(name: str, times: Array) -> Column:
    """Make an axis in seconds of NumPy's dates or durations."""
    seconds = (times - times[0]) / np.timedelta64(1, "s")
    return Column(name, seconds, unit="s", time=as_datetime(times[0]), is_axis=True)


def split_matrix(name: str, matrix: Any, rates: tuple[Rate, ...] = ()) -> list[Column]:
    """Split a vector or a matrix into columns. Time runs along the longer axis."""
    matrix = np.squeeze(matrix)
    if matrix.dtype.kind == "c":
        raise ValueError(SPECTRUM)
    if matrix.ndim <= 1:
        return [Column(name, np.atleast_1d(matrix), rates)]
    if matrix.ndim > 2 or min(matrix.shape) > MAX_CHANNELS:
        raise ValueError(
            f"{name or 'the array'} has shape {matrix.shape}, but a recording is a vector or a "
            f"matrix of at most {MAX_CHANNELS} channels."
        )
    rows = matrix.T if matrix.shape[0] >= matrix.shape[1] else matrix
    return [Column(name and f"{name}_{index}", row, rates) for index, row in enumerate(rows)]


def split_variables(variables: dict[str, Any]) -> list[Column]:
    """Make columns of named arrays. A rate or unit in a struct is that of the arrays beside it."""
    arrays = {name: np.asarray(value) for name, value in variables.items()}
    rates: dict[str, tuple[Rate, ...]] = {}
    units: dict[str, str] = {}
    times = []
    for name, array in arrays.items():
        group, _, key = name.rpartition(".")
        if array.size != 1:
            continue
        if array.dtype.kind == "M":
            times.append(as_datetime(array.flat[0]))
        elif words(key) in (["unit"], ["units"]):
            units[group] = str(array.item())
        elif rate := stated_rate(key, array.item()):
            rates[group] = (*rates.get(group, ()), rate)
    everywhere = sum(rates.values(), ())
    # Of several dates, none can be told to be the start.
    time = times[0] if len(times) == 1 else None
    columns = []
    for name, array in arrays.items():
        group = name.rpartition(".")[0]
        if array.size > 1 and array.dtype.kind in "mM":
            columns.append(replace(clock_column(name, array.ravel()), group=group))
        elif array.size > 1 and array.dtype.kind in "iufc":
            columns += [
                replace(column, unit=units.get(group, ""), time=time, group=group)
                for column in split_matrix(name, array, rates.get(group, everywhere))
            ]
    return columns
