"""What each format's reader hands over: named columns, and what the file says of their rate."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing.io._limits import MAX_CHANNELS
from sklearn_bearing.io._rates import Rate, stated_rate

SPECTRUM = "holds a spectrum, not a waveform. Export the time signal."


class Samples(Protocol):
    """A 1-D array, or a stand-in that is read only if its channel is chosen."""

    def __len__(self) -> int: ...

    def __array__(self) -> Array: ...


@dataclass(eq=False)
class Column:
    """One series in a file. Its name is empty where the file gives none."""

    name: str
    values: Samples
    rates: tuple[Rate, ...] = ()
    is_clock: bool = False
    first_non_number: str = ""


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
    """Make columns of named arrays. A rate inside a struct is that of the arrays beside it."""
    arrays = {name: np.asarray(value) for name, value in variables.items()}
    rates: dict[str, tuple[Rate, ...]] = {}
    for name, array in arrays.items():
        parent, _, key = name.rpartition(".")
        if array.size == 1 and (rate := stated_rate(key, array.item())):
            rates[parent] = (*rates.get(parent, ()), rate)
    everywhere = sum(rates.values(), ())
    return [
        column
        for name, array in arrays.items()
        if array.size > 1 and array.dtype.kind in "iufc"
        for column in split_matrix(name, array, rates.get(name.rpartition(".")[0], everywhere))
    ]
