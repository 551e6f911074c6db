"""Complete ensemble empirical mode decomposition with adaptive noise."""

import numpy as np
from numpy.typing import ArrayLike

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing._utils.random import Seed
from sklearn_bearing.decomposition import _emd_kernel
from sklearn_bearing.decomposition._ensemble import NoiseEnsemble


class CEEMDANTransformer(NoiseEnsemble):
    """Split each window into modes by complete ensemble EMD with adaptive noise (CEEMDAN).

    This is the improved form (Colominas et al., 2014), as in PyEMD. Mode ``k`` is the mean first
    IMF of what the earlier modes left, over trials that add the ``k``-th IMF of white noise.

    `transform` returns ``(n_windows, n_channels * n_modes, n_times)``. Each channel's modes stand
    together, fastest first, in the units of the input. `fit` draws the noise, and every signal
    gets the same, so a window's modes do not depend on the other windows.

    Parameters
    ----------
    n_modes : int, default=4
        Modes per channel.
    n_trials : int, default=100
        Noisy copies of each signal. They come in pairs of opposite noise, so an odd number is
        rounded up.
    n_sifts : int, default=None
        Sifts per IMF. None is the stop rule of :class:`EMDTransformer`.
    include_residual : bool, default=False
        Add one last row per channel: the input less the modes.
    random_state : int, RandomState or None, default=None
        Seed of the noise.
    n_jobs : int, default=None
        Threads, over windows. None is one, and -1 is one per core.
    noise_level : float, default=0.2
        The standard deviation of the noise's first IMF, as a share of that of what is left of
        the signal. It is PyEMD's ``epsilon``.

    Attributes
    ----------
    noise_ : ndarray of shape (n_pairs, n_modes, n_times) or None
        The IMFs of each pair's noise.
        None if they pass 64 MiB: they are then computed as needed, which doubles the time.
    seed_ : int
        The seed that gives the noise.
    window_shape_ : tuple of int
        ``(n_channels, n_times)`` seen in `fit`.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).normal(size=(5, 2, 500))
    >>> CEEMDANTransformer(n_modes=3, n_trials=10, random_state=0).fit_transform(X).shape
    (5, 6, 500)
    """

    @property
    def _n_stages(self) -> int:
        return int(self.n_modes)

    def _shape_noise(self, white: Array, n_stages: int) -> Array:
        imfs = np.empty((len(white), n_stages, white.shape[1]))
        _emd_kernel.solve(white, np.ones(len(white)), imfs, n_modes=n_stages, n_sifts=self.n_sifts)
        first_deviation = imfs[:, :1].std(axis=2, keepdims=True)
        # Noise of a few samples may have no IMF.
        return np.divide(imfs, first_deviation, out=imfs, where=first_deviation > 0)

    def _solve_signal(self, signal: Array, modes: Array) -> bool:
        rest, converged = signal, True
        for stage in range(self.n_modes):
            converged &= self._average_trials(rest, stage, modes[stage : stage + 1])
            rest = rest - modes[stage]
        return converged


def ceemdan(
    signal: ArrayLike,
    n_modes: int = 4,
    *,
    n_trials: int = 100,
    n_sifts: int | None = None,
    include_residual: bool = False,
    random_state: Seed = None,
    noise_level: float = 0.2,
) -> Array:
    """Split one signal into modes by complete ensemble EMD with adaptive noise.

    Each call decomposes its own noise. For many signals, the transformer does that once.

    Parameters
    ----------
    signal : array-like of shape (n_times,)
        The signal, in any units.
    n_modes, n_trials, n_sifts, include_residual, random_state, noise_level
        As in :class:`CEEMDANTransformer`.

    Returns
    -------
    ndarray of shape (n_modes, n_times)
        The modes, fastest first, then the residual if it was asked for.

    Examples
    --------
    >>> import numpy as np
    >>> signal = np.sin(np.arange(500) / 10)
    >>> parts = ceemdan(signal, n_trials=10, include_residual=True, random_state=0)
    >>> parts.shape, np.allclose(parts.sum(axis=0), signal)
    ((5, 500), True)
    """
    transformer = CEEMDANTransformer(
        n_modes, n_trials, n_sifts, include_residual, random_state, noise_level=noise_level
    )
    return transformer._split_one(signal)[0]
