"""The result of a comparison with what was seen."""

from dataclasses import dataclass

import numpy as np

from sklearn_bearing._utils.arrays import Array


@dataclass(frozen=True, eq=False)
class Departure:
    """How far signals are from each label's training recordings.

    Each array has the shape ``(n_signals, n_labels)``. The first four are multiples of the most
    that the label allows, so a value above 1 is unfamiliar.

    Attributes
    ----------
    shape : ndarray
        The spectrum's shape, whatever the gain.
    level : ndarray
        The overall level.
    impulsiveness : ndarray
        The kurtosis.
    periodicity : ndarray
        How clearly impacts repeat. It is 0 where that is unknown, as for under five windows.
    level_db : ndarray
        The level over that of the label's recording of most similar shape, in the channel that
        differs most. It is negative for a quieter signal.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_bearing.novelty import SpectrumNovelty
    >>> X = np.random.default_rng(0).normal(size=(40, 2048))
    >>> departure = SpectrumNovelty().fit(X).compare(10 * X)
    >>> departure.level_db.round(), departure.shape > 1, departure.novelty > 1
    (array([[20.]]), array([[False]]), array([[ True]]))
    """

    shape: Array
    level: Array
    impulsiveness: Array
    periodicity: Array
    level_db: Array

    @property
    def novelty(self) -> Array:
        """The largest of the four multiples."""
        return np.maximum(self.at_any_gain, self.level)

    @property
    def at_any_gain(self) -> Array:
        """The largest of the multiples but the level's."""
        return np.max([self.shape, self.impulsiveness, self.periodicity], axis=0)
