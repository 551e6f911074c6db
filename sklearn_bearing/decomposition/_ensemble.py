"""What EEMD and CEEMDAN share: seeded noise, and the mean of EMD over noisy trials."""

from abc import abstractmethod
from collections.abc import Iterator
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing._utils.params import Interval
from sklearn_bearing._utils.random import Seed
from sklearn_bearing.decomposition import _emd_kernel
from sklearn_bearing.decomposition._base import Decomposer, Solution

# Samples of noise that are worked on at once, so that the trials stay in the processor's cache.
GROUP_SAMPLES = 1 << 13
# `fit` keeps at most this much noise, 64 MiB. More is drawn again whenever it is needed.
KEPT_SAMPLES = 1 << 23


class NoiseEnsemble(Decomposer):
    """A decomposition that averages IMFs over copies of a signal with noise added.

    Each draw of noise serves two trials, with opposite signs. The noise then cancels in the
    sum of the modes, and ``transform(-X)`` is ``-transform(X)``.
    """

    _parameter_constraints: dict[str, Any] = {
        **Decomposer._parameter_constraints,
        "n_trials": [Interval(Integral, 1, None, closed="left")],
        "n_sifts": [Interval(Integral, 1, None, closed="left"), None],
        "random_state": ["random_state"],
        "noise_level": [Interval(Real, 0, None, closed="left")],
    }
    _advice_at_cap = "Set n_sifts to fix the number of sifts."
    _saved_state = ("seed_", "noise_")
    _block_samples = 1  # One window is work enough for a thread.

    def __init__(
        self,
        n_modes: int = 4,
        n_trials: int = 100,
        n_sifts: int | None = None,
        include_residual: bool = False,
        random_state: Seed = None,
        n_jobs: int | None = None,
        *,
        noise_level: float = 0.2,
    ) -> None:
        self.n_modes = n_modes
        self.n_trials = n_trials
        self.n_sifts = n_sifts
        self.include_residual = include_residual
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.noise_level = noise_level

    @property
    @abstractmethod
    def _n_stages(self) -> int:
        """How many times noise is added on the way to all the modes."""

    @abstractmethod
    def _shape_noise(self, white: Array, n_stages: int) -> Array:
        """Turn draws of white noise into ``(n_draws, n_stages, n_times)``, a row for each stage."""

    @abstractmethod
    def _solve_signal(self, signal: Array, modes: Array) -> bool:
        """Fill the `modes` of one signal, and return whether every trial met the stop rule."""

    @property
    def _n_draws(self) -> int:
        return (int(self.n_trials) + 1) // 2

    def _prepare(self) -> None:
        self.seed_ = int(check_random_state(self.random_state).randint(2**31))
        is_small = self._n_draws * self._n_stages * self.window_shape_[1] <= KEPT_SAMPLES
        self.noise_ = self._draw_noise(range(self._n_draws), self._n_stages) if is_small else None

    def _draw_noise(self, draws: range, n_stages: int) -> Array:
        white = np.empty((len(draws), self.window_shape_[1]))
        for draw, row in zip(draws, white, strict=True):
            seed = np.random.SeedSequence(self.seed_, spawn_key=(draw,))
            np.random.default_rng(seed).standard_normal(out=row)
        return self._shape_noise(white, n_stages)

    def _noise_in_groups(self, stage: int) -> Iterator[Array]:
        size = max(1, GROUP_SAMPLES // self.window_shape_[1])
        for start in range(0, self._n_draws, size):
            group = slice(start, start + size)
            if self.noise_ is None:
                yield self._draw_noise(range(self._n_draws)[group], stage + 1)[:, stage]
            else:
                yield self.noise_[group, stage]

    def _solve(self, signals: Array, scales: Array, modes: Array) -> Solution:
        converged = np.empty(len(signals), bool)
        for row, signal in enumerate(signals):
            found = modes[row, : self.n_modes]
            converged[row] = self._solve_signal(signal, found)
            found *= scales[row]
        return Solution(converged)

    def _average_trials(self, signal: Array, stage: int, mean: Array) -> bool:
        """Fill `mean` with the trials' first IMFs. Return whether all met the stop rule."""
        level = self.noise_level * signal.std()
        converged = True
        mean[:] = 0
        for noise in self._noise_in_groups(stage):
            added = level * noise
            trials = np.concatenate([signal + added, signal - added])
            for k, (imfs, met_rule) in enumerate(_emd_kernel.sift(trials, len(mean), self.n_sifts)):
                mean[k] += imfs.sum(axis=0)
                converged &= bool(met_rule.all())
        mean /= 2 * self._n_draws
        return converged
