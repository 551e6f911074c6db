"""Hold out a whole load or a whole bearing."""

import warnings
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import LeaveOneGroupOut

from sklearn_bearing._utils.arrays import Array

ONE_BEARING_PER_LABEL = (
    "Each label comes from one bearing, so a held-out bearing's label is never in training. "
    "Label by fault type, without its size, so that several bearings share a label: "
    "take the labels from a column `fault` (--label fault)."
)


class LeaveOneLoadOut(LeaveOneGroupOut):
    """Test on each load in turn, and train on the others.

    Pass each window's load, or speed, as `groups`. The score shows how a model carries
    over to a new operating point of the *same* bearings.

    Examples
    --------
    >>> from sklearn_bearing.model_selection import LeaveOneLoadOut
    >>> loads = [0, 0, 1, 1, 2]
    >>> [test.tolist() for _, test in LeaveOneLoadOut().split(loads, groups=loads)]
    [[0, 1], [2, 3], [4]]
    """


class LeaveOneBearingOut(LeaveOneGroupOut):
    """Test on each physical bearing in turn, and train on the others.

    Pass each window's ``bearing_id`` as `groups`. Several bearings must share a label, so
    label by fault type, without the size.

    Examples
    --------
    >>> from sklearn_bearing.model_selection import LeaveOneBearingOut
    >>> bearings = ["a", "a", "b", "c"]
    >>> [test.tolist() for _, test in LeaveOneBearingOut().split(bearings, groups=bearings)]
    [[0, 1], [2], [3]]
    """

    def split(
        self, X: ArrayLike, y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Iterator[tuple[Array, Array]]:
        """Yield the training and test rows for each bearing.

        Parameters
        ----------
        X : array-like of length n_windows
            Only its length is used.
        y : array-like of shape (n_windows,), optional
            Labels. A warning says so if no two bearings share one.
        groups : array-like of shape (n_windows,)
            Each window's bearing.

        Yields
        ------
        train, test : ndarray
            Row numbers.
        """
        folds = list(super().split(X, y, groups))
        if y is not None:
            y = np.asarray(y)
            if all(set(y[test].flat).isdisjoint(y[train].flat) for train, test in folds):
                warnings.warn(ONE_BEARING_PER_LABEL, stacklevel=2)
        yield from folds
