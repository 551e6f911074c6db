"""Thresholds of the Anderson-Darling test, measured on seeded noise.

Samples of a narrow mode are correlated, VMD leans towards whatever the noise holds, and the
noise level is estimated, so no textbook table applies.
"""

from functools import lru_cache

import numpy as np

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing.decomposition import VMDTransformer
from sklearn_bearing.denoising._noise import noise_shares, to_spectra, white_level
from sklearn_bearing.denoising._slice_kernel import measure_slices

N_SAMPLES = 1 << 18
MAX_WINDOWS = 512
# Longer windows change the statistic's distribution little.
MAX_LENGTH = 4096
# The fewest slices that a measured quantile may rest on.
TAIL_SLICES = 40


def calibrate(
    false_alarm: float, *, n_modes: int, alpha: float, n_times: int, slice_length: int
) -> tuple[Array, Array]:
    """Return the centres of noise's modes, and the thresholds of those and of the residual."""
    n_times = min(n_times, max(MAX_LENGTH, slice_length))
    centres, statistics = _statistics_of_noise(n_modes, alpha, n_times, slice_length)
    rarest = min(TAIL_SLICES / statistics.shape[1], 0.5)
    thresholds = np.quantile(statistics, 1 - max(false_alarm, rarest), axis=1)
    if false_alarm < rarest:
        # Beyond what was measured, continue the tail as an exponential one.
        excess = np.maximum(statistics - thresholds[:, np.newaxis], 0).mean(axis=1) / rarest
        thresholds += excess * np.log(rarest / false_alarm)
    return centres.copy(), thresholds


@lru_cache(maxsize=16)
def _statistics_of_noise(
    n_modes: int, alpha: float, n_times: int, slice_length: int
) -> tuple[Array, Array]:
    n_windows = min(-(-N_SAMPLES // n_times), MAX_WINDOWS)
    noise = np.random.default_rng(0).standard_normal((n_windows, n_times))
    noise -= noise.mean(axis=1, keepdims=True)
    vmd = VMDTransformer(n_modes, alpha=alpha, tol=1e-6, include_residual=True)
    bands, centres = vmd.decompose(noise)
    shares = noise_shares(centres, alpha=alpha, n_times=n_times)
    variances = shares * white_level(to_spectra(noise))[:, np.newaxis]
    statistics, _ = measure_slices(bands, variances, slice_length)
    return centres.mean(axis=0), np.hstack(list(statistics))
