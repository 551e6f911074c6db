"""Ensemble empirical mode decomposition."""

import numpy as np
from numpy.typing import ArrayLike

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing._utils.random import Seed
from sklearn_bearing.decomposition._ensemble import NoiseEnsemble


class EEMDTransformer(NoiseEnsemble):
    """Split each window into modes by ensemble EMD (EEMD; Wu and Huang, 2009).

    Each mode is the mean of one IMF over copies of the signal with white noise added. The noise
    keeps bursts and slow waves out of each other's modes, which plain EMD mixes.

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
        The noise's standard deviation, as a share of the signal's.

    Attributes
    ----------
    noise_ : ndarray of shape (n_pairs, 1, n_times) or None
        The white noise of each pair of trials.
        None if that passes 64 MiB: it is then drawn as needed.
    seed_ : int
        The seed that gives the noise.
    window_shape_ : tuple of int
        ``(n_channels, n_times)`` seen in `fit`.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).normal(size=(5, 2, 500))
    >>> EEMDTransformer(n_modes=3, n_trials=10, random_state=0).fit_transform(X).shape
    (5, 6, 500)
    """

    @property
    def _n_stages(self) -> int:
        return 1

    def _shape_noise(self, white: Array, n_stages: int) -> Array:
        return white[:, np.newaxis]

    def _solve_signal(self, signal: Array, modes: Array) -> bool:
        return self._average_trials(signal, 0, modes)


def eemd(
    signal: ArrayLike,
    n_modes: int = 4,
    *,
    n_trials: int = 100,
    n_sifts: int | None = None,
    include_residual: bool = False,
    random_state: Seed = None,
    noise_level: float = 0.2,
) -> Array:
    """Split one signal into modes by ensemble EMD.

    Parameters
    ----------
    signal : array-like of shape (n_times,)
        The signal, in any units.
    n_modes, n_trials, n_sifts, include_residual, random_state, noise_level
        As in :class:`EEMDTransformer`.

    Returns
    -------
    ndarray of shape (n_modes, n_times)
        The modes, fastest first, then the residual if it was asked for.

    Examples
    --------
    >>> import numpy as np
    >>> signal = np.sin(np.arange(500) / 10)
    >>> parts = eemd(signal, n_trials=10, include_residual=True, random_state=0)
    >>> parts.shape, np.allclose(parts.sum(axis=0), signal)
    ((5, 500), True)
    """
    transformer = EEMDTransformer(
        n_modes, n_trials, n_sifts, include_residual, random_state, noise_level=noise_level
    )
    return transformer._split_one(signal)[0]
