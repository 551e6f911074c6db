"""Variational mode decomposition."""

from numbers import Integral, Real
from typing import Any

import numpy as np
import scipy.fft
from numpy.typing import ArrayLike

from sklearn_bearing._utils.arrays import Array, float_type
from sklearn_bearing._utils.params import Interval, StrOptions
from sklearn_bearing._utils.validation import check_windows
from sklearn_bearing.decomposition import _reference, _vmd_kernel
from sklearn_bearing.decomposition._base import Decomposer, as_one_window

DEFAULT_TOL = 1e-9
DEFAULT_MAX_ITER = 10_000


class VMDTransformer(Decomposer):
    """Split each window into band-limited modes by variational mode decomposition.

    `transform` returns ``(n_windows, n_channels * n_modes, n_times)``. Each channel's modes
    stand together, by rising centre frequency, in the units of the input. The mean is in no mode.

    Parameters
    ----------
    n_modes : int, default=4
        Modes per channel.
    alpha : float, default=2000.0
        Bandwidth penalty, as in vmdpy: a mode's filter is ``1 / (1 + alpha * (f - centre)**2)``
        with `f` in cycles per sample.
    tau : float, default=0.0
        Step of the dual ascent, from 0 to 2. At 0 the modes leave noise to the residual; above 0
        they are driven to add up to the signal.
    tol : float, default=1e-9
        Stop when the modes' squared relative changes in one round sum to less than this.
    max_iter : int, default=10000
        Cap on the rounds. Reaching it gives one ``ConvergenceWarning`` per call.
    include_residual : bool, default=False
        Add one last row per channel: the input less the modes.
    solver : {"native", "vmdpy"}, default="native"
        "vmdpy" needs the ``reference`` extra. It gets signals of unit variance, reads `tol` as
        an absolute change, and has a cap of its own, 500 rounds.
    n_jobs : int, default=None
        Threads. None is one, and -1 is one per core.

    Attributes
    ----------
    window_shape_ : tuple of int
        ``(n_channels, n_times)`` seen in `fit`.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).normal(size=(5, 1023))
    >>> parts = VMDTransformer(include_residual=True).fit_transform(X)
    >>> parts.shape, np.allclose(parts.sum(axis=1), X)
    ((5, 5, 1023), True)
    """

    _parameter_constraints: dict[str, Any] = {
        **Decomposer._parameter_constraints,
        "alpha": [Interval(Real, 0, None, closed="neither")],
        "tau": [Interval(Real, 0, 2, closed="both")],
        "tol": [Interval(Real, 0, None, closed="left")],
        "max_iter": [Interval(Integral, 1, None, closed="left")],
        "solver": [StrOptions({"native", "vmdpy"})],
    }
    _advice_at_cap = "Raise tol or, with the native solver, max_iter."

    def __init__(
        self,
        n_modes: int = 4,
        *,
        alpha: float = 2000.0,
        tau: float = 0.0,
        tol: float = DEFAULT_TOL,
        max_iter: int = DEFAULT_MAX_ITER,
        include_residual: bool = False,
        solver: str = "native",
        n_jobs: int | None = None,
    ) -> None:
        self.n_modes = n_modes
        self.alpha = alpha
        self.tau = tau
        self.tol = tol
        self.max_iter = max_iter
        self.include_residual = include_residual
        self.solver = solver
        self.n_jobs = n_jobs

    def _solve(self, signals: Array, modes: Array) -> tuple[Array, Array]:
        found = modes[:, : self.n_modes]
        settings: dict[str, Any] = {
            "n_modes": self.n_modes,
            "alpha": float(self.alpha),
            "tau": float(self.tau),
            "tol": float(self.tol),
        }
        if self.solver == "vmdpy":
            centres, converged = _reference.solve_with_vmdpy(signals, modes, **settings)
        else:
            spectra = scipy.fft.dct(signals, overwrite_x=True)
            centres, converged = _vmd_kernel.solve(
                spectra, modes, max_iter=int(self.max_iter), **settings
            )
            found[...] = scipy.fft.idct(found, overwrite_x=True)
        for row in np.flatnonzero((np.diff(centres) < 0).any(axis=1)):
            order = centres[row].argsort()
            found[row], centres[row] = found[row, order], centres[row, order]
        return centres, converged


def vmd(
    signal: ArrayLike,
    n_modes: int = 4,
    *,
    alpha: float = 2000.0,
    tau: float = 0.0,
    tol: float = DEFAULT_TOL,
    max_iter: int = DEFAULT_MAX_ITER,
    include_residual: bool = False,
    solver: str = "native",
) -> tuple[Array, Array]:
    """Split one signal into band-limited modes.

    Parameters
    ----------
    signal : array-like of shape (n_times,)
        The signal, in any units.
    n_modes, alpha, tau, tol, max_iter, include_residual, solver
        As in :class:`VMDTransformer`.

    Returns
    -------
    modes : ndarray of shape (n_modes, n_times)
        The modes by rising centre frequency, then the residual if it was asked for.
    centres : ndarray of shape (n_modes,)
        Centre frequencies in cycles per sample. Multiply by the sampling rate for Hz.

    Examples
    --------
    >>> import numpy as np
    >>> t = np.arange(1000) / 1000
    >>> modes, centres = vmd(np.cos(2 * np.pi * 50 * t) + np.cos(2 * np.pi * 300 * t), 2)
    >>> modes.shape, (1000 * centres).round()
    ((2, 1000), array([ 50., 300.]))
    """
    window = as_one_window(signal)
    transformer = VMDTransformer(
        n_modes,
        alpha=alpha,
        tau=tau,
        tol=tol,
        max_iter=max_iter,
        include_residual=include_residual,
        solver=solver,
    ).fit(window)
    window = check_windows(transformer, window, reset=False)
    modes = np.empty((1, transformer._n_rows, window.size), float_type(window))
    (centres,) = transformer._fill(window, modes)
    return modes[0], centres[0]
