"""Noise at a stated signal-to-noise ratio."""

from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array

from sklearn_bearing._utils.arrays import Array, as_float, with_channel_axis
from sklearn_bearing._utils.blocks import map_blocks
from sklearn_bearing._utils.params import Interval, StrOptions, validate_params
from sklearn_bearing._utils.random import Seed, Stream, make_generator
from sklearn_bearing._utils.validation import check_time_is_last, check_windows
from sklearn_bearing.augmentation._backend import NUMPY, Values, backend_of
from sklearn_bearing.augmentation._base import Augmenter, takes_tensors
from sklearn_bearing.augmentation._noise_source import Kind, check_kind, draw_noise

_REFERENCES = StrOptions({"window", "set"})
_KINDS = [str, "array-like"]


@validate_params(
    {
        "snr_db": [Interval(Real, -np.inf, np.inf, closed="right")],
        "random_state": ["random_state"],
        "kind": _KINDS,
        "reference": [_REFERENCES],
    },
    prefer_skip_nested_validation=True,
)
def add_noise(
    X: ArrayLike,
    snr_db: float,
    random_state: Seed = None,
    *,
    kind: Kind = "white",
    reference: str = "window",
) -> Array:
    """Return a copy of `X` with noise added.

    Parameters
    ----------
    X : array-like of shape (n_times,), (n_windows, n_times) or (n_windows, n_channels, n_times)
        One signal or many windows, in any units.
    snr_db : float
        Signal-to-noise ratio in dB. The signal's power is measured without its mean.
    random_state : int, RandomState or None, default=None
        Seed of the noise. An augmenter with the same seed draws other noise.
    kind : str, list of str or array-like, default="white"
        ``"white"``, ``"pink"``, ``"coloured"`` (through random resonances), ``"impulsive"``
        (one spike or many), ``"tones"`` or ``"machine"`` (a simulated neighbour). From a list,
        each window draws one. An array is recorded noise, at the rate of `X` and laid out as `X`
        may be: each window gets an excerpt from a random place.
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
    check_time_is_last(clean)
    windows = with_channel_axis(np.atleast_2d(clean))
    check_kind(kind, windows.shape[1:])
    rms = _set_rms(windows) if reference == "set" else _window_rms(windows)
    rng = make_generator(random_state, Stream.TESTING)
    levels = np.broadcast_to(rms * 10 ** (-snr_db / 20), (*windows.shape[:2], 1))
    noisy = windows.copy()

    def fill(block: Array, rows: slice) -> None:
        if isinstance(kind, str) and kind == "white":
            # Training's faster draw stops at 4.3 deviations. A test deserves the whole tails.
            noise = rng.standard_normal(block.shape, dtype=block.dtype)
        else:
            noise = draw_noise(kind, block.shape, rng, NUMPY)
        noisy[rows] += noise * levels[rows].astype(block.dtype)

    map_blocks(fill, windows)
    return noisy.reshape(clean.shape)


class NoiseAugmenter(Augmenter):
    """Add noise to training windows.

    .. warning:: Only ``fit_transform`` adds noise. ``transform`` is the identity, so that a
       ``Pipeline`` leaves test data clean.

    Parameters
    ----------
    kind : str, list of str or array-like, default="white"
        A name in `NOISE_KINDS`, a list from which each window draws one, or recorded noise.
        `add_noise` describes them.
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
    >>> from sklearn_bearing.augmentation import NoiseAugmenter
    >>> X = np.sin(np.arange(4000.0)).reshape(4, 1000)
    >>> augmenter = NoiseAugmenter("pink", snr_db=0, probability=1, random_state=0)
    >>> np.array_equal(augmenter.fit_transform(X), X), np.array_equal(augmenter.transform(X), X)
    (False, True)
    """

    _saved_state = ("rms_",)
    _parameter_constraints: dict[str, Any] = {
        **Augmenter._parameter_constraints,
        "kind": _KINDS,
        "snr_db": [Real, tuple, list],
        "reference": [_REFERENCES],
    }

    def __init__(
        self,
        kind: Kind = "white",
        snr_db: float | tuple[float, float] = (-10, 10),
        probability: float = 0.8,
        reference: str = "window",
        random_state: Seed = None,
    ) -> None:
        self.kind = kind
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
        check_kind(self.kind, self.window_shape_)
        return self

    @takes_tensors
    def _change(self, X: Values, rng: np.random.Generator) -> Values:
        backend = backend_of(X)
        bounds = np.atleast_1d(self.snr_db)
        snr_db = rng.uniform(bounds[0], bounds[-1], size=(len(X), 1, 1))
        rms = backend.put(self.rms_) if self.reference == "set" else _rms(X)
        levels = backend.put(rms * backend.put(10 ** (-snr_db / 20)), X.dtype)
        X += draw_noise(self.kind, X.shape, rng, backend) * levels
        return X


class WhiteNoiseAugmenter(NoiseAugmenter):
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

    See Also
    --------
    NoiseAugmenter : The same, with noise of any kind.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_bearing import WhiteNoiseAugmenter
    >>> X = np.sin(np.arange(4000.0)).reshape(4, 1000)
    >>> augmenter = WhiteNoiseAugmenter(snr_db=0, probability=1, random_state=0)
    >>> np.array_equal(augmenter.fit_transform(X), X), np.array_equal(augmenter.transform(X), X)
    (False, True)
    """

    kind = "white"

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


def _rms(X: Values) -> Values:
    return backend_of(X).xp.std(X, axis=-1, correction=0, keepdims=True)


def _window_rms(X: Array) -> Array:
    return np.concatenate(map_blocks(lambda block, _: _rms(block), X))


def _set_rms(X: Array) -> Array:
    return np.sqrt(np.mean(np.square(_window_rms(X), dtype=np.float64), axis=0))
