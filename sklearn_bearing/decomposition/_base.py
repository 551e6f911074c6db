"""What every decomposition shares: shapes, scaling, the residual, threads and the warning."""

import warnings
from abc import abstractmethod
from collections.abc import Callable
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from sklearn_bearing._utils.arrays import Array, as_float, float_type, with_channel_axis
from sklearn_bearing._utils.base import WindowTransformer
from sklearn_bearing._utils.blocks import BLOCK_SAMPLES, map_blocks
from sklearn_bearing._utils.params import Interval, check_params
from sklearn_bearing._utils.validation import as_windows
from sklearn_bearing.decomposition._scaling_kernel import to_unit_variance


def fill_residual(signals: Array, parts: Array) -> None:
    """Make the last row of each signal's `parts` the signal less the other rows."""
    np.subtract(signals, parts[:, :-1].sum(axis=1), out=parts[:, -1])


class Solution(NamedTuple):
    """What a solver tells of each signal of a block. Only VMD gives the last two."""

    converged: Array
    centres: Array = np.empty(0)
    rounds: Array = np.empty(0)


class Decomposer(WindowTransformer):
    """A transformer that splits each channel of each window into `n_modes` rows."""

    n_modes: int
    include_residual: bool
    n_jobs: int | None

    _parameter_constraints: dict[str, Any] = {
        "n_modes": [Interval(Integral, 1, None, closed="left")],
        "include_residual": ["boolean"],
        "n_jobs": [Integral, None],
    }
    _advice_at_cap: str
    _block_samples = BLOCK_SAMPLES

    @abstractmethod
    def _solve(self, signals: Array, scales: Array, modes: Array) -> Solution:
        """Fill ``modes[:, :n_modes]`` with the modes of `signals`, times their `scales`.

        `signals` have zero mean and unit variance, and may be overwritten.
        """

    @property
    def _n_rows(self) -> int:
        return int(self.n_modes + self.include_residual)

    def _transform(self, X: Array) -> Array:
        out = self._allocate(X)
        self._fill(X, out)
        return out

    def _count_outputs(self, X: Array) -> int:
        return int(with_channel_axis(X).shape[1] * self._n_rows)

    def _allocate(self, X: Array) -> Array:
        return np.empty((len(X), self._count_outputs(X), X.shape[-1]), float_type(X))

    def _fill(self, X: Array, out: Array) -> list[Solution]:
        """Write the transform of checked windows to `out`."""
        n_times = X.shape[-1]

        def work(block: Array, rows: slice) -> Solution:
            # In place, unless `out` is some channels of a larger array.
            target = np.ascontiguousarray(out[rows])
            signals, parts = block.reshape(-1, n_times), target.reshape(-1, self._n_rows, n_times)
            solution = self._split(signals, parts)
            out[rows] = target
            return solution

        return self._run(work, X)

    def _split(self, signals: Array, parts: Array) -> Solution:
        """Fill `parts`, of shape ``(n_signals, n_rows, n_times)``, with modes and residuals."""
        standard, _, scales = to_unit_variance(signals)
        solution = self._solve(standard, scales, parts)
        if self.include_residual:
            fill_residual(signals, parts)
        return solution

    def _split_one(self, signal: ArrayLike) -> tuple[Array, Solution]:
        """Do the work of a function such as `vmd`: check, fit to one signal and split it."""
        check_params(self)
        signal = np.asarray(signal)
        if signal.ndim != 1 or signal.size == 0:
            raise ValueError(
                f"signal must be 1-D and not empty, but its shape is {signal.shape}. "
                "For several windows or channels, use the transformer."
            )
        signals = as_float(as_windows(signal[np.newaxis], self))
        self.window_shape_ = signals.shape
        self._prepare()
        parts = np.empty((1, self._n_rows, signal.size), signals.dtype)
        solution = self._split(signals, parts)
        self._warn_at_cap(solution.converged)
        return parts[0], solution

    def _run(self, work: Callable[[Array, slice], Solution], X: Array) -> list[Solution]:
        """Run `work` on each block, and warn once for all that did not converge."""
        solutions = map_blocks(work, X, n_jobs=self.n_jobs, block_samples=self._block_samples)
        self._warn_at_cap(np.concatenate([solution.converged for solution in solutions]))
        return solutions

    def _warn_at_cap(self, converged: Array) -> None:
        if n_capped := len(converged) - np.count_nonzero(converged):
            warnings.warn(
                f"{n_capped} of {len(converged)} signals reached the iteration cap "
                f"before they converged. {self._advice_at_cap}",
                ConvergenceWarning,
                stacklevel=2,
            )
