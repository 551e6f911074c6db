"""Choose channels by name or number, and check their samples."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral

import numpy as np

from sklearn_bearing._utils.arrays import Array, all_finite, as_float
from sklearn_bearing.io._contents import Column
from sklearn_bearing.io._names import fold, without_unit

Channel = str | int
# Beside a waveform, a series this much shorter is a setting or a slow trend.
_MINOR_LENGTH = 0.1


def name_channels(columns: list[Column]) -> list[Column]:
    """Give each channel a name of its own: its position, if the file has none."""
    counts = Counter(column.name for column in columns)
    return [
        column
        if column.name and counts[column.name] == 1
        else replace(column, name=f"{column.name}_{position}" if column.name else str(position))
        for position, column in enumerate(columns)
    ]


def choose(columns: list[Column], wanted: Channel | Sequence[Channel] | None) -> list[Column]:
    """Return the wanted channels in the order asked, or all the waveforms."""
    if not columns:
        raise ValueError("holds no samples. It may be cut off.")
    if wanted is None:
        longest = max(len(column.values) for column in columns)
        return [column for column in columns if len(column.values) >= _MINOR_LENGTH * longest]
    if isinstance(wanted, str) and not _matches(columns, wanted):
        wanted = wanted.split(",")
    chosen = []
    for channel in np.atleast_1d(np.array(wanted, dtype=object)):
        matches = _matches(columns, channel)
        if len(matches) != 1:
            raise ValueError(
                f"has {'more than one' if matches else 'no'} channel {channel!r}. "
                f"Its channels, numbered from 0, are {_listed(columns)}."
            )
        chosen += matches
    if not chosen:
        raise ValueError("the list of channels to read is empty.")
    return chosen


def _matches(columns: list[Column], channel: Channel) -> list[Column]:
    """Match a name exactly, then as a number, then loosely: "DE" finds "X105_DE_time"."""
    name = str(channel)
    exact = [column for column in columns if column.name == name]
    if exact and not isinstance(channel, Integral):
        return exact
    if re.fullmatch(r"\d{1,9}", name.strip()):
        return columns[int(name) : int(name) + 1]
    for spellings in (
        lambda text: [fold(text)],
        lambda text: [without_unit(text), re.split("[./]", fold(text))[-1]],
        lambda text: re.split(r"[\W_]+", fold(text)),
    ):
        if found := [column for column in columns if fold(name) in spellings(column.name)]:
            return found
    return []


def _listed(columns: list[Column]) -> str:
    names = [repr(column.name) for column in columns]
    return ", ".join(names[:20] + ["..."] * (len(names) > 20))


def stack(columns: list[Column]) -> Array:
    """Return finite samples as channels by times."""
    if len({len(column.values) for column in columns}) > 1:
        lengths = ", ".join(f"{column.name!r} has {len(column.values)}" for column in columns[:20])
        raise ValueError(f"its channels differ in length ({lengths}). Choose one with channel.")
    if len(columns[0].values) < 2:
        raise ValueError("holds fewer than two samples.")
    rows = [_finite(column) for column in columns]
    return rows[0][np.newaxis] if len(rows) == 1 else np.stack(rows)


def _finite(column: Column) -> Array:
    values = as_float(np.asarray(column.values))
    if all_finite(values):
        return values
    bad = np.flatnonzero(~np.isfinite(values))
    text = f" ({column.first_non_number!r} is not a number)" if column.first_non_number else ""
    hint = " The file may be cut off." if bad[0] + len(bad) == len(values) else ""
    raise ValueError(
        f"channel {column.name!r} has {len(bad)} missing or infinite samples, "
        f"the first at sample {bad[0] + 1}{text}.{hint}"
    )
