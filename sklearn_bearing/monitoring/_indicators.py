"""What is kept of a recording, so that its samples can be deleted."""

from dataclasses import astuple, dataclass, replace
from datetime import datetime
from typing import Any, Self

import numpy as np

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing.diagnosis import Severity, assess_severity, diagnose
from sklearn_bearing.diagnosis._diagnose import MIN_DEPTH
from sklearn_bearing.geometry import Bearing, as_bearing
from sklearn_bearing.io import Recording, sensor_faults, unit_quantity
from sklearn_bearing.monitoring._condition import Condition, as_load
from sklearn_bearing.monitoring._levels import (
    KURTOSIS,
    N_FINE,
    SPECTRUM,
    VELOCITY,
    band_centres,
    measure_levels,
)
from sklearn_bearing.spectral import track_shaft

COMMON_UNITS = {"acceleration": "g", "velocity": "mm/s", "voltage": "V"}
# No machine that turns at hundreds of rpm is this quiet.
STILL_G, SLOW_RPM = 0.003, 600.0
# A first verdict raises an alarm at once, and sound bearings pulse faintly as they run in.
# So a family that names no part must be a deep one.
DEPTH_OF_A_DOUBT = 0.3


@dataclass(frozen=True, eq=False, slots=True)
class Indicators:
    """One channel of a `Snapshot`.

    Attributes
    ----------
    condition : Condition
        How it was measured, and how the machine ran.
    levels : ndarray of shape (n_levels,)
        In dB, as `take_snapshot` lists them.
    severity : Severity
        Its absolute levels, with the verdict if one was asked for.
    flaw : {"standstill", "dead", "clipped"} or None
        What the recording alone shows to be amiss.
    """

    condition: Condition
    levels: Array
    severity: Severity
    flaw: str | None

    @property
    def spectrum(self) -> tuple[Array, Array]:
        """The middle in Hz and the level in dB of each of the 56 finer bands."""
        return band_centres(self.condition.fs or 1, N_FINE), self.levels[SPECTRUM]

    @property
    def steady_severity(self) -> Severity:
        """The `severity`, with single knocks left out of its velocity and kurtosis."""
        has_velocity = self.severity.velocity_mm_s is not None
        return replace(
            self.severity,
            velocity_mm_s=float(10 ** (self.levels[VELOCITY] / 20)) if has_velocity else None,
            kurtosis=float(10 ** (self.levels[KURTOSIS] / 10)),
        )

    def to_list(self) -> list[Any]:
        """Return the fields in the types that JSON holds."""
        return [astuple(self.condition), self.levels.tolist(), astuple(self.severity), self.flaw]

    @classmethod
    def from_list(cls, fields: list[Any]) -> Self:
        """Undo `to_list`."""
        condition, levels, severity, flaw = fields
        return cls(Condition(*condition), np.array(levels), Severity(*severity), flaw)


@dataclass(frozen=True, eq=False, slots=True)
class Snapshot:
    """The indicators of one recording, from `take_snapshot`.

    Attributes
    ----------
    name : str
        The recording's name.
    time : datetime or None
        When it began.
    channels : tuple of Indicators
        One per channel.
    """

    name: str
    time: datetime | None
    channels: tuple[Indicators, ...]


def take_snapshot(
    recording: Recording,
    *,
    bearing: Bearing | str | None = None,
    machine_class: str | None = None,
    with_verdict: bool = False,
) -> Snapshot:
    """Reduce a recording to the few numbers that monitoring needs.

    They are, in dB: 14 bands; the kurtosis; the overall level; the level under 5 kHz; the bands'
    mean; the velocity; the height of the inner race's, outer race's, ball's, cage's and shaft's
    lines, given a speed, a bearing and 10 turns of the shaft; and 56 finer bands.

    Parameters
    ----------
    recording : Recording
        Of any length. The speed and the load are its ``meta["rpm"]``, or its tachometer's mean
        speed, and ``meta["load"]``. Known units are converted.
    bearing : Bearing or str, optional
        The bearing, or its designation.
    machine_class : str, optional
        As for :func:`~sklearn_bearing.diagnosis.assess_severity`.
    with_verdict : bool, default=False
        Also run :func:`~sklearn_bearing.diagnosis.diagnose`, where the recording allows. Do so
        for a point's first three usable recordings, or a bearing that is already damaged may
        become the baseline unnoticed.

    Returns
    -------
    Snapshot

    Examples
    --------
    >>> from sklearn_bearing.datasets import make_run_to_failure
    >>> from sklearn_bearing.monitoring import take_snapshot
    >>> last = make_run_to_failure(n_recordings=2, random_state=0)[-1]
    >>> take_snapshot(last, bearing="6205", with_verdict=True).channels[0].severity.fault
    'outer'
    """
    geometry = None if bearing is None else as_bearing(bearing)
    rpm, load = _speed(recording), as_load(recording.meta.get("load"))
    channels = []
    for row, name in enumerate(recording.channels):
        channel = _in_common_units(recording.select(row))
        samples, fs, units = channel.signal[0], channel.fs, (channel.units or [None])[0]
        verdict = _verdict(channel, rpm, geometry) if with_verdict else None
        severity = assess_severity(
            samples, fs, units=units, rpm=rpm or None, machine_class=machine_class, fault=verdict
        )
        levels = measure_levels(samples, fs, rpm or None, geometry, is_velocity=units == "mm/s")
        # Files often name their only channel after themselves.
        label = name if len(recording.channels) > 1 else ""
        condition = Condition(label, units, fs, rpm, load, recording.duration)
        channels.append(
            Indicators(condition, levels.round(2), severity, _flaw(channel, rpm, severity))
        )
    return Snapshot(str(recording.meta.get("recording", "")), recording.time, tuple(channels))


def _speed(recording: Recording) -> float | None:
    # Missing pulses may be the pickup's fault, so the level decides whether the machine stands.
    pulses, per_turn = recording.tachometer, recording.pulses_per_turn
    rpm = recording.meta.get("rpm")
    if pulses is not None and (runs := track_shaft(pulses, recording.fs, pulses_per_turn=per_turn)):
        rpm = runs[0].rpm(0, recording.duration)
    return None if rpm is None else abs(float(rpm))


def _in_common_units(channel: Recording) -> Recording:
    [units] = channel.units or [None]
    return channel.in_units(COMMON_UNITS[unit_quantity(units)]) if units else channel


def _verdict(channel: Recording, rpm: float | None, bearing: Bearing | None) -> str | None:
    inputs = channel.signal, channel.fs, rpm, bearing
    try:
        diagnosis = diagnose(*inputs)
    except ValueError:
        return None  # it is too short, or has no speed, but can still be followed
    shows_a_part = max(diagnosis.scores.values(), default=0) >= MIN_DEPTH
    if diagnosis.fault == "unclear" and not shows_a_part:
        return diagnose(*inputs, min_depth=DEPTH_OF_A_DOUBT).fault
    return diagnosis.fault


def _flaw(channel: Recording, rpm: float | None, severity: Severity) -> str | None:
    rms_g = severity.acceleration_rms_g
    is_still = rms_g is not None and 0 < rms_g < STILL_G and (rpm or SLOW_RPM) >= SLOW_RPM
    if rpm == 0 or is_still:
        return "standstill"
    return next(iter(sensor_faults(channel)), None)
