"""Powers as levels in dB."""

import numpy as np

from sklearn_bearing._utils.arrays import Array

# The mean square of a Hann taper: the share of a signal's power that it lets through.
HANN_POWER = 0.375
# Added to a power, so that a flat signal can be divided by, and has a finite level.
SILENCE = 1e-200

# A band this far under the mean one holds rounding errors, and no signal.
_DYNAMIC_RANGE = 1e-8


def to_levels(density: Array) -> Array:
    """Turn band powers, along the last axis, into dB."""
    floor = _DYNAMIC_RANGE * density.mean(axis=-1, keepdims=True) + SILENCE
    return 10 * np.log10(density + floor)


def mean_level(levels: Array, axis: int) -> Array:
    """Average levels in dB by their power."""
    return 10 * np.log10(np.mean(10 ** (levels / 10), axis=axis))
