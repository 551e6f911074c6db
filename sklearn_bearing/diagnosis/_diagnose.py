"""Name a bearing's fault from physics alone."""

from dataclasses import replace
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from sklearn_bearing._utils.params import Interval, validate_params
from sklearn_bearing.diagnosis._choice import conclude
from sklearn_bearing.diagnosis._evidence import gather_steady, gather_tracked
from sklearn_bearing.diagnosis._inputs import check_duration, check_signal, follow_shaft
from sklearn_bearing.diagnosis._machine import describe_hum, describe_shaft
from sklearn_bearing.diagnosis._patterns import FAULTS, SLIP, Speed
from sklearn_bearing.diagnosis._result import Diagnosis, Peak
from sklearn_bearing.diagnosis._severity import assess_severity
from sklearn_bearing.diagnosis._sources import Finding, Reading
from sklearn_bearing.diagnosis._verdict import Verdict, score_faults
from sklearn_bearing.geometry import Bearing, as_bearing
from sklearn_bearing.io import Recording, sensor_faults, unit_quantity
from sklearn_bearing.spectral._speed import mains_frequencies

MIN_DEPTH = 0.18
LEVEL_UNITS = {"acceleration": ("g", "m/s2"), "velocity": ("mm/s",), "voltage": ("V",)}
# With no geometry, the spectra reach as far as a bearing of 16 elements needs.
ANY_BEARING = Bearing(bpfo=7.0, bpfi=9.0, bsf=4.0)


@validate_params(
    {
        "fs": [Interval(Real, 0, None, closed="neither")],
        "mains_hz": [Interval(Real, 0, None, closed="neither"), None],
        "min_depth": [Interval(Real, 0, 1, closed="right")],
    },
    prefer_skip_nested_validation=True,
)
def diagnose(
    signal: ArrayLike,
    fs: float,
    rpm: ArrayLike | None,
    bearing: Bearing | str | tuple[float, ...] | None = None,
    *,
    tachometer: ArrayLike | None = None,
    pulses_per_turn: int = 1,
    units: str | None = None,
    machine_class: str | None = None,
    mains_hz: float | None = None,
    min_depth: float = MIN_DEPTH,
) -> Diagnosis:
    """Name a bearing's fault from the rate at which the vibration pulses. Needs no training.

    It lists the families of harmonics in the envelope spectra of many bands. It then chooses the
    speed and their names together, and reports any deep family that stays unexplained.

    Parameters
    ----------
    signal : array-like of shape (n_times,) or (1, n_times)
        Acceleration: at least 10 turns of the shaft, and best 50 or more. The limit is 2**30
        samples.
    fs : float
        Sampling rate in Hz.
    rpm : float, tuple of two floats, array-like of shape (n_times,) or None
        The shaft's speed. One number, such as a nameplate's, means a steady speed from 6% under
        it to 3% over; ``(low, high)`` gives that range itself. With one value per sample, the
        speed may vary. Beside a `tachometer`, it only checks the pulses.
    bearing : Bearing, str or tuple of floats, optional
        The bearing, its designation, or its orders. Without it a fault is ``"unclear"``.
    tachometer : array-like of shape (n_times,), optional
        Pulses sampled with `signal`. The analysis then follows the shaft's angle, so the speed
        may vary.
    pulses_per_turn : int, default=1
        Tachometer pulses per turn of the shaft.
    units : str, optional
        Those of `signal`, such as ``"g"``. The verdict needs none, but the levels do.
    machine_class : str, optional
        As in `assess_severity`.
    mains_hz : float, optional
        The supply's frequency, whose hum is discounted. By default both 50 and 60 Hz.
    min_depth : float, default=0.18
        The depth from which a fault is named. Lower is more sensitive, with more false alarms.

    Returns
    -------
    Diagnosis

    Examples
    --------
    >>> from sklearn_bearing.datasets import make_recordings
    >>> from sklearn_bearing.diagnosis import diagnose
    >>> (pump,) = make_recordings(faults=["outer"], severities=[2], loads=[0], random_state=0)
    >>> diagnosis = diagnose(pump.signal, pump.fs, rpm=1870, bearing="6205")
    >>> diagnosis.fault, round(diagnosis.rpm, -1)
    ('outer', 1800.0)
    """
    recording, units = _in_level_units(Recording(check_signal(signal), fs, units=units))
    samples, fs = recording.signal[0], recording.fs
    bearing, bearing_notes = _check_bearing(bearing)
    mains, scope = mains_frequencies(mains_hz), bearing or ANY_BEARING

    rotations = follow_shaft(len(samples), fs, rpm, tachometer, pulses_per_turn)
    if rotations:
        evidence, mean_rpm = gather_tracked(samples, fs, rotations, scope)
        # Only pulses are exact. A channel of speed may be a drive's, which leaves out the slip.
        stated = Speed.stated(mean_rpm) if tachometer is None else Speed.measured(mean_rpm / 60)
        # Over shaft angle, the hum keeps its lines only at a steady speed.
        mains = mains if all(rotation.is_steady(SLIP) for rotation in rotations) else np.zeros(0)
    elif rpm is None:
        raise ValueError("A diagnosis needs the shaft's speed: give rpm or a tachometer.")
    else:
        stated = Speed.stated(rpm)
        check_duration(len(samples), fs, 60 * stated.rate)
        evidence = gather_steady(samples, fs, float(np.max(rpm)), scope)

    sensor = sensor_faults(recording)
    verdict = _qualify(conclude(evidence, stated, bearing, mains, min_depth), bearing, sensor)
    reading, notes = verdict.reading, [*sensor.values()]
    if "dead" not in sensor:
        notes += describe_hum(reading, min_depth) + describe_shaft(
            evidence, reading, units == "mm/s"
        )
    source = "refined" if reading.speed.confirmed else "given"
    if rotations:
        source = "channel" if tachometer is None else "tachometer"
    speed, view = reading.speed, verdict.shown.family.row if verdict.shown else 0
    return Diagnosis(
        fault=verdict.fault,
        reason=" ".join([verdict.reason, *notes, *bearing_notes]),
        scores=score_faults(reading),
        rpm=60 * speed.rate,
        rpm_source=source,
        bearing=bearing,
        band=evidence.bank.bands[view],
        whitened=bool(evidence.bank.whitened[view]),
        orders=np.arange(evidence.power.shape[1], dtype=np.float32) * (evidence.step / speed.rate),
        spectrum=np.sqrt(evidence.power[view]),
        peaks=_list_peaks(reading, verdict.shown) if verdict.shown else (),
        severity=assess_severity(
            samples,
            fs,
            units=units,
            rpm=60 * speed.rate,
            machine_class=machine_class,
            fault=verdict.fault,
        ),
    )


def _in_level_units(recording: Recording) -> tuple[Recording, str | None]:
    """Return the recording in units that the levels take, and their name."""
    if not recording.units:
        return recording, None
    given = str(recording.units[0])
    taken = LEVEL_UNITS[unit_quantity(given)]
    return (recording, given) if given in taken else (recording.in_units(taken[0]), taken[0])


def _check_bearing(
    given: Bearing | str | tuple[float, ...] | None,
) -> tuple[Bearing | None, list[str]]:
    """Return the bearing to look for, and what the user should know about it."""
    if given is None:
        return None, []
    bearing = as_bearing(given)
    if bearing.approximate:
        return bearing, ["The bearing's geometry is approximate: confirm it with its maker."]
    if bearing.is_bsf_doubled:
        note = f"A BSF of {bearing.bsf:g} is too high for these races: it was taken as doubled."
        return replace(bearing, bsf=bearing.bsf / 2), [note]
    return bearing, []


def _qualify(verdict: Verdict, bearing: Bearing | None, sensor: dict[str, str]) -> Verdict:
    """Withdraw a verdict that its inputs cannot bear."""
    if "dead" in sensor:
        return Verdict(verdict.reading, "unclear", "The bearing cannot be judged.", None)
    if verdict.fault != "undetected":
        return verdict
    if "clipped" in sensor:
        reason = "No fault stands out, but none is ruled out, since clipping cuts impacts off."
        return replace(verdict, fault="unclear", reason=reason)
    if bearing and not bearing.is_consistent:
        reason = (
            "No fault stands out, but none is ruled out, since these orders fit no bearing on "
            f"this shaft: BPFO plus BPFI ({bearing.bpfo + bearing.bpfi:.2f}) should count its "
            "elements, and FTF be under 1. Check them; in a gearbox, give the bearing's own speed."
        )
        return replace(verdict, fault="unclear", reason=reason)
    return verdict


def _list_peaks(reading: Reading, finding: Finding) -> tuple[Peak, ...]:
    family, lines = finding.family, reading.lines
    fault = finding.source if finding.source in FAULTS else "unexplained"
    peaks = []
    for harmonic in (1, 2, 3):
        for sideband in (-1, 0, 1) if finding.spacing else (0,):
            line = lines.index_at(harmonic * family.frequency + sideband * (finding.spacing or 0))
            if line >= 0:
                hz, prominence_db = lines.frequencies[line], 10 * np.log10(lines.prominences[line])
                numbers = hz / reading.speed.rate, hz, lines.sizes[line], prominence_db
                peaks.append(Peak(fault, harmonic, sideband, *map(float, numbers)))
    return tuple(peaks)
