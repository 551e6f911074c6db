"""The step of a column of times, which may be rounded, and its gaps."""

import numpy as np

from sklearn_bearing._utils.arrays import Array

# Rounding lengthens steps in a regular pattern. Rarer long steps are lost samples.
_RARE = 0.01
# More repeats than this mean that the clock is coarser than the sampling.
_STRAY_REPEATS = 3
_MAX_DRIFT = 2e-3


def clock_step(times: Array, name: str) -> tuple[float, float] | None:
    """Return the step between samples and its relative error, or None for too coarse a clock."""
    times = np.asarray(times, dtype=np.float64)
    if (missing := np.flatnonzero(~np.isfinite(times))).size:
        raise ValueError(f"{name} has no valid time at sample {missing[0] + 1}.")
    steps = np.diff(times)
    coarse = np.count_nonzero(steps == 0) > _STRAY_REPEATS
    if (stalls := np.flatnonzero(steps < 0 if coarse else steps <= 0)).size:
        raise ValueError(f"{name} repeats or runs backwards at sample {stalls[0] + 2}.")
    # However coarse the clock, the sample at which it ticks is timed to within one step.
    ticks = np.flatnonzero(steps) + 1 if coarse else np.arange(len(times))
    if len(ticks) < (4 if coarse else 2):
        return None
    times = times[ticks] - times[ticks[0]]
    step = times[-1] / (ticks[-1] - ticks[0])
    jumps = np.diff(times)
    excess = jumps - np.diff(ticks) * step
    if coarse:
        # The resolution changes along the column where times keep a fixed count of digits.
        around = np.pad(jumps, 1)
        resolution = np.maximum(around[:-2], around[2:])
        gaps = excess > 0.9 * np.maximum(resolution, 1.2 * step)
    else:
        resolution = np.array([step])
        long = excess > 0.5 * step
        few = np.count_nonzero(long) <= max(2, _RARE * len(jumps))
        gaps = long if few else excess > 1.001 * step
    if gaps.any():
        at = int(np.where(gaps, excess, 0).argmax())
        raise ValueError(
            f"{name} has a gap before sample {ticks[at + 1] + 1}: it jumps by {jumps[at]:.6g}, "
            f"where the usual step is {np.median(jumps):.6g}. Samples are missing."
        )
    if coarse:
        # A rounded time ticks halfway between two readings, whatever its resolution there.
        times, ticks = times[1:] - jumps / 2 - jumps[0] / 2, ticks[1:]
        step = times[-1] / (ticks[-1] - ticks[0])
    drift = np.abs(times - (ticks - ticks[0]) * step).max()
    if drift > max(1.001 * resolution.max(), _MAX_DRIFT * times[-1]):
        raise ValueError(f"{name} is not evenly spaced: the rate changes, or samples are missing.")
    return float(step), float(2 * drift / times[-1] + 1e-9)
