"""Random ripples on the low part of the spectrum."""

from functools import lru_cache
from numbers import Real
from typing import Any

import numpy as np
from scipy.fft import rfftfreq

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing._utils.params import Interval
from sklearn_bearing._utils.random import Seed
from sklearn_bearing.augmentation._backend import Values, backend_of
from sklearn_bearing.augmentation._base import Augmenter, takes_tensors

_N_WAVES = 64


class RippleAugmenter(Augmenter):
    """Raise and lower the low frequencies of training windows, along a random curve.

    Another speed changes the shape of each impact, and the delay between a ball's entry into a
    fault and its exit. That reshapes the low spectrum and leaves the high resonances alone. A
    model trained on such ripples learns which part to trust.

    .. warning:: Only ``fit_transform`` changes windows. ``transform`` is the identity, so that a
       ``Pipeline`` leaves test data alone.

    Parameters
    ----------
    ripple_db : float, default=7
        Standard deviation of the gain at the lowest frequencies, in dB.
    corner : float, default=0.1
        Frequency at which the ripple has fallen to half of that, in cycles per sample.
    probability : float, default=0.7
        Share of the windows that are changed.
    random_state : int, RandomState or None, default=None
        Seed of the curves. The channels of a window share one.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_bearing.augmentation import RippleAugmenter
    >>> low, high = (np.tile(np.sin(step * np.arange(1000)), (50, 1)) for step in (0.1, 3))
    >>> augmenter = RippleAugmenter(probability=1, random_state=0)
    >>> [bool(np.ptp(augmenter.fit_transform(X).std(axis=1)) > 0.2) for X in (low, high)]
    [True, False]
    """

    _parameter_constraints: dict[str, Any] = {
        **Augmenter._parameter_constraints,
        "ripple_db": [Interval(Real, 0, 40, closed="both")],
        "corner": [Interval(Real, 0, None, closed="neither")],
    }

    def __init__(
        self,
        ripple_db: float = 7,
        corner: float = 0.1,
        probability: float = 0.7,
        random_state: Seed = None,
    ) -> None:
        self.ripple_db = ripple_db
        self.corner = corner
        self.probability = probability
        self.random_state = random_state

    @takes_tensors
    def _change(self, X: Values, rng: np.random.Generator) -> Values:
        backend, n_times = backend_of(X), X.shape[-1]
        nepers = float(self.ripple_db * np.log(10) / 20)
        heights = nepers * rng.standard_normal((len(X), _N_WAVES), dtype=np.float32)
        curves = backend.put(heights) @ backend.put(_waves(n_times, self.corner))
        spectra = backend.rfft(X)
        spectra *= backend.xp.exp(curves)[:, None]
        return backend.irfft(spectra, n_times)


@lru_cache(maxsize=4)
def _waves(n_times: int, corner: float) -> Array:
    """Return cosines over frequency, finest at the low end, whose random sum has unit variance."""
    frequencies = rfftfreq(n_times)
    waves = np.cos(np.pi * np.outer(np.arange(1, _N_WAVES + 1), np.sqrt(2 * frequencies)))
    waves *= np.sqrt(2 / _N_WAVES) / (1 + (frequencies / corner) ** 2)
    waves[:, 0] = 0  # a sensor's offset stays
    return waves.astype(np.float32)
