"""An outlier detector on spectra."""

import math
from dataclasses import replace
from numbers import Integral, Real
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OutlierMixin
from sklearn.utils import Tags, check_consistent_length, gen_batches
from sklearn.utils.validation import check_is_fitted

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing._utils.labels import normal_labels
from sklearn_bearing._utils.params import Interval, check_params
from sklearn_bearing._utils.validation import check_windows
from sklearn_bearing.novelty import _limits
from sklearn_bearing.novelty._departure import Departure
from sklearn_bearing.novelty._noise_floor import SNRS_DB, add_floor, allow_for_noise
from sklearn_bearing.novelty._periodicity import periodicity, periodicity_limit
from sklearn_bearing.novelty._profile import BETWEEN, N_BANDS, pool_profiles, spectrum_profile

# A normal distribution's standard deviation, in median absolute deviations.
_MAD_TO_DEVIATION = 1.4826
_WINDOWS_AT_ONCE = 1024


class SpectrumNovelty(OutlierMixin, BaseEstimator):
    """Tell whether a signal's spectrum, level and impacts are like those that were seen.

    It keeps a profile of each training recording. Its limits come from holding out each
    recording's condition in turn, and measuring how far it is from the rest of its label.
    With few recordings they lean on usual values, which alone allow about 4 dB in shape,
    7 dB in level and 3 dB in kurtosis. Use the same units throughout: level is evidence.

    A whole recording is also unfamiliar if its impacts repeat far more clearly than any in
    training, which is how a mild fault shows before it changes the spectrum. If it fits no label
    as it is, it may fit one over a higher floor of white noise, down to an SNR of -6 dB. That
    excuses no level of a healthy label, or of any label if none is named as healthy.

    Parameters
    ----------
    false_reject : float, default=0.05
        The share of recordings from a new condition that it aims to refuse by mistake.
    n_bands : int, default=56
        Bands of the profile.
    between : tuple of two floats, default=(0, 0.875)
        What the bands cover, as for :func:`spectrum_profile`.
    segment : int, optional
        Samples per segment of Welch's method. The default is the whole window.

    Attributes
    ----------
    labels_ : ndarray of shape (n_labels,)
        The sorted labels; without `y`, a single 0.
    profiles_ : ndarray of shape (n_recordings, n_channels, n_bands + 1)
        Each recording's :func:`spectrum_profile`.
    targets_ : ndarray of shape (n_recordings,)
        Each recording's place in `labels_`.
    limits_ : ndarray of shape (n_labels, 3)
        The most that a long recording may differ in shape, level and kurtosis, in dB.
    scatter_ : ndarray of shape (n_labels, 3)
        How far single windows stray from their own recording. It widens the limits for a
        short signal.
    periodicity_limits_ : ndarray of shape (n_labels,)
        The most that a line of the envelope spectrum may stand out, in dB; NaN where unknown.
    center_, spread_ : ndarray of shape (n_channels, n_bands + 1)
        The median of the profiles, and their robust standard deviation.
    offset_ : float
        -1: `decision_function` is `score_samples` less this.

    Examples
    --------
    >>> from sklearn_bearing import SpectrumNovelty
    >>> from sklearn_bearing.datasets import cut_windows, make_recordings
    >>> windows = cut_windows(make_recordings(severities=[3], random_state=0))
    >>> healthy = windows[windows.y == "normal"]
    >>> detector = SpectrumNovelty().fit(healthy.X, groups=healthy.meta["recording"])
    >>> detector.predict([healthy.X[0], 10 * healthy.X[0], windows.X[-1]])
    array([ 1, -1, -1])
    """

    _parameter_constraints = {
        "false_reject": [Interval(Real, 0, 1, closed="neither")],
        "n_bands": [Interval(Integral, 1, None, closed="left")],
        "between": [tuple, list],
        "segment": [Interval(Integral, 1, None, closed="left"), None],
    }
    _saved_state = (
        "labels_",
        "profiles_",
        "targets_",
        "limits_",
        "scatter_",
        "periodicity_limits_",
        "center_",
        "spread_",
        "offset_",
    )
    __metadata_request__fit = {"groups": True, "conditions": True}

    def __init__(
        self,
        false_reject: float = 0.05,
        *,
        n_bands: int = N_BANDS,
        between: tuple[float, float] = BETWEEN,
        segment: int | None = None,
    ) -> None:
        self.false_reject = false_reject
        self.n_bands = n_bands
        self.between = between
        self.segment = segment

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        conditions: ArrayLike | None = None,
    ) -> Self:
        """Learn what is familiar.

        Parameters
        ----------
        X : array-like of shape (n_windows, n_times) or (n_windows, n_channels, n_times)
            Windows.
        y : array-like of shape (n_windows,), optional
            Labels. A signal must then fit one label in every respect.
        groups : array-like of shape (n_windows,), optional
            Each window's recording. Without it, runs of neighbouring rows stand in for
            recordings, and the limits are tighter than a new condition needs.
        conditions : array-like of shape (n_windows,), optional
            Each window's load or speed. Without it, single recordings are held out.

        Returns
        -------
        self
        """
        check_params(self)
        windows = check_windows(self, X, reset=True)
        profiles = self._profile(windows)
        check_consistent_length(profiles, y, groups, conditions)
        labels = np.zeros(len(profiles), dtype=int) if y is None else np.ravel(np.asarray(y))
        recordings = _recordings(labels, groups)
        firsts = [rows[0] for rows in recordings]
        pooled = np.array([pool_profiles(profiles[rows]) for rows in recordings])
        known = None if conditions is None else np.asarray(conditions)[firsts]
        self.fit_profiles(pooled, labels[firsts], known)

        strays = np.empty((len(profiles), 3))
        for rows, own in zip(recordings, pooled, strict=True):
            strays[rows] = _limits.distances(profiles[rows], own[np.newaxis])
        usual = 1 - self.false_reject
        self.scatter_ = np.array(
            [np.quantile(strays[labels == label], usual, axis=0) for label in self.labels_]
        )
        periodicities = np.array([periodicity(windows[rows]) for rows in recordings])
        self.periodicity_limits_ = np.array(
            [periodicity_limit(periodicities[rows]) for rows in self._label_rows()]
        )
        return self

    def fit_profiles(
        self, profiles: ArrayLike, y: ArrayLike | None = None, conditions: ArrayLike | None = None
    ) -> Self:
        """Learn from stored profiles, so that the samples need not be kept.

        Parameters
        ----------
        profiles : array-like of shape (n_recordings, n_channels, n_columns)
            From :func:`spectrum_profile`. Further columns in dB may follow the kurtosis; they
            get a centre and a spread only.
        y : array-like of shape (n_recordings,), optional
            Labels.
        conditions : array-like of shape (n_recordings,), optional
            Loads or speeds.

        Returns
        -------
        self
        """
        given = np.asarray(profiles, dtype=float)
        self.center_ = np.median(given, axis=0)
        self.spread_ = _MAD_TO_DEVIATION * np.median(np.abs(given - self.center_), axis=0)
        self.profiles_ = given[..., : self.n_bands + 1]
        labels = np.zeros(len(given), dtype=int) if y is None else np.asarray(y)
        self.labels_, self.targets_ = np.unique(labels, return_inverse=True)
        states = np.zeros(len(given)) if conditions is None else np.asarray(conditions).astype(str)
        held_out = [
            _limits.held_out_distances(self.profiles_[rows], states[rows])
            for rows in self._label_rows()
        ]
        self.limits_ = _limits.limits(held_out, self.false_reject)
        self.scatter_ = np.zeros_like(self.limits_)
        self.periodicity_limits_ = np.full(len(self.labels_), np.nan)
        self.offset_ = -1.0
        return self

    def compare(self, X: ArrayLike) -> Departure:
        """Compare one recording with each label.

        Parameters
        ----------
        X : array-like of shape (n_windows, n_times) or (n_windows, n_channels, n_times)
            The windows of that recording.

        Returns
        -------
        Departure
            With one row.
        """
        windows = self._check(X)
        pooled = pool_profiles(self._profile(windows))[np.newaxis]
        departure = self._depart(pooled, len(windows))
        if departure.at_any_gain.min() > 1:
            in_noise = [self._depart(pooled, len(windows), snr_db) for snr_db in SNRS_DB]
            is_healthy = np.isin(self.labels_, normal_labels(self.labels_) or self.labels_)
            departure = allow_for_noise(departure, in_noise, is_healthy)
        multiples = np.nan_to_num(periodicity(windows) / self.periodicity_limits_)
        return replace(departure, periodicity=multiples[np.newaxis])

    def compare_profiles(self, profiles: ArrayLike, n_windows: int = 1) -> Departure:
        """Compare each of several profiles with each label.

        Parameters
        ----------
        profiles : array-like of shape (n_signals, n_channels, n_columns)
            As for `fit_profiles`.
        n_windows : int, default=1
            How many windows each is the mean of.

        Returns
        -------
        Departure
        """
        check_is_fitted(self)
        given = np.asarray(profiles, dtype=float)[..., : self.n_bands + 1]
        return self._depart(given, n_windows)

    def score_samples(self, X: ArrayLike) -> Array:
        """Return minus each window's novelty to its nearest label: under -1 is unfamiliar.

        Parameters
        ----------
        X : array-like of shape (n_windows, n_times) or (n_windows, n_channels, n_times)
            Windows of the shape seen in `fit`.

        Returns
        -------
        ndarray of shape (n_windows,)
        """
        profiles = self._profile(self._check(X))
        batches = gen_batches(len(profiles), _WINDOWS_AT_ONCE)
        departures = (self.compare_profiles(profiles[rows]) for rows in batches)
        return -np.concatenate([departure.novelty.min(axis=1) for departure in departures])

    def decision_function(self, X: ArrayLike) -> Array:
        """Return `score_samples` shifted so that an unfamiliar window is negative."""
        return self.score_samples(X) - self.offset_

    def predict(self, X: ArrayLike) -> Array:
        """Return 1 for each familiar window and -1 for each other; `X` is `score_samples`'s."""
        return np.where(self.decision_function(X) < 0, -1, 1)

    def _depart(self, profiles: Array, n_windows: int, snr_db: float = np.inf) -> Departure:
        """Compare with the training recordings as they would be in white noise at `snr_db`."""
        known, visible = add_floor(self.profiles_, snr_db)
        by_label = self._label_rows()
        found = np.stack([_limits.distances(profiles, known[rows]) for rows in by_label], axis=1)
        # Noise makes all spectra alike, so a difference that it leaves counts for more.
        found[..., 0] /= [visible[rows].mean() for rows in by_label]
        allowed = np.hypot(self.limits_, self.scatter_ / math.sqrt(n_windows))
        multiples = np.hypot(found, _limits.RESOLUTION) / allowed
        shape, level, impulsiveness = np.moveaxis(multiples, -1, 0)
        over = [_limits.level_over_nearest(profiles, known[rows]) for rows in by_label]
        return Departure(shape, level, impulsiveness, np.zeros_like(shape), np.column_stack(over))

    def _check(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        if not hasattr(self, "window_shape_"):  # fitted on profiles, which any length has
            return np.asarray(X)
        return check_windows(self, X, reset=False)

    def _profile(self, X: Array) -> Array:
        return spectrum_profile(X, n_bands=self.n_bands, between=self.between, segment=self.segment)

    def _label_rows(self) -> list[Array]:
        return [np.flatnonzero(self.targets_ == target) for target in range(len(self.labels_))]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags


def _recordings(labels: Array, groups: ArrayLike | None) -> list[Array]:
    """List the rows of each recording. One that holds several labels counts once for each."""
    recordings = []
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        if groups is None:
            recordings += np.array_split(rows, math.isqrt(len(rows)))
        else:
            names = np.asarray(groups)[rows].astype(str)
            recordings += [rows[names == name] for name in np.unique(names)]
    return recordings
