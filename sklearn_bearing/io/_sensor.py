"""Signs in the samples that the sensor, not the bearing, is at fault."""

import numpy as np

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing.io._recording import Recording

_BLOCK = 1 << 20
# A live sensor never holds one value this long.
_STRETCH = 256
_MOST_FLAT = 0.1
# With no signal, a converter flickers among its last bits.
_FEWEST_LEVELS = 5
_MOST_AT_RAIL = 0.002
_FEWEST_AT_RAIL = 8


def sensor_faults(recording: Recording) -> dict[str, str]:
    """Look for a dead or a clipped sensor.

    A channel is dead if it is flat for over 10% of the time or takes fewer than 5 values. It is
    clipped if over 0.2% of its samples, and at least 8, sit on its two extreme values.

    Parameters
    ----------
    recording : Recording
        Every channel is checked.

    Returns
    -------
    dict
        ``"dead"`` and ``"clipped"``, where they apply, each with a sentence that says why.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_bearing.io import Recording, sensor_faults
    >>> list(sensor_faults(Recording(np.sin(np.arange(4096)).clip(-0.9, 0.9), fs=12_000)))
    ['clipped']
    """
    faults: dict[str, str] = {}
    for name, samples in zip(recording.channels, recording.signal, strict=True):
        who = f"Channel {name}" if len(recording.channels) > 1 else "The signal"
        if (flat := _flat_share(samples)) > _MOST_FLAT:
            faults.setdefault(
                "dead", f"{who} is flat for {flat:.0%} of the time: check the sensor and its cable."
            )
        elif (levels := len(np.unique(samples[:: 1 + len(samples) // _BLOCK]))) < _FEWEST_LEVELS:
            faults.setdefault(
                "dead", f"{who} takes only {levels} values: check the sensor and the gain."
            )
        elif (clipped := _share_at_rails(samples)) > _MOST_AT_RAIL:
            faults.setdefault(
                "clipped", f"{who} is clipped in {clipped:.1%} of its samples: lower the gain."
            )
    return faults


def _flat_share(samples: Array) -> float:
    size = min(_STRETCH, len(samples))
    stretches = samples[: len(samples) // size * size].reshape(-1, size)
    return float(np.mean(stretches.min(axis=1) == stretches.max(axis=1)))


def _share_at_rails(samples: Array) -> float:
    """Measure the pile-up at the two extremes, where an unclipped signal has its thinnest tails."""
    low, high = samples.min(), samples.max()
    count = sum(
        np.count_nonzero((block == low) | (block == high))
        for block in np.split(samples, range(_BLOCK, len(samples), _BLOCK))
    )
    return float(count / len(samples)) if count >= _FEWEST_AT_RAIL else 0.0
