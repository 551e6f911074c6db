"""VMD-SVM with its settings found by a WGWOA search."""

from collections.abc import Callable
from numbers import Integral

import numpy as np
from scipy.signal import hilbert
from scipy.stats import entropy

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing._utils.params import Interval
from sklearn_bearing._utils.random import Seed
from sklearn_bearing.classifiers._svm import SVMClassifier
from sklearn_bearing.classifiers._targets import last_of_each_class
from sklearn_bearing.classifiers._vmd_svm import BaseVMDSVM
from sklearn_bearing.decomposition import VMDTransformer
from sklearn_bearing.optimize import wgwoa

_N_PROBE_WINDOWS = 20
_MAX_PROBE_ROWS = 1000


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
        "n_jobs": [Integral, None],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        n_wolves: int = 6,
        n_iter: int = 6,
        *,
        n_jobs: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.n_wolves = n_wolves
        self.n_iter = n_iter
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _choose_vmd(self, windows: Array) -> VMDTransformer:
        probe = windows[:: -(-len(windows) // _N_PROBE_WINDOWS)]

        def make(point: Array) -> VMDTransformer:
            return VMDTransformer(round(point[0]), alpha=float(np.exp(point[1])))

        def envelope_entropy(point: Array) -> float:
            envelopes = np.abs(hilbert(make(point).fit_transform(probe))) + 1e-30
            return float(entropy(envelopes, axis=-1).min(axis=1).mean())

        return make(self._search(envelope_entropy, [(3, 10), (np.log(200), np.log(5000))]))

    def _choose_svm(self, features: Array, targets: Array) -> SVMClassifier:
        # Thinned class by class, so that a rare class stays.
        stride = -(-len(targets) // _MAX_PROBE_ROWS)
        rows = np.concatenate([np.flatnonzero(targets == t)[::stride] for t in np.unique(targets)])
        X, y = features[rows], targets[rows]
        held = last_of_each_class(y, 1 / 3)

        def make(point: Array) -> SVMClassifier:
            return SVMClassifier(*(10**point).tolist())

        def doubt(point: Array) -> float:
            # Smoother than the error rate, which many candidates bring to zero.
            probabilities = make(point).fit(X[~held], y[~held]).predict_proba(X[held])
            wrong = probabilities.argmax(axis=1) != y[held]
            return float(wrong.mean() + 0.01 * (1 - probabilities.max(axis=1).mean()))

        return make(self._search(doubt, [(-1, 3), (-3, 0)]))

    def _search(self, cost: Callable[[Array], float], bounds: list[tuple[float, float]]) -> Array:
        return wgwoa(
            cost, bounds, n_wolves=self.n_wolves, n_iter=self.n_iter, random_state=self.random_state
        ).x
