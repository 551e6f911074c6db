"""The base of transformers that change training windows only."""

from abc import abstractmethod
from collections.abc import Callable
from numbers import Real
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from sklearn_bearing._utils.arrays import Array, as_float, float_type, with_channel_axis
from sklearn_bearing._utils.base import WindowTransformer
from sklearn_bearing._utils.blocks import map_blocks
from sklearn_bearing._utils.params import Interval
from sklearn_bearing._utils.random import Seed, Stream, make_generator
from sklearn_bearing._utils.validation import check_windows
from sklearn_bearing.augmentation._backend import Values, backend_of

Change = TypeVar("Change", bound=Callable[..., Values])


def takes_tensors(change: Change) -> Change:
    """Mark a ``_change`` that also runs on torch tensors. An override is not marked."""
    vars(change)["takes_tensors"] = True
    return change


class Augmenter(WindowTransformer):
    """Base class of augmenters. A subclass fills in ``_change(X, rng)``.

    That method gets the chosen windows as ``(n_windows, n_channels, n_times)``, which it may
    overwrite, and a NumPy generator. It returns windows of the same shape. The windows are a
    NumPy array, even where a network trains on a GPU.

    .. warning:: ``fit_transform(X)`` changes windows, and ``transform(X)`` does not. That is
       what keeps a stock ``Pipeline`` from augmenting test data.

    Parameters
    ----------
    probability : float, default=1
        Share of the windows that are changed.
    random_state : int, RandomState or None, default=None
        Seed of the draws.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_bearing.augmentation import Augmenter
    >>> class RandomGain(Augmenter):
    ...     def _change(self, X, rng):
    ...         return X * rng.uniform(0.5, 2, size=(len(X), 1, 1))
    >>> changed = RandomGain(random_state=0).fit_transform(np.ones((3, 100)))
    >>> len(np.unique(changed))
    3
    """

    # For a subclass whose own constructor takes neither.
    probability: float = 1.0
    random_state: Seed = None

    _parameter_constraints: dict[str, Any] = {
        "probability": [Interval(Real, 0, 1, closed="both")],
        "random_state": ["random_state"],
    }

    def __init__(self, probability: float = 1.0, random_state: Seed = None) -> None:
        self.probability = probability
        self.random_state = random_state

    @property
    def is_windowwise(self) -> bool:
        """False: the output depends on whether a window is in the training part."""
        return False

    def fit_transform(self, X: ArrayLike, y: ArrayLike | None = None) -> Array:
        """Return a randomly changed copy of training windows.

        Parameters
        ----------
        X : array-like of shape (n_windows, n_times) or (n_windows, n_channels, n_times)
            Windows, in any units.
        y : None
            Ignored.

        Returns
        -------
        ndarray of the shape of X
        """
        windows = check_windows(self.fit(X), X, reset=False)
        rng = make_generator(self.random_state, Stream.TRAINING)
        changed = np.empty(windows.shape, float_type(windows))

        def fill(block: Array, rows: slice) -> None:
            with_channel_axis(changed)[rows] = self.draw(block, rng)

        map_blocks(fill, windows)
        return changed

    def draw(self, X: Values, rng: np.random.Generator) -> Values:
        """Return a changed copy of `X`, unchecked. Networks call this on each batch.

        Parameters
        ----------
        X : ndarray or tensor of shape (n_windows, n_times) or (n_windows, n_channels, n_times)
            Float windows like those seen in `fit`. A torch tensor is changed on its own device.
        rng : numpy.random.Generator
            The source of the draws.

        Returns
        -------
        ndarray or tensor of the shape of X
        """
        return self._change_some(with_channel_axis(backend_of(X).copy(X)), rng).reshape(X.shape)

    def _change_some(self, X: Values, rng: np.random.Generator) -> Values:
        chosen = np.flatnonzero(rng.random(len(X)) < self.probability)
        if len(chosen) == len(X):
            return self._change_all(X, rng)
        if len(chosen):
            rows = backend_of(X).put(chosen)
            X[rows] = self._change_all(X[rows], rng)
        return X

    def _change_all(self, X: Values, rng: np.random.Generator) -> Values:
        backend = backend_of(X)
        if hasattr(self._change, "takes_tensors"):
            return backend.put(self._change(X, rng), X.dtype)
        # torch refuses negative strides, which a reversed window has.
        return backend.put(np.ascontiguousarray(self._change(backend.fetch(X), rng)), X.dtype)

    @abstractmethod
    def _change(self, X: Array, rng: np.random.Generator) -> Array:
        """Change every window of a 3-D float array, which may be overwritten."""

    def _transform(self, X: Array) -> Array:
        return as_float(X)
