"""Settle which samples of the chosen channels form one recording, at what rate, and when."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing.io._clock import clock_step, clock_stretches
from sklearn_bearing.io._contents import Column, Stretch
from sklearn_bearing.io._names import names_time, time_unit
from sklearn_bearing.io._rates import (
    GIVEN,
    LOWEST_RATE,
    TREND_RATE,
    Rate,
    agreed_rate,
    rate_from_step,
)

_OVERRULE = "If the file's timing is wrong, give fs with clock='ignore' (--fs, --clock ignore)."
_UNITS = (1.0, 1e-3, 1e-6, 1e-9)
# Seconds from 1970 to 2001 and to 2049. LabVIEW's count from 1904 lies beyond.
_UNIX_TIMES = (1e9, 2.5e9)


class Timing(NamedTuple):
    """The samples to keep, their rate, and the time of the first if the file gives it."""

    samples: slice
    rate: Rate
    time: datetime | None


def settle_timing(
    columns: Sequence[Column], fs: float | None, clock: str, stretch: int | str | None
) -> Timing:
    """Check what the file says of these columns against itself and against `fs`."""
    axes = list(dict.fromkeys(axis for column in columns for axis in column.axes))
    with _naming_the_way_out():
        is_checked = clock == "check" or stretch is not None
        stretches = _stretches(columns, axes) if is_checked else [Stretch(0)]
    chosen, samples = _choose(stretches, len(columns[0].values), stretch)
    rates = [] if fs is None else [Rate(fs, 0.0, GIVEN)]
    if clock == "check":
        rates += [rate for column in columns for rate in _stated_rates(column, samples.start)]
        with _naming_the_way_out():
            rates += _measured_rates(axes, samples, rates)
    times = [chosen.time, *(_time_at(axis, samples.start) for axis in axes), columns[0].time]
    return Timing(samples, _settle(rates), next(filter(None, times), None))


@contextmanager
def _naming_the_way_out() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{error} {_OVERRULE}") from error


def _stretches(columns: Sequence[Column], axes: list[Column]) -> list[Stretch]:
    found = [Stretch(0)]
    for axis in axes:
        if axis.first_non_number:
            raise ValueError(f"{_title(axis)} holds {axis.first_non_number!r}, which is no time.")
        found += clock_stretches(_times(axis), _title(axis))
    found += [stretch for column in columns for stretch in column.stretches]
    by_start = {stretch.start: stretch for stretch in found}
    return [by_start[start] for start in sorted(by_start)]


def _choose(
    stretches: list[Stretch], n_times: int, wanted: int | str | None
) -> tuple[Stretch, slice]:
    bounds = [*(stretch.start for stretch in stretches), n_times]
    lengths = np.diff(bounds)
    if wanted is None and len(stretches) > 1:
        raise ValueError(
            f"{stretches[1].cause} Its {len(stretches)} unbroken stretches have up to "
            f"{lengths.max()} samples: choose one with stretch (--stretch), as 'longest' or a "
            f"number from 0. {_OVERRULE}"
        )
    number = int(lengths.argmax() if wanted == "longest" else wanted or 0)
    if number >= len(stretches):
        raise ValueError(f"has no stretch {number}: it has {len(stretches)}, numbered from 0.")
    return stretches[number], slice(bounds[number], bounds[number + 1])


def _stated_rates(column: Column, start: int) -> tuple[Rate, ...]:
    begun = [stretch for stretch in column.stretches if stretch.start <= start]
    return column.rates + (begun[-1].rates if begun else ())


def _measured_rates(axes: list[Column], samples: slice, stated: list[Rate]) -> list[Rate]:
    """Return the rate by each clock. One in no known unit must fit the others in some unit."""
    rates, unitless = [], []
    for axis in axes:
        if not (measured := clock_step(_times(axis)[samples], _title(axis))):
            continue
        step, error = measured
        counts_samples = abs(step - 1) < 1e-9
        if unit := _clock_unit(axis, step, error):
            rates.append(rate_from_step(step * unit, _title(axis), error))
        elif not counts_samples:
            unitless.append((axis, step, error))
    known = next((rate.fs for rate in stated + rates if not rate.is_doubtful), None)
    for axis, step, error in unitless:
        _check_fits(axis, step, error, known)
    return rates


def _clock_unit(axis: Column, step: float, error: float) -> float | None:
    """Return a clock's stated unit, or else seconds or Unix time's if that gives a usual rate."""
    plain_unit = _unix_unit(axis) or 1.0
    is_usual = step * plain_unit * LOWEST_RATE <= 1 + error
    return time_unit(axis.unit or axis.name) or (plain_unit if is_usual else None)


def _check_fits(axis: Column, step: float, error: float, fs: float | None) -> None:
    if fs is None:
        raise ValueError(
            f"{_title(axis)} steps by {step:g} in no stated unit, so the sampling rate is "
            "unknown. Name the unit, as in 'time (ms)', or give fs (--fs)."
        )
    if not any(Rate(1 / (step * unit), error, "").allows(fs) for unit in _UNITS):
        doubt = "" if names_time(axis.name) else " If it is frequency, this is a spectrum."
        raise ValueError(
            f"{_title(axis)} steps by {step:g}, which contradicts a sampling rate of "
            f"{fs:g} Hz in any unit of time.{doubt}"
        )


def _settle(rates: list[Rate]) -> Rate:
    if trusted := [rate for rate in rates if not rate.is_doubtful]:
        with _naming_the_way_out():
            rate = agreed_rate(trusted)
        if rate.fs >= TREND_RATE or rate.source == GIVEN:
            return rate
    elif rates:
        rate = rates[0]
    else:
        raise ValueError("does not state its sampling rate. Give it as fs (--fs), in Hz.")
    raise ValueError(
        f"{rate.source} gives {rate.fs:g} Hz, too low a sampling rate to trust. "
        "Give it as fs (--fs), in Hz."
    )


def _unix_unit(axis: Column) -> float | None:
    """Return the one unit in which a column of times counts from 1970, if there is one."""
    first = float(np.asarray(axis.values)[0])
    units = [unit for unit in _UNITS if _UNIX_TIMES[0] < first * unit < _UNIX_TIMES[1]]
    return units[0] if units and names_time(axis.name) else None


def _time_at(axis: Column, sample: int) -> datetime | None:
    times = np.asarray(axis.values)
    first, middle, stamp = map(float, times[[0, len(times) // 2, sample]])
    # A count of small units since a logger started may be as large as a Unix time.
    unit = _unix_unit(axis)
    is_unix = unit and (middle - first) * unit * LOWEST_RATE < len(times)
    with suppress(ValueError, OverflowError):
        if axis.time:
            return axis.time + timedelta(seconds=stamp - first)
        if unit and is_unix:
            return datetime(1970, 1, 1) + timedelta(seconds=stamp * unit)
    return None


def _times(axis: Column) -> Array:
    return np.asarray(axis.values, dtype=np.float64)


def _title(axis: Column) -> str:
    return f"the column {axis.name!r}" if axis.name else "the time column"
