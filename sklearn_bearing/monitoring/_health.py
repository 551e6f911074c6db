"""An outlier detector for one measuring point."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any, Self, cast

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OutlierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from sklearn_bearing._utils.arrays import Array, as_float, with_channel_axis
from sklearn_bearing._utils.params import Interval, check_params
from sklearn_bearing._utils.validation import check_windows
from sklearn_bearing.diagnosis import STATUSES
from sklearn_bearing.geometry import Bearing, as_bearing
from sklearn_bearing.io import Recording
from sklearn_bearing.monitoring._baseline import Baseline, compare_with_nearest
from sklearn_bearing.monitoring._condition import Condition, as_load
from sklearn_bearing.monitoring._indicators import take_snapshot
from sklearn_bearing.monitoring._levels import measure_levels

Recordings = ArrayLike | Sequence[Recording]
# A channel's condition and levels, and why it is set aside, if it is.
Channel = tuple[Condition, Array, str | None]
SET_ASIDE = ("standstill", "dead")
SET_ASIDE_SCORE = -2.0


class HealthMonitor(OutlierMixin, BaseEstimator):
    """Score a point's recordings against its own healthy past.

    It reads band levels, impulsiveness, velocity and, given `bearing` and speeds, each fault's
    lines. Only a rise counts. Each channel, speed and load has a baseline of its own, a
    :class:`~sklearn_bearing.novelty.SpectrumNovelty`. At a speed or load without one, only a
    gross rise shows. Each recording is judged alone; `follow_point` adds persistence.

    Parameters
    ----------
    fs : float, optional
        Sampling rate in Hz of an array `X`. Without it, velocity and lines are not read.
    bearing : Bearing, str or tuple of four floats, optional
        The bearing, its designation or its orders.
    sensitivity : float, default=1
        Divides every limit in dB.

    Attributes
    ----------
    baselines_ : list of Baseline
        One for each channel and condition.
    offset_ : float
        -1: `decision_function` is `score_samples` less this.

    Examples
    --------
    >>> from sklearn_bearing.datasets import make_run_to_failure
    >>> from sklearn_bearing.monitoring import HealthMonitor
    >>> run = make_run_to_failure(n_recordings=30, random_state=0)
    >>> monitor = HealthMonitor(bearing="6205").fit(run[:12])
    >>> monitor.predict([run[13], run[-1]]), monitor.grade([run[13], run[-1]]).tolist()
    (array([ 1, -1]), ['ok', 'act'])
    """

    _parameter_constraints = {
        "fs": [Interval(Real, 0, None, closed="neither"), None],
        "bearing": [Bearing, str, tuple, list, None],
        "sensitivity": [Interval(Real, 0, None, closed="neither")],
    }
    _saved_state = ("baselines_", "offset_")

    def __init__(
        self,
        fs: float | None = None,
        bearing: Bearing | str | tuple[float, float, float, float] | None = None,
        *,
        sensitivity: float = 1.0,
    ) -> None:
        self.fs = fs
        self.bearing = bearing
        self.sensitivity = sensitivity

    def fit(
        self,
        X: Recordings,
        y: None = None,
        rpm: ArrayLike | None = None,
        load: ArrayLike | None = None,
    ) -> Self:
        """Learn the baselines.

        Parameters
        ----------
        X : list of Recording, or array-like of shape (n_recordings, [n_channels,] n_times)
            Healthy recordings, best 20 or more in each condition. A `Recording` brings its own
            rate, units, ``meta["rpm"]`` and ``meta["load"]``, and may be of any length.
        y : None
            Ignored.
        rpm, load : scalar or array-like of shape (n_recordings,), optional
            The speed and the load of each recording. What is given here must be given when
            scoring too.

        Returns
        -------
        self
        """
        check_params(self)
        groups: dict[Condition, list[Array]] = {}
        for channels in self._measure(X, rpm, load, reset=True):
            for condition, levels, flaw in channels:
                if not flaw:
                    known = next((each for each in groups if each.matches(condition)), condition)
                    groups.setdefault(known, []).append(levels)
        if not groups:
            raise ValueError(
                "X has nothing to learn from: each recording is constant, clipped or at standstill."
            )
        self.baselines_ = [Baseline.learn(*group) for group in groups.items()]
        self.offset_ = -1.0
        return self

    def grade(
        self, X: Recordings, rpm: ArrayLike | None = None, load: ArrayLike | None = None
    ) -> Array:
        """Give each recording the status that it alone calls for.

        Parameters
        ----------
        X : list of Recording, or array-like of shape (n_recordings, [n_channels,] n_times)
            As in `fit`.
        rpm, load : scalar or array-like of shape (n_recordings,), optional
            As in `fit`.

        Returns
        -------
        ndarray of str, of shape (n_recordings,)
            ``"ok"``, ``"watch"``, ``"plan"`` or ``"act"``; ``"learning"`` in a condition with
            under 5 healthy recordings; ``"standstill"`` or ``"dead"`` if it is set aside.
        """
        return np.array([status for status, _ in self._judge(X, rpm, load)])

    def score_samples(
        self, X: Recordings, rpm: ArrayLike | None = None, load: ArrayLike | None = None
    ) -> Array:
        """Return minus each recording's worst rise, as a share of its limit: under -1 is an alarm.

        A recording that is set aside shows nothing of the machine's health, and scores -2.
        The parameters are those of `grade`.
        """
        return np.array([score for _, score in self._judge(X, rpm, load)])

    def decision_function(
        self, X: Recordings, rpm: ArrayLike | None = None, load: ArrayLike | None = None
    ) -> Array:
        """Return `score_samples` shifted so that an alarm is negative."""
        return self.score_samples(X, rpm, load) - self.offset_

    def predict(
        self, X: Recordings, rpm: ArrayLike | None = None, load: ArrayLike | None = None
    ) -> Array:
        """Return -1 for a recording in alarm or set aside, and 1 for each other; see `grade`."""
        return np.where(self.decision_function(X, rpm, load) < 0, -1, 1)

    def fit_predict(self, X: Recordings, y: None = None, **conditions: Any) -> Array:
        """Call `fit` and then `predict`, both with the `conditions` ``rpm`` and ``load``."""
        return self.fit(X, **conditions).predict(X, **conditions)

    def _judge(
        self, X: Recordings, rpm: ArrayLike | None, load: ArrayLike | None
    ) -> Iterator[tuple[str, float]]:
        """Yield each recording's status and score, which are those of its worst channel."""
        check_is_fitted(self)
        for channels in self._measure(X, rpm, load, reset=False):
            self._check_known(channels)
            findings = [
                compare_with_nearest(self.baselines_, condition, levels, self.sensitivity)
                for condition, levels, flaw in channels
                if flaw not in SET_ASIDE
            ]
            running = [finding for finding in findings if not finding.is_standstill]
            if running:
                status = max((finding.status for finding in running), key=STATUSES.index)
                yield status, -max(max(finding.shares) for finding in running)
            elif findings:
                yield "standstill", SET_ASIDE_SCORE
            else:
                _, _, flaw = channels[0]
                yield str(flaw), SET_ASIDE_SCORE

    def _check_known(self, channels: list[Channel]) -> None:
        """Refuse a recording that no baseline can judge, which would otherwise pass as sound."""
        fitted = [_describe(baseline.condition) for baseline in self.baselines_]
        given = [_describe(condition) for condition, _, flaw in channels if flaw not in SET_ASIDE]
        if given and set(given).isdisjoint(fitted):
            raise ValueError(f"X has {given[0]}, but the monitor was fitted on {fitted[0]}.")

    def _measure(
        self, X: Recordings, rpm: ArrayLike | None, load: ArrayLike | None, *, reset: bool
    ) -> Iterator[list[Channel]]:
        bearing = None if self.bearing is None else as_bearing(self.bearing)
        if isinstance(X, list | tuple) and X and isinstance(X[0], Recording):
            speeds, loads = _one_each(rpm, "rpm", len(X)), _one_each(load, "load", len(X))
            for recording, speed, own_load in zip(X, speeds, loads, strict=True):
                yield _measure_recording(recording, bearing, rpm=speed, load=own_load)
            return
        windows = with_channel_axis(check_windows(self, cast(ArrayLike, X), reset=reset))
        n_recordings, _, n_times = windows.shape
        if n_times == 1:
            raise ValueError("X has 1 feature(s), but each row must hold a recording's samples.")
        speeds, loads = _one_each(rpm, "rpm", n_recordings), _one_each(load, "load", n_recordings)
        duration = self.fs and n_times / self.fs
        for window, speed, own_load in zip(windows, speeds, loads, strict=True):
            condition = Condition("", None, self.fs, speed, own_load, duration)
            yield list(_measure_window(as_float(window), condition, bearing))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags


def _measure_recording(
    recording: Recording, bearing: Bearing | None, **given: Any
) -> list[Channel]:
    meta = recording.meta | {name: value for name, value in given.items() if value is not None}
    snapshot = take_snapshot(replace(recording, meta=meta), bearing=bearing)
    return [(each.condition, each.levels, each.flaw) for each in snapshot.channels]


def _describe(condition: Condition) -> str:
    """Say what two recordings must share for one to be scored against the other."""
    name = f"channel {condition.channel!r}" if condition.channel else "a one-channel Recording"
    speed = "no rpm" if condition.rpm is None else "an rpm"
    load = "no load" if condition.load is None else "a load"
    return f"{name} in {condition.units or 'unknown units'}, with {speed} and {load}"


def _measure_window(
    window: Array, condition: Condition, bearing: Bearing | None
) -> Iterator[Channel]:
    for row, samples in enumerate(window):
        flaw = None
        if condition.rpm == 0:
            flaw = "standstill"
        elif np.ptp(samples) == 0:
            flaw = "dead"
        levels = measure_levels(samples, condition.fs, condition.rpm or None, bearing)
        yield replace(condition, channel=str(row)), levels, flaw


def _one_each(values: ArrayLike | None, name: str, n_recordings: int) -> list[Any]:
    given = np.ravel(np.asarray(values, dtype=object))
    if len(given) not in (1, n_recordings):
        raise ValueError(f"{name} has {len(given)} values for {n_recordings} recordings.")
    return [as_load(value) for value in np.broadcast_to(given, n_recordings)]
