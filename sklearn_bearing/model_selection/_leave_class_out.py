"""Keep one kind of fault out of training, to see whether a model refuses it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import BaseCrossValidator, LeaveOneGroupOut
from sklearn.utils import check_consistent_length

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing._utils.labels import normal_labels


class LeaveOneClassOut(BaseCrossValidator):
    """Keep each fault class out of training in turn, so that it is unknown at the test.

    Without `groups`, a fold tests on the class left out. With each window's load or speed as
    `groups`, there is a fold per class and group. It trains on neither, and tests on the whole
    group: known and unknown faults at a new operating point.

    :func:`evaluate` always holds something else out too (its `hold_out`), since a share of
    unknown faults refused means little without the share of known ones accepted.

    Parameters
    ----------
    normal : label, optional
        The healthy class, which is never left out. The default is a label that reads "normal",
        "healthy", "good", "ok" or "baseline", in any case.

    Examples
    --------
    >>> from sklearn_bearing.model_selection import LeaveOneClassOut
    >>> y = ["normal", "inner", "outer"] * 2
    >>> [test.tolist() for _, test in LeaveOneClassOut().split(y, y)]
    [[1, 4], [2, 5]]
    >>> next(LeaveOneClassOut().split(y, y, groups=[0, 0, 0, 1, 1, 1]))
    (array([3, 5]), array([0, 1, 2]))
    """

    __metadata_request__split = {"groups": True}

    def __init__(self, normal: Any = None) -> None:
        self.normal = normal

    def get_n_splits(
        self,
        X: ArrayLike | None = None,
        y: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> int:
        """Return the number of folds.

        Parameters
        ----------
        X, y, groups
            As in `split`. `X` is ignored.

        Returns
        -------
        int
        """
        return len(self.fault_labels(y)) * (1 if groups is None else len(np.unique(groups)))

    def split(
        self, X: ArrayLike, y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Iterator[tuple[Array, Array]]:
        """Yield the training and test rows for each fault class, and within it for each group.

        Parameters
        ----------
        X : array-like of length n_windows
            Only its length is used.
        y : array-like of shape (n_windows,)
            Labels.
        groups : array-like of shape (n_windows,), optional
            Each window's load or speed.

        Yields
        ------
        train, test : ndarray
            Row numbers.
        """
        check_consistent_length(X, y, groups)
        for label in self.fault_labels(y):
            left_out = np.asarray(y) == label
            if groups is None:
                yield np.flatnonzero(~left_out), np.flatnonzero(left_out)
                continue
            for train, test in LeaveOneGroupOut().split(X, y, groups):
                yield train[~left_out[train]], test

    def fault_labels(self, y: ArrayLike | None) -> list[Any]:
        """List the labels that are left out, in the order of the folds.

        Parameters
        ----------
        y : array-like of shape (n_windows,)
            Labels.

        Returns
        -------
        list
        """
        if y is None:
            raise ValueError("LeaveOneClassOut needs the labels, y.")
        labels = np.unique(y).tolist()
        if self.normal is not None and self.normal not in labels:
            raise ValueError(f"normal is {self.normal!r}, but the labels are {labels}.")
        normal = normal_labels(y) if self.normal is None else [self.normal]
        return [label for label in labels if label not in normal]
