"""Split each recording by time."""

from collections.abc import Iterator
from numbers import Integral

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.model_selection import BaseCrossValidator
from sklearn.utils import check_consistent_length

from sklearn_bearing._utils.arrays import Array

# Enough for the field's usual overlap of 7/8, where X no longer shows the overlap.
LEAST_GAP = 7


class BlockedSplit(BaseCrossValidator):
    """Test on each stretch of time in turn, with a gap between it and the training rows.

    `groups` are recordings, and the rows of each are in time order. Every recording is cut
    into `n_splits` blocks, and fold ``k`` tests on block ``k`` of all of them.

    Parameters
    ----------
    n_splits : int, default=5
        Number of folds.
    gap : int or "auto", default="auto"
        Rows left out of training on each side of a test block. ``"auto"`` leaves out 7 (or
        half a block, if that is less), and then every further row that holds samples of the
        block. It reads that from `X`, which must be the raw windows. For features or noisy
        copies, pass ``ceil(length / step) - 1``.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_bearing.model_selection import BlockedSplit
    >>> X = np.lib.stride_tricks.sliding_window_view(np.arange(15.0), 4)
    >>> next(BlockedSplit(3).split(X, groups=["a"] * 12))
    (array([ 7,  8,  9, 10, 11]), array([0, 1, 2, 3]))
    """

    __metadata_request__split = {"groups": True}

    def __init__(self, n_splits: int = 5, *, gap: int | str = "auto") -> None:
        self.n_splits = n_splits
        self.gap = gap

    def get_n_splits(
        self, X: ArrayLike | None = None, y: ArrayLike | None = None, groups: object = None
    ) -> int:
        """Return the number of folds. The arguments are ignored."""
        return self.n_splits

    def split(
        self, X: ArrayLike, y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Iterator[tuple[Array, Array]]:
        """Yield the training and test rows of each fold.

        Parameters
        ----------
        X : array-like of shape (n_windows, n_times) or (n_windows, n_channels, n_times)
            Windows, in time order within each recording.
        y : None
            Ignored.
        groups : array-like of shape (n_windows,)
            Each window's recording.

        Yields
        ------
        train, test : ndarray
            Row numbers.
        """
        self._check(groups)
        check_consistent_length(X, groups)
        X = np.asarray(X)
        recordings = pd.Series(range(len(X))).groupby(np.asarray(groups), dropna=False).indices
        for fold in range(self.n_splits):
            train, test = np.ones(len(X), bool), np.zeros(len(X), bool)
            for number, rows in enumerate(recordings.values()):
                # Recordings too short to reach every fold take turns.
                shift = number if len(rows) < self.n_splits else 0
                block = (np.arange(len(rows)) * self.n_splits // len(rows) + shift) % self.n_splits
                inside = np.flatnonzero(block == fold)
                if inside.size:
                    test[rows[inside]] = True
                    train[rows[self._with_gaps(X, rows, inside[0], inside[-1])]] = False
            if not (train.any() and test.any()):
                raise ValueError(
                    f"The recordings have too few windows to split {self.n_splits} ways by time "
                    "with a gap. Use longer recordings, shorter windows or less overlap."
                )
            yield np.flatnonzero(train), np.flatnonzero(test)

    def _check(self, groups: object) -> None:
        if groups is None:
            raise ValueError('BlockedSplit needs groups: pass windows.meta["recording"].')
        if not isinstance(self.n_splits, Integral) or self.n_splits < 2:
            raise ValueError(f"n_splits must be an integer of 2 or more, not {self.n_splits!r}.")
        if self.gap != "auto" and not (isinstance(self.gap, Integral) and int(self.gap) >= 0):
            raise ValueError(f'gap must be "auto" or a number of rows, not {self.gap!r}.')

    def _with_gaps(self, X: Array, rows: Array, first: int, last: int) -> slice:
        """Widen the block ``rows[first : last + 1]`` by the gap on each side."""
        if self.gap != "auto":
            before = after = int(self.gap)
        else:
            before = after = min(LEAST_GAP, len(rows) // (2 * self.n_splits))
            while first > before and _runs_into(X[rows[first - before - 1]], X[rows[first]]):
                before += 1
            while last + after + 1 < len(rows) and _runs_into(
                X[rows[last]], X[rows[last + after + 1]]
            ):
                after += 1
        return slice(max(0, first - before), last + after + 1)


def _runs_into(earlier: Array, later: Array) -> bool:
    """Tell whether one window ends with the samples that the other starts with."""
    earlier, later = np.atleast_2d(earlier), np.atleast_2d(later)
    if (later == later[:, :1]).all():  # a flat window matches at every shift
        return False
    shifts = np.flatnonzero((earlier == later[:, :1]).all(axis=0))
    n_times = earlier.shape[1]
    return any(np.array_equal(earlier[:, s:], later[:, : n_times - s]) for s in shifts)
