"""VMD-SVM with its settings found by a WGWOA search."""

import math
from collections.abc import Callable
from numbers import Integral

import numpy as np
from scipy.signal import hilbert
from scipy.stats import entropy
from sklearn.utils.class_weight import compute_sample_weight

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing._utils.params import Interval
from sklearn_bearing._utils.random import Seed
from sklearn_bearing.classifiers._svm import SVMClassifier
from sklearn_bearing.classifiers._targets import ClassWeight, last_of_each_class
from sklearn_bearing.classifiers._vmd_svm import BaseVMDSVM
from sklearn_bearing.decomposition import VMDTransformer
from sklearn_bearing.optimize import wgwoa

_N_PROBE_WINDOWS = 20
_MAX_PROBE_ROWS = 1000
# The bounds of the two searches.
_N_MODES = (3, 10)
_LOG_ALPHA = (math.log(200), math.log(5000))
_LOG10_C = (-1, 3)
_LOG10_GAMMA = (-3, 0)


class WGWOAVMDSVMClassifier(BaseVMDSVM):
    """`VMDSVMClassifier` that searches its settings on the training windows (Zhou et al. 2022).

    One search picks 3 to 10 modes and an alpha of 200 to 5,000, for the least envelope entropy
    of the most impulsive mode. A second picks the SVM's ``C`` (0.1 to 1,000) and ``gamma``
    (0.001 to 1), scored on the last third of each class.

    Parameters
    ----------
    n_wolves : int, default=6
        Candidates in each round.
    n_iter : int, default=6
        Rounds after the random start.
    class_weight : dict, "balanced" or None, default=None
        Factor of ``C`` for each label.
    n_jobs : int or None, default=None
        Threads for the decomposition.
    random_state : int, RandomState or None, default=None
        Seed of both searches.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels.
    vmd_ : VMDTransformer
        The decomposition, with the chosen ``n_modes`` and ``alpha``.
    svm_ : SVMClassifier
        The fitted machine, with the chosen ``C`` and ``gamma``.

    Examples
    --------
    >>> from sklearn_bearing import WGWOAVMDSVMClassifier
    >>> from sklearn_bearing.datasets import cut_windows, make_recordings
    >>> windows = cut_windows(make_recordings(random_state=0), length=512, n_per_recording=2)
    >>> model = WGWOAVMDSVMClassifier(n_iter=1, random_state=0).fit(windows.X, windows.y)
    >>> 3 <= model.vmd_.n_modes <= 10
    True
    """

    _parameter_constraints = {
        "n_wolves": [Interval(Integral, 3, None, closed="left")],
        "n_iter": [Interval(Integral, 0, None, closed="left")],
        "class_weight": SVMClassifier._parameter_constraints["class_weight"],
        "n_jobs": [Integral, None],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        n_wolves: int = 6,
        n_iter: int = 6,
        *,
        class_weight: ClassWeight = None,
        n_jobs: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.n_wolves = n_wolves
        self.n_iter = n_iter
        self.class_weight = class_weight
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _choose_vmd(self, windows: Array) -> VMDTransformer:
        stride = math.ceil(len(windows) / _N_PROBE_WINDOWS)
        probe = windows[::stride]

        def make_vmd(point: Array) -> VMDTransformer:
            n_modes, log_alpha = point
            return VMDTransformer(round(n_modes), alpha=float(np.exp(log_alpha)))

        def envelope_entropy(point: Array) -> float:
            modes = make_vmd(point).fit_transform(probe)
            envelopes = np.abs(hilbert(modes)) + 1e-30  # a silent mode has no entropy otherwise
            of_most_impulsive_mode = entropy(envelopes, axis=-1).min(axis=1)
            return float(of_most_impulsive_mode.mean())

        return make_vmd(self._search(envelope_entropy, [_N_MODES, _LOG_ALPHA]))

    def _choose_svm(self, features: Array, labels: Array) -> SVMClassifier:
        # Thinned class by class, so that a rare class stays.
        stride = math.ceil(len(labels) / _MAX_PROBE_ROWS)
        by_class = [np.flatnonzero(labels == label) for label in self.classes_]
        rows = np.concatenate([of_class[::stride] for of_class in by_class])
        X, y = features[rows], labels[rows]
        held = last_of_each_class(y, 1 / 3)
        weights = compute_sample_weight(self.class_weight, y)[held]

        def make_svm(point: Array) -> SVMClassifier:
            C, gamma = (10**point).tolist()
            return SVMClassifier(C, gamma, class_weight=self.class_weight)

        def error_and_doubt(point: Array) -> float:
            svm = make_svm(point).fit(X[~held], y[~held])
            probabilities = svm.predict_proba(X[held])
            is_wrong = svm.classes_[probabilities.argmax(axis=1)] != y[held]
            # Doubt ranks the many candidates that make no error.
            doubt = 1 - probabilities.max(axis=1).mean()
            return float(np.average(is_wrong, weights=weights) + 0.01 * doubt)

        return make_svm(self._search(error_and_doubt, [_LOG10_C, _LOG10_GAMMA]))

    def _search(self, cost: Callable[[Array], float], bounds: list[tuple[float, float]]) -> Array:
        return wgwoa(
            cost, bounds, n_wolves=self.n_wolves, n_iter=self.n_iter, random_state=self.random_state
        ).x
