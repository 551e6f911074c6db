"""Check what `diagnose` is given, and follow the shaft where its speed is measured."""

import math

import numpy as np
from numpy.typing import ArrayLike

from sklearn_bearing._utils.arrays import Array, all_finite, as_float
from sklearn_bearing.diagnosis._patterns import MISTAKE, Speed
from sklearn_bearing.spectral import Rotation, track_shaft, track_speed

MIN_TURNS = 10
MOST_DIAGNOSED = 1 << 30


def check_signal(signal: ArrayLike) -> Array:
    """Return one channel of finite samples, as floats."""
    samples = np.atleast_1d(np.squeeze(signal))
    if samples.ndim != 1:
        raise ValueError(f"signal must be one channel, but its shape is {samples.shape}.")
    if not 0 < len(samples) <= MOST_DIAGNOSED:
        raise ValueError(f"signal must have 1 to {MOST_DIAGNOSED:,} samples, not {len(samples):,}.")
    if np.iscomplexobj(samples):
        raise ValueError("signal must be real, but it is complex.")
    samples = as_float(samples)
    if not all_finite(samples):
        raise ValueError("The signal holds NaN or infinite samples.")
    if samples.min() == samples.max():
        raise ValueError("The signal is constant: is the sensor connected?")
    return samples


def check_duration(n_times: int, fs: float, rpm: float) -> None:
    """Refuse a signal that holds too few turns of the shaft."""
    needed = math.ceil(MIN_TURNS * 60 / rpm * fs)
    if n_times < needed:
        raise ValueError(
            f"The signal is too short: it lasts {n_times / fs:.3g} s, but a diagnosis "
            f"needs {MIN_TURNS} turns of the shaft, which at {rpm:g} rpm is "
            f"{needed / fs:.3g} s ({needed} samples)."
        )


def follow_shaft(
    n_times: int,
    fs: float,
    rpm: ArrayLike | None,
    tachometer: ArrayLike | None,
    pulses_per_turn: int,
) -> list[Rotation] | None:
    """Return the stretches of rotation, or None if the speed is only stated."""
    is_trace = np.asarray(rpm).size > 2
    if tachometer is None and not is_trace:
        return None
    name, measured = ("rpm", rpm) if tachometer is None else ("tachometer", tachometer)
    channel = np.squeeze(np.asarray(measured))
    if channel.shape != (n_times,):
        raise ValueError(f"The {name} has shape {channel.shape}, but the signal has {(n_times,)}.")
    if tachometer is None:
        rotations = track_speed(channel, fs)
    else:
        rotations = track_shaft(channel, fs, pulses_per_turn=pulses_per_turn)

    turns = max((rotation.turns[-1] for rotation in rotations), default=0)
    if turns < MIN_TURNS:
        cause = "The pulses are missing or uneven, or the" if tachometer is not None else "The"
        raise ValueError(
            f"The {name} shows at most {turns:.3g} turns at a stretch, but a diagnosis needs "
            f"{MIN_TURNS}. {cause} shaft stands still, or the record is too short."
        )
    if tachometer is not None and rpm is not None and not is_trace:
        _compare(rotations, Speed.stated(rpm), pulses_per_turn)
    return rotations


def _compare(rotations: list[Rotation], stated: Speed, pulses_per_turn: int) -> None:
    """Refuse pulses that never come near the stated speed: their count per turn must be wrong."""
    per_turn = np.concatenate([np.diff(each.times[:: each.pulses_per_turn]) for each in rotations])
    rates, mean = 1 / per_turn, 1 / per_turn.mean()
    if rates.max() < stated.low / MISTAKE or rates.min() > stated.high * MISTAKE:
        raise ValueError(
            f"At {pulses_per_turn} a turn, the tachometer's pulses give {60 * mean:,.0f} rpm, "
            f"which is {mean / stated.rate:.3g} times the stated speed. Correct the pulses per "
            "turn, or give no rpm."
        )
