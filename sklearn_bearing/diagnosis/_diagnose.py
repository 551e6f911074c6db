"""Name a bearing's fault from physics alone."""

import math
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from sklearn_bearing._utils.arrays import Array, as_float
from sklearn_bearing._utils.params import Interval, validate_params
from sklearn_bearing.diagnosis._analysis import Analysis, analyse_steady, analyse_tracked
from sklearn_bearing.diagnosis._families import (
    LINE_WIDTH,
    PROMINENCE,
    Family,
    find_families,
    prominence_near,
    sideband_spacing,
)
from sklearn_bearing.diagnosis._result import Diagnosis, Peak
from sklearn_bearing.diagnosis._verdict import judge
from sklearn_bearing.geometry import Bearing, as_bearing
from sklearn_bearing.spectral import track_shaft

MIN_TURNS = 10
MAX_SAMPLES = 1 << 30


@validate_params(
    {
        "fs": [Interval(Real, 0, None, closed="neither")],
        "rpm": [Interval(Real, 0, None, closed="neither"), None],
    },
    prefer_skip_nested_validation=True,
)
def diagnose(
    signal: ArrayLike,
    fs: float,
    rpm: float | None,
    bearing: Bearing | str,
    *,
    tachometer: ArrayLike | None = None,
    pulses_per_turn: int = 1,
) -> Diagnosis:
    """Name a bearing's fault from the rate at which the vibration pulses. Needs no training.

    The squared envelope spectrum is taken in many bands, with and without pre-whitening, and
    searched for each fault's harmonics. Lines of the shaft and the mains are discounted.

    Parameters
    ----------
    signal : array-like of shape (n_times,) or (1, n_times)
        Acceleration, in any units: at least 10 turns of the shaft, and best 50 or more.
        The limit is 2**30 samples.
    fs : float
        Sampling rate in Hz.
    rpm : float or None
        The shaft's steady speed, to within 3%. Not used with a `tachometer`.
    bearing : Bearing or str
        The bearing, or its name in the catalogue.
    tachometer : array-like of shape (n_times,), optional
        Pulses sampled with `signal`. The analysis then follows the shaft's angle, so the speed
        may vary.
    pulses_per_turn : int, default=1
        Tachometer pulses per turn of the shaft.

    Returns
    -------
    Diagnosis

    Examples
    --------
    >>> from sklearn_bearing.datasets import make_recordings
    >>> from sklearn_bearing.diagnosis import diagnose
    >>> (pump,) = make_recordings(faults=["outer"], severities=[2], loads=[0], random_state=0)
    >>> diagnosis = diagnose(pump.signal, pump.fs, rpm=1780, bearing="6205")
    >>> diagnosis.fault, round(diagnosis.rpm, -1)
    ('outer', 1800.0)
    """
    bearing, samples, fs = as_bearing(bearing), _check_signal(signal), float(fs)
    if tachometer is not None:
        pulses = np.squeeze(tachometer)
        if pulses.shape != samples.shape:
            raise ValueError(
                f"The tachometer has shape {pulses.shape}, but the signal has {samples.shape}."
            )
        rotations = track_shaft(pulses, fs, pulses_per_turn=pulses_per_turn)
        turns = max((rotation.turns[-1] for rotation in rotations), default=0)
        if turns < MIN_TURNS:
            raise ValueError(
                f"The tachometer shows at most {turns:.3g} turns at a stretch, "
                f"but a diagnosis needs {MIN_TURNS}."
            )
        analysis = analyse_tracked(samples, fs, rotations, bearing)
    elif rpm is None:
        raise ValueError("A diagnosis needs the shaft's speed: give rpm or a tachometer.")
    else:
        needed = math.ceil(MIN_TURNS * 60 / rpm * fs)
        if len(samples) < needed:
            raise ValueError(
                f"The signal is too short: it lasts {len(samples) / fs:.3g} s, but a diagnosis "
                f"needs {MIN_TURNS} turns of the shaft, which at {rpm:g} rpm is "
                f"{needed / fs:.3g} s ({needed} samples)."
            )
        analysis = analyse_steady(samples, fs, float(rpm), bearing)

    verdict = judge(analysis, bearing, find_families(analysis, bearing))
    spectrum = np.sqrt(analysis.spectra.power[verdict.shown.view])
    return Diagnosis(
        fault=verdict.fault,
        reason=verdict.reason,
        scores=verdict.scores,
        rpm=analysis.rpm,
        rpm_source=analysis.rpm_source,
        bearing=bearing,
        band=analysis.bank.bands[verdict.shown.view],
        whitened=bool(analysis.bank.whitened[verdict.shown.view]),
        orders=np.arange(len(spectrum)) * analysis.spectra.step,
        spectrum=spectrum,
        peaks=_list_peaks(analysis, bearing, verdict.shown),
    )


def _check_signal(signal: ArrayLike) -> Array:
    samples = np.atleast_1d(np.squeeze(signal))
    if samples.ndim != 1:
        raise ValueError(f"signal must be one channel, but its shape is {samples.shape}.")
    if not 0 < len(samples) <= MAX_SAMPLES:
        raise ValueError(f"signal must have 1 to {MAX_SAMPLES:,} samples, not {len(samples):,}.")
    if np.iscomplexobj(samples):
        raise ValueError("signal must be real, but it is complex.")
    samples = as_float(samples)
    if not np.isfinite(samples).all():
        raise ValueError("The signal holds NaN or infinite samples.")
    if samples.min() == samples.max():
        raise ValueError("The signal is constant: is the sensor connected?")
    return samples


def _list_peaks(analysis: Analysis, bearing: Bearing, family: Family) -> tuple[Peak, ...]:
    if not family.significant:
        return ()
    spacing = sideband_spacing(bearing, family.fault)
    peaks = []
    for harmonic, depth in enumerate(family.depths, 1):
        for sideband in (-1, 0, 1) if spacing else (0,):
            order = np.array(harmonic * family.order + sideband * spacing)
            prominence = prominence_near(analysis, family.view, order)
            if depth > 0 and prominence >= PROMINENCE:
                size = analysis.spectra.amplitude(
                    np.array(family.view), order, LINE_WIDTH * family.order
                )
                numbers = order, order * analysis.rpm / 60, size, 10 * np.log10(prominence)
                peaks.append(Peak(family.fault, harmonic, sideband, *map(float, numbers)))
    return tuple(peaks)
