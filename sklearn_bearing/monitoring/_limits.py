"""The rise over its baseline at which each level gives each alarm."""

import numpy as np

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing.monitoring._condition import Condition
from sklearn_bearing.monitoring._levels import (
    BANDS,
    BROAD,
    KURTOSIS,
    LINE_NAMES,
    LINES,
    LOW,
    N_LEVELS,
    OVERALL,
    VELOCITY,
    band_centres,
)

ALARMS = ("watch", "plan", "act")
# The cage's lines lie where the envelope is noisiest, and the shaft's are no bearing's.
CAGE_LINES = LINES.start + LINE_NAMES.index("cage")
FAULT_LINES = slice(LINES.start, CAGE_LINES)
# For each alarm, the levels that give it, by a rise that passes both so many dB and so many of
# the baseline's standard deviations.
RULES: dict[str, list[tuple[int | slice, float, float]]] = {
    "watch": [
        (BANDS, 2, 6),
        (KURTOSIS, 2, 6),
        (FAULT_LINES, 1.5, 4),
        (CAGE_LINES, 5, 4),
        (LOW, 3, 3),
        (OVERALL, 9, 3),
        (VELOCITY, 6, 4),
    ],
    "plan": [
        (BANDS, 8, 12),
        (FAULT_LINES, 14, 8),
        (LOW, 4, 3),
        (OVERALL, 12, 3),
        (VELOCITY, 10, 5),
    ],
    "act": [(BROAD, 6, 2.5), (LOW, 10, 3), (OVERALL, 20, 3), (VELOCITY, 20, 6)],
}
# Above this, friction and the sensor's mounting move a band by 20 dB for most of a bearing's life.
# Damage there shows as impacts, in the kurtosis and the lines.
HISS_HZ = 8000.0
SHORT_SECONDS = 0.5
KURTOSIS_ELSEWHERE_DB = 5.0


def own_limits(condition: Condition, n_recordings: int, spread: Array) -> Array:
    """Return a baseline's limits in its own condition, in dB, of shape (3, n_levels)."""
    limits = _apply_rules(n_recordings, spread)
    limits[:, hiss_bands(condition)] = np.inf
    # A short recording holds few cycles of the slow motion that makes up most of a velocity.
    if (condition.duration or 0) < SHORT_SECONDS:
        limits[:, VELOCITY] *= 2
    return limits


def limits_elsewhere(allowance_db: float, sensitivity: float) -> Array:
    """Return the limits in another condition, where a sound machine may be so much louder.

    The spectrum has another shape there, so only broad levels and impacts can be compared.
    """
    broad = [OVERALL, LOW, BROAD]
    limits = np.full_like(_WIDEST_LIMITS, np.inf)
    limits[:, broad] = _WIDEST_LIMITS[:, broad] / sensitivity + allowance_db
    limits[ALARMS.index("watch"), KURTOSIS] = KURTOSIS_ELSEWHERE_DB / sensitivity
    return limits


def hiss_bands(condition: Condition) -> Array:
    """Return the columns of the bands that are too high to raise an alarm by their level."""
    return np.flatnonzero(band_centres(condition.fs or 0) > HISS_HZ)


def youth(n_recordings: int) -> float:
    """Return how much wider the limits of a young baseline are: it may be of a cold machine."""
    return 1 + 6 / (n_recordings + 1)


def _apply_rules(n_recordings: int, spread: Array) -> Array:
    limits = np.full((len(ALARMS), N_LEVELS), np.inf)
    for row, alarm in zip(limits, ALARMS, strict=True):
        for columns, db, deviations in RULES[alarm]:
            row[columns] = np.maximum(db * youth(n_recordings), deviations * spread[columns])
    return limits


_WIDEST_LIMITS = _apply_rules(1, np.zeros(N_LEVELS))
