"""Several augmenters as one."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from sklearn_bearing._utils.random import Seed
from sklearn_bearing.augmentation._backend import Values
from sklearn_bearing.augmentation._base import Augmenter, takes_tensors


class RandomApply(Augmenter):
    """Apply augmenters together to a share of the windows, and leave the rest untouched.

    .. warning:: Only ``fit_transform`` changes windows. ``transform`` is the identity.

    Parameters
    ----------
    augment : augmenter or Pipeline of augmenters
        Applied in order. Each keeps its own ``probability`` within the chosen windows.
    probability : float, default=0.75
        Share of the windows that are handed to `augment`.
    random_state : int, RandomState or None, default=None
        Seed of every draw. The seeds inside `augment` are not used.

    Attributes
    ----------
    steps_ : list of augmenters
        Fitted copies of the steps.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn_bearing import RandomApply, SpeedAugmenter, WhiteNoiseAugmenter
    >>> both = make_pipeline(SpeedAugmenter(), WhiteNoiseAugmenter(probability=1))
    >>> X = np.tile(np.sin(np.arange(100.0)), (1000, 1))
    >>> untouched = (RandomApply(both, random_state=0).fit_transform(X) == X).all(axis=1)
    >>> bool(0.2 < untouched.mean() < 0.3)
    True
    """

    _saved_state = ("steps_",)
    _parameter_constraints = {**Augmenter._parameter_constraints, "augment": [Augmenter, Pipeline]}

    def __init__(
        self, augment: Augmenter | Pipeline, probability: float = 0.75, random_state: Seed = None
    ) -> None:
        self.augment = augment
        self.probability = probability
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Fit a copy of each step to the unchanged windows.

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
        super().fit(X)
        named = self.augment.steps if isinstance(self.augment, Pipeline) else [("", self.augment)]
        steps = [step for _, step in named if step not in (None, "passthrough")]
        for step in steps:
            if not isinstance(step, Augmenter):
                raise ValueError(f"augment takes augmenters only, and {step!r} is not one.")
        self.steps_ = [clone(step).fit(X) for step in steps]
        return self

    @takes_tensors
    def _change(self, X: Values, rng: np.random.Generator) -> Values:
        for step in self.steps_:
            X = step._change_some(X, rng)
        return X
