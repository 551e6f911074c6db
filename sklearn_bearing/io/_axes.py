"""Tell a table's time and index columns from its channels, and read the rate from them."""

import re
from dataclasses import replace

import numpy as np

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing.io._clock import clock_step
from sklearn_bearing.io._contents import SPECTRUM, Column
from sklearn_bearing.io._names import (
    may_name_axis,
    names_condition,
    names_frequency,
    names_time,
    time_unit,
)
from sklearn_bearing.io._rates import Rate, rate_from_step, stated_rate

# Times of no stated unit are seconds only if they then give a rate fit for vibration.
_LOWEST_PLAIN_RATE = 100.0
_MIN_ROWS = 8
_CLOCK_PARTS = ((24, 3600.0), (60, 60.0), (61, 1.0), (1_000_001, 1e-6))
_DAY = 86_400.0


def separate_axes(columns: list[Column], fs: float | None) -> list[Column]:
    """Return the channels alone, each with the rates that the other columns give it."""
    columns = _join_clock_parts([column for column in columns if not _is_empty(column)])
    rising = [_rises(np.asarray(column.values)) for column in columns]
    channels, axes, rates = [], [], []
    for position, (column, rises) in enumerate(zip(columns, rising, strict=True)):
        values = np.asarray(column.values)
        if rises and not all(rising) and names_frequency(column.name) and _always_rises(values):
            raise ValueError(SPECTRUM)
        by_shape = rises and not all(rising) and (position == 0 or may_name_axis(column.name))
        by_name = names_time(column.name) and (rises or _mostly_rises(values))
        is_constant = values.min() == values.max()
        if column.is_clock or by_name or by_shape:
            axes.append(column)
        elif is_constant and (rate := stated_rate(column.name, values[0])):
            rates.append(rate)
        elif not (is_constant and names_condition(column.name)):
            channels.append(column)
    for axis in axes:
        timed = [channel for channel in channels if len(channel.values) == len(axis.values)]
        known = [rate.fs for channel in timed for rate in channel.rates] + [r.fs for r in rates]
        if timed and (rate := _axis_rate(axis, fs or next(iter(known), None))):
            for channel in timed:
                channel.rates += (rate,)
    return [replace(channel, rates=(*channel.rates, *rates)) for channel in channels]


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
    return [Column("time (s)", seconds, is_clock=True), *columns[4:]]


def across_midnight(seconds: Array) -> Array:
    """Let times of day keep rising past midnight."""
    return seconds + _DAY * np.cumsum(np.diff(seconds, prepend=seconds[:1]) < -_DAY / 2)


def _axis_rate(axis: Column, known_fs: float | None) -> Rate | None:
    name = f"the column {axis.name!r}" if axis.name else "the time column"
    if axis.first_non_number:
        raise ValueError(f"{name} holds {axis.first_non_number!r}, which is not a time.")
    measured = clock_step(np.asarray(axis.values), name)
    if measured is None:
        return None
    step, error = measured
    if unit := 1.0 if axis.is_clock else time_unit(axis.name):
        return rate_from_step(step * unit, name, error)
    if step * _LOWEST_PLAIN_RATE <= 1 + error:
        return rate_from_step(step, name, error)
    if step == 1:
        return None
    if known_fs is None:
        raise ValueError(
            f"{name} steps by {step:g} in no stated unit, so the sampling rate is unknown. "
            "Name the unit, as in 'time (ms)', or give fs (--fs)."
        )
    for unit in (1.0, 1e-3, 1e-6, 1e-9):
        if Rate(1 / (step * unit), error, name).allows(known_fs):
            return None
    raise ValueError(
        f"{name} steps by {step:g}, which contradicts a sampling rate of {known_fs:g} Hz in any "
        "unit of time. If it is frequency, this is a spectrum, not a waveform."
    )
