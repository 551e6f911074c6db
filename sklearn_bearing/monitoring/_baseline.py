"""A channel's healthy past in one condition, and how far a recording has left it."""

import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing.monitoring._condition import Condition
from sklearn_bearing.monitoring._levels import (
    BANDS,
    BROAD,
    LINE_NAMES,
    LINES,
    N_BANDS,
    OVERALL,
    TOP_SHARE,
)
from sklearn_bearing.monitoring._limits import (
    ALARMS,
    hiss_bands,
    limits_elsewhere,
    own_limits,
    youth,
)
from sklearn_bearing.novelty import SpectrumNovelty

# So many recordings make a baseline that can vouch for a later one.
FEWEST_RECORDINGS = 5
MOST_RECORDINGS = 500
STANDSTILL_DB = 12.0
# How far above its median the 90th percentile of a normal distribution lies.
DEVIATIONS_TO_90 = 1.28
# A part is named when its lines have risen by so much, and by so much more than any other part's.
# A damaged race brings the shaft's lines with it, so those may be a little ahead.
NAMING_DB, LEAD_DB, SHAFT_LEAD_DB = 6.0, 3.0, 4.0


@dataclass(frozen=True, slots=True)
class Finding:
    """How one channel of one recording compares with its baseline.

    Attributes
    ----------
    shares : tuple of three floats
        The worst rise as a share of its limit for ``"watch"``, ``"plan"`` and ``"act"``.
    rise_db : float
        The overall level over the baseline's.
    headroom_db : float
        How much further a level must rise for ``"act"``.
    cause : int
        The column of the levels that gives the status.
    cause_db : float
        That column's rise.
    fault : str or None
        The part whose lines have clearly risen.
    is_firm : bool
        Whether the baseline is of this very condition, and holds enough recordings to call the
        machine sound. Otherwise only a gross rise shows.
    is_standstill : bool
        Whether the level is too far under the baseline for the machine to be running.
    hiss_db : float
        The greatest rise of a band above 8 kHz, which raises no alarm by itself.

    Examples
    --------
    >>> from sklearn_bearing.monitoring import Finding
    >>> Finding(shares=(2.0, 1.1, 0.4), is_firm=True).status
    'plan'
    """

    shares: tuple[float, ...] = (0.0, 0.0, 0.0)
    rise_db: float = 0.0
    headroom_db: float = np.inf
    cause: int = OVERALL
    cause_db: float = 0.0
    fault: str | None = None
    is_firm: bool = False
    is_standstill: bool = False
    hiss_db: float = 0.0

    @property
    def status(self) -> str:
        """The highest alarm whose limit is passed; else ``"ok"``, or ``"learning"``."""
        for alarm, reached in zip(ALARMS[::-1], self.shares[::-1], strict=True):
            if reached > 1:
                return alarm
        return "ok" if self.is_firm else "learning"


@dataclass(frozen=True, eq=False)
class Baseline:
    """What one channel was like in one condition, while the machine was sound.

    Parameters
    ----------
    condition : Condition
        Where it applies.
    detector : SpectrumNovelty
        Fitted on the levels of the healthy recordings.
    spread : ndarray of shape (n_levels,)
        The standard deviation of each level, in dB.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_bearing.monitoring import HealthMonitor
    >>> X = np.random.default_rng(0).normal(size=(20, 2048))
    >>> [baseline] = HealthMonitor().fit(X).baselines_
    >>> baseline.n_recordings
    20
    """

    condition: Condition
    detector: SpectrumNovelty
    spread: Array

    @classmethod
    def learn(cls, condition: Condition, levels: Sequence[Array]) -> Self:
        """Fit a baseline for `condition` on the `levels` of each healthy recording."""
        thinned = np.array(levels[:: 1 + (len(levels) - 1) // MOST_RECORDINGS])
        detector = SpectrumNovelty(n_bands=N_BANDS, between=(0, TOP_SHARE))
        detector.fit_profiles(thinned[:, np.newaxis])
        spread = detector.spread_[0].copy()
        # Lines are cut off at the noise, so only their upper tail shows how much they scatter.
        middle, high = np.quantile(thinned[:, LINES], [0.5, 0.9], axis=0)
        spread[LINES] = np.maximum(spread[LINES], (high - middle) / DEVIATIONS_TO_90)
        return cls(condition, detector, spread)

    @property
    def n_recordings(self) -> int:
        """How many recordings it rests on."""
        return len(self.detector.profiles_)

    @cached_property
    def limits(self) -> Array:
        """The rise in dB of each level that gives each alarm, of shape (3, n_levels)."""
        return own_limits(self.condition, self.n_recordings, self.spread)

    @cached_property
    def _hiss_bands(self) -> Array:
        return hiss_bands(self.condition)

    def compare(self, condition: Condition, levels: Array, sensitivity: float = 1.0) -> Finding:
        """Compare a recording's `levels`, taken in `condition`, at the monitor's `sensitivity`."""
        is_own = self.condition.matches(condition)
        rises = levels - self.detector.center_[0]
        # The middle one of the bands' rises moves only once most of the spectrum has.
        rises[BROAD] = statistics.median(rises[BANDS].tolist())
        if is_own:
            limits = self.limits / sensitivity
            still_db = STANDSTILL_DB * youth(self.n_recordings) ** 0.5
        else:
            limits = limits_elsewhere(self.condition.allowance_db(condition), sensitivity)
            still_db = 2 * STANDSTILL_DB + condition.allowance_db(self.condition)
        # A resonance that moves lifts one band as it lowers another, whereas damage only adds.
        growth = rises.copy()
        growth[BANDS] += min(rises[BANDS].min(), 0)

        shares = growth / limits
        worst = shares.max(axis=1).tolist()
        alarm = max((row for row, share in enumerate(worst) if share > 1), default=0)
        cause = int(shares[alarm].argmax())
        return Finding(
            shares=tuple(worst),
            rise_db=float(rises[OVERALL]),
            headroom_db=float((limits[-1] - growth).min()),
            cause=cause,
            cause_db=float(rises[cause]),
            fault=_leading_part(rises[LINES].tolist()) if is_own else None,
            is_firm=is_own and self.n_recordings >= FEWEST_RECORDINGS,
            is_standstill=bool(-rises[OVERALL] > still_db),
            hiss_db=float(rises[self._hiss_bands].max(initial=0)) if is_own else 0.0,
        )


def compare_with_nearest(
    baselines: Iterable[Baseline], condition: Condition, levels: Array, sensitivity: float
) -> Finding:
    """Compare levels with their condition's baseline, or else with that of the nearest one."""
    others = []
    for baseline in baselines:
        if baseline.condition.matches(condition):
            return baseline.compare(condition, levels, sensitivity)
        if baseline.condition.is_comparable(condition):
            others.append(baseline)
    if not others:
        return Finding()
    nearest = min(others, key=lambda baseline: baseline.condition.distance_db(condition))
    return nearest.compare(condition, levels, sensitivity)


def _leading_part(rises: list[float]) -> str | None:
    *parts, shaft = rises
    second, first = sorted(parts)[-2:]
    is_clear = first > max(NAMING_DB, second + LEAD_DB, shaft - SHAFT_LEAD_DB)
    return LINE_NAMES[parts.index(first)] if is_clear else None
