"""Random changes of speed."""

from functools import cache
from numbers import Real
from typing import Any

import numpy as np

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing._utils.params import Interval
from sklearn_bearing._utils.random import Seed
from sklearn_bearing.augmentation._backend import Values, backend_of
from sklearn_bearing.augmentation._base import Augmenter, takes_tensors

# Linear interpolation would dull the high resonances, which tell faults apart.
_N_TAPS = 16
_N_PHASES = 512


class SpeedAugmenter(Augmenter):
    """Play training windows a little faster or slower, as a change of load does.

    Every frequency moves by the same factor, resonances too, so this imitates changes of a few
    percent and not another operating speed. A window keeps its length: a faster one is
    completed with its mirror image.

    .. warning:: Only ``fit_transform`` changes windows. ``transform`` is the identity, so that a
       ``Pipeline`` leaves test data alone.

    Parameters
    ----------
    max_change : float, default=0.03
        Each window's speed is multiplied by a factor drawn from ``1 ± max_change``.
    probability : float, default=0.5
        Share of the windows that are changed. The rest show the resonances where they truly are.
    random_state : int, RandomState or None, default=None
        Seed of the factors.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_bearing import SpeedAugmenter
    >>> X = np.tile(np.sin(2 * np.pi * 0.1 * np.arange(1000)), (50, 1))
    >>> changed = SpeedAugmenter(max_change=0.05, random_state=0).fit_transform(X)
    >>> peaks = np.abs(np.fft.rfft(changed)).argmax(axis=1)
    >>> bool(95 <= peaks.min() < 100 < peaks.max() <= 105)
    True
    """

    _parameter_constraints: dict[str, Any] = {
        **Augmenter._parameter_constraints,
        "max_change": [Interval(Real, 0, 0.5, closed="both")],
    }

    def __init__(
        self, max_change: float = 0.03, probability: float = 0.5, random_state: Seed = None
    ) -> None:
        self.max_change = max_change
        self.probability = probability
        self.random_state = random_state

    @takes_tensors
    def _change(self, X: Values, rng: np.random.Generator) -> Values:
        backend, n_times = backend_of(X), X.shape[-1]
        speeds = 1 + rng.uniform(-self.max_change, self.max_change, size=len(X))
        margin = int(n_times * max(speeds.max() - 1, 0) / 2) + _N_TAPS
        padded = backend.mirror(X, margin)
        # Each window is stretched about its middle.
        firsts = (padded.shape[-1] - 1 - speeds * (n_times - 1)) / 2 - (_N_TAPS // 2 - 1)
        return backend.interpolate(padded, firsts, speeds, _sinc_table(), n_times)


@cache
def _sinc_table() -> Array:
    offsets = np.arange(_N_TAPS) - (_N_TAPS // 2 - 1) - np.arange(_N_PHASES)[:, None] / _N_PHASES
    taps = np.sinc(offsets) * np.cos(np.pi * offsets / _N_TAPS) ** 2
    return taps / taps.sum(axis=1, keepdims=True)
