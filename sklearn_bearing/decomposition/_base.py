"""What every decomposition shares: shapes, scaling, the residual, threads and the warning."""

import warnings
from abc import abstractmethod
from collections.abc import Callable
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from sklearn_bearing._utils.arrays import Array, float_type
from sklearn_bearing._utils.base import WindowTransformer
from sklearn_bearing._utils.blocks import map_blocks
from sklearn_bearing._utils.params import Interval
from sklearn_bearing.decomposition._scaling_kernel import standardise


def as_one_window(signal: ArrayLike) -> Array:
    """View one signal as a batch of one window."""
    signal = np.asarray(signal)
    if signal.ndim != 1 or signal.size == 0:
        raise ValueError(
            f"signal must be 1-D and not empty, but its shape is {signal.shape}. "
            "For several windows or channels, use the transformer."
        )
    return signal[np.newaxis]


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

    @abstractmethod
    def _solve(self, signals: Array, modes: Array) -> tuple[Array | None, Array]:
        """Fill ``modes[:, :n_modes]`` from standardised signals, which may be overwritten.

        Return the modes' centre frequencies, if they have any, and which signals converged.
        """

    @property
    def _n_rows(self) -> int:
        return int(self.n_modes + self.include_residual)

    @property
    def _n_channels_out(self) -> int:
        return int(self.window_shape_[0] * self._n_rows)

    def _transform(self, X: Array) -> Array:
        out = np.empty((len(X), self._n_channels_out, X.shape[-1]), float_type(X))
        self._fill(X, out)
        return out

    def _fill(self, X: Array, out: Array) -> list[Any]:
        """Write the transform of checked windows to `out`, and list each block's centres."""

        def work(block: Array, rows: slice) -> tuple[Array | None, Array]:
            # In place, unless `out` is some channels of a larger array.
            modes = np.ascontiguousarray(out[rows], dtype=block.dtype)
            result = self._split(block, modes.reshape(-1, self._n_rows, X.shape[-1]))
            out[rows] = modes
            return result

        return self._run(X, work)

    def _split(self, block: Array, modes: Array) -> tuple[Array | None, Array]:
        """Fill `modes`, of shape ``(n_signals, n_rows, n_times)``, and return as `_solve` does."""
        signals = block.reshape(-1, block.shape[-1])
        standard, scales = standardise(signals)
        result = self._solve(standard, modes)
        modes[:, : self.n_modes] *= scales[:, np.newaxis, np.newaxis]
        if self.include_residual:
            np.subtract(signals, modes[:, :-1].sum(axis=1), out=modes[:, -1])
        return result

    def _run(self, X: Array, work: Callable[[Array, slice], tuple[Any, Array]]) -> list[Any]:
        """List the first result of `work` per block, and warn once if its second holds a False."""
        results, flags = zip(*map_blocks(work, X, n_jobs=self.n_jobs), strict=True)
        converged = np.concatenate(flags)
        if not converged.all():
            warnings.warn(
                f"{np.sum(~converged)} of {len(converged)} signals reached the iteration cap "
                f"before they converged. {self._advice_at_cap}",
                ConvergenceWarning,
                stacklevel=2,
            )
        return list(results)
