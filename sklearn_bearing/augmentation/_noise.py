"""White Gaussian noise at a stated signal-to-noise ratio."""

from functools import cache
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri
from sklearn.utils import check_array

from sklearn_bearing._utils.arrays import Array, as_float, with_channel_axis
from sklearn_bearing._utils.blocks import map_blocks
from sklearn_bearing._utils.params import Interval, StrOptions, validate_params
from sklearn_bearing._utils.random import Seed, Stream, make_generator
from sklearn_bearing._utils.validation import check_windows
from sklearn_bearing.augmentation._base import Augmenter

_REFERENCES = StrOptions({"window", "set"})


@validate_params(
    {
        "snr_db": [Interval(Real, -np.inf, np.inf, closed="right")],
        "random_state": ["random_state"],
        "reference": [_REFERENCES],
    },
    prefer_skip_nested_validation=True,
)
def add_noise(
    X: ArrayLike, snr_db: float, random_state: Seed = None, *, reference: str = "window"
) -> Array:
    """Return a copy of `X` with white Gaussian noise added.

    Parameters
    ----------
    X : array-like of shape (n_times,), (n_windows, n_times) or (n_windows, n_channels, n_times)
        One signal or many windows, in any units.
    snr_db : float
        Signal-to-noise ratio in dB. The signal's power is measured without its mean.
    random_state : int, RandomState or None, default=None
        Seed of the noise. An augmenter with the same seed draws other noise.
    reference : {"window", "set"}, default="window"
        Whose power sets the noise level of a channel: each window's own, or the mean of all.
        With ``"window"`` the noise carries the window's amplitude, and so part of its label.

    Returns
    -------
    ndarray of the shape of X

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_bearing.augmentation import add_noise
    >>> clean = np.sin(np.arange(100_000))
    >>> noise = add_noise(clean, snr_db=-6, random_state=0) - clean
    >>> round(10 * np.log10(clean.var() / noise.var()))
    -6
    """
    clean = as_float(check_array(X, ensure_2d=False, allow_nd=True, input_name="X"))
    windows = with_channel_axis(np.atleast_2d(clean))
    rms = _set_rms(windows) if reference == "set" else _window_rms(windows)
    rng = make_generator(random_state, Stream.TESTING)
    noisy = rng.standard_normal(windows.shape, dtype=windows.dtype)
    noisy *= rms * 10 ** (-snr_db / 20)
    noisy += windows
    return noisy.reshape(clean.shape)


class WhiteNoiseAugmenter(Augmenter):
    """Add white Gaussian noise to training windows.

    .. warning:: Only ``fit_transform`` adds noise. ``transform`` is the identity, so that a
       ``Pipeline`` leaves test data clean.

    Parameters
    ----------
    snr_db : float or (float, float), default=(-10, 10)
        Signal-to-noise ratio in dB, or the range from which each window draws its own. A model
        trained at one level alone fails on clean data.
    probability : float, default=0.8
        Share of the windows that get noise.
    reference : {"window", "set"}, default="window"
        Whose power sets the noise level: each window's own, or the training set's.
    random_state : int, RandomState or None, default=None
        Seed of the noise.

    Attributes
    ----------
    rms_ : ndarray of shape (n_channels, 1)
        Root mean square of the training windows, without their means.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_bearing import WhiteNoiseAugmenter
    >>> X = np.sin(np.arange(4000.0)).reshape(4, 1000)
    >>> augmenter = WhiteNoiseAugmenter(snr_db=0, probability=1, random_state=0)
    >>> np.array_equal(augmenter.fit_transform(X), X), np.array_equal(augmenter.transform(X), X)
    (False, True)
    """

    _parameter_constraints: dict[str, Any] = {
        **Augmenter._parameter_constraints,
        "snr_db": [Real, tuple, list],
        "reference": [_REFERENCES],
    }

    def __init__(
        self,
        snr_db: float | tuple[float, float] = (-10, 10),
        probability: float = 0.8,
        reference: str = "window",
        random_state: Seed = None,
    ) -> None:
        self.snr_db = snr_db
        self.probability = probability
        self.reference = reference
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Measure the power of the training windows.

        Parameters
        ----------
        X : array-like of shape (n_windows, n_times) or (n_windows, n_channels, n_times)
            Windows, in any units.
        y : None
            Ignored.

        Returns
        -------
        self
        """
        self.rms_ = _set_rms(check_windows(super().fit(X), X, reset=False))
        levels = np.atleast_1d(self.snr_db)
        if len(levels) not in (1, 2) or not np.isfinite(levels).all() or levels[0] > levels[-1]:
            raise ValueError(f"snr_db must be a finite number or (low, high), not {self.snr_db}.")
        return self

    def _change(self, X: Array, rng: np.random.Generator) -> Array:
        levels = np.atleast_1d(self.snr_db)
        snr_db = rng.uniform(levels[0], levels[-1], size=(len(X), 1, 1))
        rms = self.rms_ if self.reference == "set" else _window_rms(X)
        # Four times faster than standard_normal, which would take most of a training step.
        noise = _normal_quantiles().take(rng.integers(2**16, size=X.shape, dtype=np.uint16))
        X += noise * (rms * 10 ** (-snr_db / 20)).astype(X.dtype)
        return X


@cache
def _normal_quantiles() -> Array:
    return ndtri((np.arange(2**16) + 0.5) / 2**16).astype(np.float32)


def _window_rms(X: Array) -> Array:
    return np.concatenate(map_blocks(lambda block, _: block.std(axis=-1, keepdims=True), X))


def _set_rms(X: Array) -> Array:
    return np.sqrt(np.mean(np.square(_window_rms(X), dtype=np.float64), axis=0))
