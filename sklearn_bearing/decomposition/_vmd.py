"""Variational mode decomposition."""

from collections.abc import Callable
from functools import cached_property
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
import scipy.fft
from numpy.typing import ArrayLike

from sklearn_bearing._utils.arrays import Array, as_float, float_type, with_channel_axis
from sklearn_bearing._utils.params import Interval, StrOptions, check_params
from sklearn_bearing._utils.validation import as_windows, check_time_is_last, check_windows
from sklearn_bearing.decomposition import _reference, _vmd_kernel
from sklearn_bearing.decomposition._base import Decomposer, Solution, fill_residual
from sklearn_bearing.decomposition._scaling_kernel import to_unit_variance

DEFAULT_TOL = 1e-9
DEFAULT_MAX_ITER = 10_000
LONG_SIGNAL = 1 << 18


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
    n_iter_ : int
        Rounds that the first signal seen in `fit` took, as a guide to `max_iter`.
        They are counted when this is first read.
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
    _advice_at_cap = "Ask for fewer modes, or raise tol or (with the native solver) max_iter."
    _saved_state = ("n_iter_",)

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

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Check the parameters and record the shape of a window.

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
        check_params(self)
        windows = with_channel_axis(check_windows(self, X, reset=True))
        self._first_signal = as_float(windows[0, :1]).copy()
        self.__dict__.pop("n_iter_", None)  # The count from an earlier fit.
        return self

    @cached_property
    def n_iter_(self) -> int:
        """Rounds that the first signal seen in `fit` takes."""
        signal = self._first_signal
        parts = np.empty((1, self._n_rows, signal.size), signal.dtype)
        return int(self._split(signal, parts).rounds[0])

    def decompose(self, X: ArrayLike) -> tuple[Array, Array]:
        """Return what `transform` does, and the centre frequencies. This needs no `fit`.

        Parameters
        ----------
        X : array-like of shape (n_windows, n_times) or (n_windows, n_channels, n_times)
            Windows, in any units.

        Returns
        -------
        modes : ndarray of shape (n_windows, n_channels * n_modes, n_times)
            With one more row per channel if `include_residual` is set.
        centres : ndarray of shape (n_windows, n_channels * n_modes)
            In cycles per sample.
        """
        windows = self._check_unfitted(X)
        modes = self._allocate(windows)
        centres = np.concatenate([solution.centres for solution in self._fill(windows, modes)])
        return modes, centres.reshape(len(windows), -1)

    def recombine(self, X: ArrayLike, combine: Callable[[Array, Array, Array], Array]) -> Array:
        """Rebuild each signal from its modes, holding few modes at a time. This needs no `fit`.

        Parameters
        ----------
        X : array-like of shape (n_windows, n_times) or (n_windows, n_channels, n_times)
            Windows, in any units.
        combine : callable
            Called on blocks as ``combine(signals, modes, centres)``, with shapes
            ``(n, n_times)``, ``(n, n_modes + include_residual, n_times)`` and ``(n, n_modes)``.
            It returns ``(n, n_times)``. It sees signals of zero mean and unit variance.

        Returns
        -------
        ndarray of the shape of `X`
            The results of `combine`, with each signal's mean and units put back.

        Examples
        --------
        >>> import numpy as np
        >>> X = np.random.default_rng(0).normal(size=(5, 512))
        >>> VMDTransformer().recombine(X, lambda signals, modes, centres: modes[:, 0]).shape
        (5, 512)
        """
        windows = self._check_unfitted(X)
        n_times = windows.shape[-1]
        out = np.empty(windows.shape, float_type(windows))

        def work(block: Array, rows: slice) -> Solution:
            signals, means, scales = to_unit_variance(block.reshape(-1, n_times))
            parts = np.empty((len(signals), self._n_rows, n_times), block.dtype)
            solution = self._solve(signals.copy(), np.ones_like(scales), parts)
            if self.include_residual:
                fill_residual(signals, parts)
            combined = combine(signals, parts, solution.centres)
            out[rows].reshape(signals.shape)[...] = combined * scales[:, None] + means[:, None]
            return solution

        self._run(work, windows)
        return out

    def _check_unfitted(self, X: ArrayLike) -> Array:
        check_params(self)
        windows = as_windows(X, self)
        check_time_is_last(windows)
        return windows

    def _solve(self, signals: Array, scales: Array, modes: Array) -> Solution:
        settings: dict[str, Any] = {
            "n_modes": self.n_modes,
            "alpha": float(self.alpha),
            "tau": float(self.tau),
            "tol": float(self.tol),
        }
        if self.solver == "vmdpy":
            return Solution(*_reference.solve_with_vmdpy(signals, scales, modes, **settings))
        # With this norm no coefficient is larger than the signal, so none overflows when scaled.
        spectra = scipy.fft.dct(signals, norm="forward", overwrite_x=True)
        found = _vmd_kernel.solve(spectra, scales, modes, max_iter=int(self.max_iter), **settings)
        _invert_in_place(modes[:, : self.n_modes])
        return Solution(*found)


def _invert_in_place(spectra: Array) -> None:
    # SciPy buffers several rows at once, which a very long signal cannot afford.
    for part in spectra.swapaxes(0, 1) if spectra.shape[-1] > LONG_SIGNAL else [spectra]:
        inverse = scipy.fft.idct(part, norm="forward", overwrite_x=True)
        if not np.may_share_memory(inverse, part):  # It does not promise to work in place.
            part[...] = inverse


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
    modes, solution = VMDTransformer(
        n_modes,
        alpha=alpha,
        tau=tau,
        tol=tol,
        max_iter=max_iter,
        include_residual=include_residual,
        solver=solver,
    )._split_one(signal)
    return modes, solution.centres[0]
