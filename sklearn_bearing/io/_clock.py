"""The step of a column of times, which may be rounded or jitter, and its breaks.

Rounding and jitter move a stamp off its place, and the next ones come back. After lost samples,
none comes back.
"""

from collections.abc import Iterator

import numpy as np

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing.io._contents import Stretch

# More repeats than this mean that the clock is coarser than the sampling.
_STRAY_REPEATS = 3
# How many stamps a late clock has for catching up, and over how many its wander is measured.
_CATCH_UP = 32
_WANDER = 256
_MAX_DRIFT = 2e-3


def clock_stretches(times: Array, name: str) -> Iterator[Stretch]:
    """Yield the stretch that follows each step backwards, and each gap."""
    if (missing := np.flatnonzero(~np.isfinite(times))).size:
        raise ValueError(f"{name} has no valid time at sample {missing[0] + 1}.")
    starts, places = _ticks(times)
    jumps = np.diff(times[starts])
    breaks = jumps < 0
    if len(starts) == len(times) > 2:
        breaks |= _shifts(jumps, np.diff(places))
    elif len(starts) > 4:
        # A coarse clock's readings are cut short at its ends and at a gap, and so are misplaced.
        breaks[1:-1] |= _shifts(jumps[1:-1], np.diff(places)[1:-1])
        sizes = np.pad(np.abs(jumps) * breaks, 1)
        breaks &= (sizes[1:-1] > sizes[:-2]) & (sizes[1:-1] >= sizes[2:])
    usual = np.median(jumps) if breaks.any() else 0
    for start, jump in zip(starts[1:][breaks].tolist(), jumps[breaks].tolist(), strict=True):
        gap = (
            f"has a gap before sample {start + 1}: it jumps by {jump:.6g}, "
            f"where the usual step is {usual:.6g}"
        )
        flaw = gap if jump > 0 else f"repeats or runs backwards at sample {start + 1}"
        yield Stretch(start, f"{name} {flaw}.")


def clock_step(times: Array, name: str) -> tuple[float, float] | None:
    """Return an unbroken clock's step and its relative error, or None if it is too coarse."""
    starts, places = _ticks(times)
    if len(starts) < len(times):
        starts, places = starts[1:-1], places[1:-1]
    if len(starts) < (2 if len(starts) == len(times) else 3):
        return None
    elapsed = times[starts] - times[starts[0]]
    places = places - places.mean()
    step = places @ elapsed / (places @ places)
    drift = np.ptp(elapsed - places * step)
    if drift > 2 * max(np.diff(elapsed).max(), _MAX_DRIFT * elapsed[-1]) or not step > 0:
        raise ValueError(f"{name} is not evenly spaced: the rate changes, or samples are missing.")
    return float(step), float(drift / elapsed[-1] + 1e-9)


def _ticks(times: Array) -> tuple[Array, Array]:
    """Return the first sample of each reading, and the middle one, at which it is right."""
    changes = times[1:] != times[:-1]
    if np.count_nonzero(~changes) <= _STRAY_REPEATS:
        return np.arange(len(times)), np.arange(len(times))
    starts = np.flatnonzero(np.r_[True, changes])
    return starts, (starts + np.r_[starts[1:], len(times)] - 1) / 2


def _shifts(jumps: Array, n_samples: Array) -> Array:
    """Mark the jumps after which the stamps stay off their places."""
    ordinary = np.abs(jumps) <= 3 * _usual_most(jumps)
    step = jumps[ordinary].sum() / n_samples[ordinary].sum()
    excess = jumps - n_samples * step
    if np.abs(excess).max() <= step / 2:
        return np.zeros(len(jumps), bool)
    lateness = np.r_[0, np.cumsum(excess)]
    low_before, high_before = _extremes(lateness, _CATCH_UP)
    low_after, high_after = (ends[::-1] for ends in _extremes(lateness[::-1], _CATCH_UP))
    shift = np.maximum(low_after[1:] - high_before[:-1], low_before[:-1] - high_after[1:])
    shifts = shift > max(step / 2, _usual_most(excess))
    if shifts.all():
        return shifts
    # Frequent losses hide in the mean step, but wander further than any one stamp jumps.
    step = jumps[~shifts].sum() / n_samples[~shifts].sum()
    excess = np.where(shifts, 0, jumps - n_samples * step)
    low, high = _extremes(np.cumsum(excess), _WANDER)
    reach = _extremes(np.abs(excess), _WANDER)[1]
    return shifts | ((excess > step / 2) & (high - low > 2 * reach + step))


def _usual_most(values: Array) -> float:
    """Return the size that nine in ten values stay within."""
    return float(np.quantile(np.abs(values), 0.9, method="lower"))


def _extremes(values: Array, size: int) -> tuple[Array, Array]:
    """Return the least and the greatest of the `size` values that end at each one."""
    from scipy.ndimage import maximum_filter1d, minimum_filter1d

    window = {"size": size, "origin": (size - 1) // 2, "mode": "nearest"}
    return minimum_filter1d(values, **window), maximum_filter1d(values, **window)
