"""Permutation entropy (Bandt and Pompe)."""

import math
from numbers import Integral

import numpy as np
from scipy.special import entr

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing._utils.params import Interval
from sklearn_bearing.features._base import ChannelFeatures


class PermutationEntropy(ChannelFeatures):
    """How evenly short runs of samples take each possible ordering, from 0 to 1.

    The output has shape ``(n_windows, n_channels)``. A window shorter than one run gives 0.

    Parameters
    ----------
    order : int, default=4
        Samples in a run, from 2 to 7.
    delay : int, default=1
        Distance between them, in samples.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_bearing import PermutationEntropy
    >>> ramp, noise = np.arange(4096.0), np.random.default_rng(0).normal(size=4096)
    >>> PermutationEntropy().fit_transform([ramp, noise]).round(2).ravel()
    array([0., 1.])
    """

    _parameter_constraints = {
        "order": [Interval(Integral, 2, 7, closed="both")],
        "delay": [Interval(Integral, 1, None, closed="left")],
    }

    def __init__(self, order: int = 4, *, delay: int = 1) -> None:
        self.order = order
        self.delay = delay

    def _names(self) -> list[str]:
        return ["permutation_entropy"]

    def _features(self, block: Array) -> Array:
        signals = block.reshape(-1, block.shape[-1])
        n_runs = max(0, signals.shape[1] - (self.order - 1) * self.delay)
        samples = [signals[:, i * self.delay :][:, :n_runs] for i in range(self.order)]
        # The Lehmer code numbers each ordering without sorting.
        codes = np.zeros((len(signals), n_runs), dtype=np.uint16)
        for i, sample in enumerate(samples):
            codes *= self.order - i
            for later in samples[i + 1 :]:
                codes += later < sample
        n_orderings = math.factorial(self.order)
        counts = np.array([np.bincount(row, minlength=n_orderings) for row in codes])
        entropy = entr(counts / max(n_runs, 1)).sum(axis=1) / math.log(n_orderings)
        return entropy.reshape(len(block), -1, 1)
