"""Train at one operating point, and test at another."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import BaseCrossValidator
from sklearn.utils import check_consistent_length

from sklearn_bearing._utils.arrays import Array


class DomainPairs(BaseCrossValidator):
    """Train on one domain alone and test on another, for each ordered pair of domains.

    Pass each window's load, speed or machine as `groups`. In :func:`evaluate`, the domains are
    the values of `hold_out`, and a fold has a name such as ``"800 to 1400"``.

    Parameters
    ----------
    pairs : list of (source, target), optional
        The pairs to run. The default is all of them: twelve for four loads.

    Examples
    --------
    >>> from sklearn_bearing.model_selection import DomainPairs
    >>> speeds = [800, 800, 1000, 1400]
    >>> DomainPairs().get_n_splits(groups=speeds)
    6
    >>> list(DomainPairs([(800, 1400)]).split(speeds, groups=speeds))
    [(array([0, 1]), array([3]))]
    """

    __metadata_request__split = {"groups": True}

    def __init__(self, pairs: Sequence[tuple[Any, Any]] | None = None) -> None:
        self.pairs = pairs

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
            As in `split`. `X` and `y` are ignored.

        Returns
        -------
        int
        """
        return len(self._check_pairs(groups))

    def split(
        self, X: ArrayLike, y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Iterator[tuple[Array, Array]]:
        """Yield the rows of the source and of the target, for each pair.

        Parameters
        ----------
        X : array-like of length n_windows
            Only its length is used.
        y : None
            Ignored.
        groups : array-like of shape (n_windows,)
            Each window's domain.

        Yields
        ------
        train, test : ndarray
            Row numbers.
        """
        check_consistent_length(X, groups)
        domains = np.asarray(groups)
        for source, target in self._check_pairs(groups):
            yield np.flatnonzero(domains == source), np.flatnonzero(domains == target)

    def _check_pairs(self, groups: ArrayLike | None) -> list[tuple[Any, Any]]:
        if groups is None:
            raise ValueError("DomainPairs needs groups: each window's load, speed or machine.")
        domains = np.unique(groups).tolist()
        if len(domains) < 2:
            raise ValueError(f"DomainPairs needs two domains or more, but groups holds {domains}.")
        if self.pairs is None:
            return list(permutations(domains, 2))
        for pair in self.pairs:
            is_pair = np.ndim(pair) == 1 and len(pair) == 2 and pair[0] != pair[1]
            if not (is_pair and set(pair) <= set(domains)):
                raise ValueError(f"Each of pairs must be two of {domains}, not {pair!r}.")
        return list(self.pairs)
