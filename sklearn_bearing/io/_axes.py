"""Tell a table's time and index columns from its channels."""

import re
from dataclasses import replace

import numpy as np

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing.io._contents import SPECTRUM, Column
from sklearn_bearing.io._names import may_name_axis, names_condition, names_frequency, names_time
from sklearn_bearing.io._rates import stated_rate

_MIN_ROWS = 8
_CLOCK_PARTS = ((24, 3600.0), (60, 60.0), (61, 1.0), (1_000_001, 1e-6))
_DAY = 86_400.0


def separate_axes(columns: list[Column]) -> list[Column]:
    """Return the channels alone, each with its axes and any rate that a constant column gives."""
    columns = _join_clock_parts([column for column in columns if not _is_empty(column)])
    rising = [_rises(np.asarray(column.values)) for column in columns]
    channels, axes, rates = [], [], []
    for position, (column, rises) in enumerate(zip(columns, rising, strict=True)):
        values = np.asarray(column.values)
        stands_out = rises and not all(rising)
        if stands_out and names_frequency(column.name) and _always_rises(values):
            raise ValueError(SPECTRUM)
        could_be_axis = position == 0 or may_name_axis(column.name)
        by_shape = stands_out and could_be_axis and not names_condition(column.name)
        by_name = names_time(column.name) and _mostly_rises(values)
        is_constant = values.min() == values.max()
        if column.is_axis or by_name or by_shape:
            axes.append(column)
        elif is_constant and (rate := stated_rate(column.name, values[0])):
            rates.append(rate)
        elif not (is_constant and names_condition(column.name)):
            channels.append(column)
    return [
        replace(channel, rates=(*channel.rates, *rates), axes=_axes_of(channel, axes))
        for channel in channels
    ]


def _axes_of(channel: Column, axes: list[Column]) -> tuple[Column, ...]:
    fitting = [axis for axis in axes if len(axis.values) == len(channel.values)]
    return tuple([axis for axis in fitting if axis.group == channel.group] or fitting)


def _is_empty(column: Column) -> bool:
    """Whether a column holds no number, not even one in a form that could not be read."""
    return bool(np.isnan(column.values).all()) and not re.search(
        r"[1-9]|0[.,]", column.first_non_number
    )


def _rises(values: Array) -> bool:
    """Whether a column never falls, but for a flaw here and there, as no vibration does."""
    if len(values) < _MIN_ROWS:
        return False
    falls = np.count_nonzero(values[1:] < values[:-1])
    climbs = np.count_nonzero(values[1:] > values[:-1])
    return bool(climbs >= 3 and falls <= climbs // 200)


def _mostly_rises(values: Array) -> bool:
    """Whether a column climbs far more often than it falls, as even a damaged clock does."""
    return bool(
        np.count_nonzero(values[1:] < values[:-1]) <= np.count_nonzero(values[1:] > values[:-1]) / 4
    )


def _always_rises(values: Array) -> bool:
    return bool(np.count_nonzero(values[1:] > values[:-1]) == len(values) - 1)


def _join_clock_parts(columns: list[Column]) -> list[Column]:
    """Join leading columns of hour, minute, second and microsecond into one clock."""
    parts = [np.asarray(column.values) for column in columns[:4]]
    if len(columns) <= 4 or len({len(part) for part in parts}) > 1:
        return columns
    seconds = np.zeros(len(parts[0]))
    for part, (limit, scale) in zip(parts, _CLOCK_PARTS, strict=True):
        if not ((part >= 0) & (part < limit) & (part == np.floor(part))).all():
            return columns
        seconds += part * scale
    if not _rises(seconds := across_midnight(seconds)):
        return columns
    return [Column("time (s)", seconds, is_axis=True), *columns[4:]]


def across_midnight(seconds: Array) -> Array:
    """Let times of day keep rising past midnight."""
    return seconds + _DAY * np.cumsum(np.diff(seconds, prepend=seconds[:1]) < -_DAY / 2)
