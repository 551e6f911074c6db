"""Choose channels by name or number, and check their samples."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sklearn_bearing._utils.arrays import Array, all_finite, as_float
from sklearn_bearing.io._contents import Column
from sklearn_bearing.io._limits import MINOR_LENGTH
from sklearn_bearing.io._names import Channel, find_channel, fold
from sklearn_bearing.io._text_layout import OVERRULE_LAYOUT
from sklearn_bearing.io._units import UnitsLike, as_units, find_unit, split_unit


def name_channels(columns: list[Column]) -> list[Column]:
    """Give each channel a name of its own: its position, if the file has none."""
    counts = Counter(column.name for column in columns)
    return [
        column
        if column.name and counts[column.name] == 1
        else replace(column, name=f"{column.name}_{position}" if column.name else str(position))
        for position, column in enumerate(columns)
    ]


def with_units(columns: list[Column]) -> list[Column]:
    """Give each channel the known unit that its name or its header states, or none."""
    # Beside a channel "DE (H)", the V of "DE (V)" is for vertical.
    has_directions = any(column.name.endswith(("(H)", "[H]")) for column in columns)
    named = [split_unit(column.name)[1] for column in columns]
    named = [None if unit == "V" and has_directions else unit for unit in named]
    return [
        replace(column, unit=unit or find_unit(column.unit) or "")
        for column, unit in zip(columns, named, strict=True)
    ]


def units_of(columns: list[Column], given: UnitsLike) -> list[str | None]:
    """Return each channel's own unit, or else the given one."""
    defaults = as_units(given, len(columns)) or [None] * len(columns)
    return [column.unit or default for column, default in zip(columns, defaults, strict=True)]


def choose(columns: list[Column], wanted: Channel | Sequence[Channel] | None) -> list[Column]:
    """Return the wanted channels in the order asked, or all the waveforms."""
    if not columns:
        raise ValueError("holds no samples. It may be cut off, or only list other files.")
    if wanted is None:
        longest = max(len(column.values) for column in columns)
        return [column for column in columns if len(column.values) >= MINOR_LENGTH * longest]
    names = [column.name for column in columns]
    if isinstance(wanted, str) and fold(wanted) not in map(fold, names):
        wanted = re.split(r",(?![^(\[]*[)\]])", wanted)
    listed = np.atleast_1d(np.array(wanted, dtype=object))
    if not len(listed):
        raise ValueError("the list of channels to read is empty.")
    return [columns[find_channel(names, channel, loosely=True)] for channel in listed]


def check_lengths(columns: list[Column]) -> None:
    """Refuse channels that cannot be the rows of one array."""
    if len({len(column.values) for column in columns}) > 1:
        lengths = ", ".join(f"{column.name!r} has {len(column.values)}" for column in columns[:20])
        raise ValueError(
            f"its channels differ in length ({lengths}). Choose one with channel (--channel)."
        )


def stack(columns: list[Column], samples: slice) -> Array:
    """Return finite samples as channels by times."""
    if samples.stop - samples.start < 2:
        raise ValueError("holds fewer than two samples.")
    rows = [_finite(column, samples) for column in columns]
    return rows[0][np.newaxis] if len(rows) == 1 else np.stack(rows)


def _finite(column: Column, samples: slice) -> Array:
    values = as_float(np.asarray(column.values)[samples])
    if all_finite(values):
        return values
    bad = np.flatnonzero(~np.isfinite(values))
    text = f" ({column.first_non_number!r} is not a number)" if column.first_non_number else ""
    if bad[0] > 0 and bad[0] + len(bad) == len(values):
        hint = "The file may be cut off."
    else:
        hint = OVERRULE_LAYOUT if text else "Mend it, or choose another with channel (--channel)."
    raise ValueError(
        f"channel {column.name!r} has {len(bad)} missing or infinite samples, "
        f"the first at sample {samples.start + bad[0] + 1}{text}. {hint}"
    )
