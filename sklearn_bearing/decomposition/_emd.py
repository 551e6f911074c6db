"""Empirical mode decomposition."""

from numbers import Integral
from typing import Any

from numpy.typing import ArrayLike

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing._utils.params import Interval, StrOptions
from sklearn_bearing.decomposition import _emd_kernel, _reference
from sklearn_bearing.decomposition._base import Decomposer, Solution


class EMDTransformer(Decomposer):
    """Split each window into intrinsic mode functions (IMFs) by empirical mode decomposition.

    `transform` returns ``(n_windows, n_channels * n_modes, n_times)``. Each channel's IMFs stand
    together, fastest first, in the units of the input. IMFs that do not exist are rows of zeros.

    Parameters
    ----------
    n_modes : int, default=4
        IMFs per channel.
    n_sifts : int, default=None
        Sifts per IMF, as PyEMD's ``FIXE``. None sifts until maxima lie above zero and minima
        below, before and after a sift that removes less than a fifth of the energy.
    include_residual : bool, default=False
        Add one last row per channel: the input less the IMFs.
    solver : {"native", "pyemd"}, default="native"
        "pyemd" needs the ``reference`` extra. It gets signals of unit variance.
    n_jobs : int, default=None
        Threads. None is one, and -1 is one per core.

    Attributes
    ----------
    window_shape_ : tuple of int
        ``(n_channels, n_times)`` seen in `fit`.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).normal(size=(5, 2, 500))
    >>> EMDTransformer(n_modes=3, n_sifts=10).fit_transform(X).shape
    (5, 6, 500)
    """

    _parameter_constraints: dict[str, Any] = {
        **Decomposer._parameter_constraints,
        "n_sifts": [Interval(Integral, 1, None, closed="left"), None],
        "solver": [StrOptions({"native", "pyemd"})],
    }
    _advice_at_cap = "Set n_sifts to fix the number of sifts."

    def __init__(
        self,
        n_modes: int = 4,
        *,
        n_sifts: int | None = None,
        include_residual: bool = False,
        solver: str = "native",
        n_jobs: int | None = None,
    ) -> None:
        self.n_modes = n_modes
        self.n_sifts = n_sifts
        self.include_residual = include_residual
        self.solver = solver
        self.n_jobs = n_jobs

    def _solve(self, signals: Array, scales: Array, modes: Array) -> Solution:
        solve = _reference.solve_with_pyemd if self.solver == "pyemd" else _emd_kernel.solve
        return Solution(solve(signals, scales, modes, n_modes=self.n_modes, n_sifts=self.n_sifts))


def emd(
    signal: ArrayLike,
    n_modes: int = 4,
    *,
    n_sifts: int | None = None,
    include_residual: bool = False,
    solver: str = "native",
) -> Array:
    """Split one signal into intrinsic mode functions.

    Parameters
    ----------
    signal : array-like of shape (n_times,)
        The signal, in any units.
    n_modes, n_sifts, include_residual, solver
        As in :class:`EMDTransformer`.

    Returns
    -------
    ndarray of shape (n_modes, n_times)
        The IMFs, fastest first, then the residual if it was asked for.

    Examples
    --------
    >>> import numpy as np
    >>> t = np.arange(1000)
    >>> imfs = emd(np.sin(t / 2) + np.sin(t / 20), 2)
    >>> float(np.corrcoef(imfs[0], np.sin(t / 2))[0, 1].round(2))
    1.0
    """
    transformer = EMDTransformer(
        n_modes, n_sifts=n_sifts, include_residual=include_residual, solver=solver
    )
    return transformer._split_one(signal)[0]
