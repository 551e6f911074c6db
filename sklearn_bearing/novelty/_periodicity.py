"""How clearly impacts repeat in a recording, even where they add nothing to its level."""

import numpy as np
from scipy import fft
from scipy.special import gammainccinv

from sklearn_bearing._utils.arrays import Array, with_channel_axis
from sklearn_bearing._utils.levels import SILENCE
from sklearn_bearing.novelty._profile import BETWEEN
from sklearn_bearing.spectral import envelope_spectrum, noise_floor

# In fewer windows, a few stray knocks pass for a rhythm.
_LEAST_WINDOWS = 5
_MOST_WINDOWS = 32
# Faults repeat at under this share of the sampling rate. The first bins hold drift, not lines.
_FASTEST_REPEAT = 0.05
_FIRST_BIN = 2
_FLOOR_BINS = 24
# A line must pass what noise alone reaches in this share of recordings.
_CHANCE = 0.1
# The clearer a label's lines, the more they vary between loads and speeds.
_MARGIN_DB = 2.0
_TIMES_THE_KNOWN = 1.5


def periodicity(X: Array) -> float:
    """Return the dB by which the envelope's clearest line passes its floor, less what chance gives.

    `X` holds the windows of one recording. Noise gives about 0, and too little signal NaN.
    """
    last_bin = int(_FASTEST_REPEAT * X.shape[-1])
    if len(X) < _LEAST_WINDOWS or last_bin < _FIRST_BIN + _FLOOR_BINS:
        return np.nan
    windows = with_channel_axis(X[:: 1 + (len(X) - 1) // _MOST_WINDOWS])
    _, depth = envelope_spectrum(_whiten(windows), fs=2, band=BETWEEN)
    each = np.square(depth[..., _FIRST_BIN:last_bin])
    # Each window gets an equal say, or one with a knock would outweigh the rest.
    power = np.mean(each / (each.mean(axis=-1, keepdims=True) + SILENCE), axis=0)
    floor = noise_floor(power, _FLOOR_BINS, n_averages=len(windows))
    clearest = np.max(power / (floor + SILENCE))
    # The mean of n periodograms of noise follows a gamma distribution.
    by_chance = gammainccinv(len(windows), _CHANCE / power.size) / len(windows)
    return float(10 * np.log10(1 + max(0, clearest - by_chance)))


def periodicity_limit(known: Array) -> float:
    """Return the most that a label allows, or NaN if its recordings' `periodicity` is unknown."""
    return float(_MARGIN_DB + _TIMES_THE_KNOWN * np.fmax.reduce(known))


def _whiten(windows: Array) -> Array:
    """Keep only the phases: a faint resonance then counts fully, and tones no longer beat."""
    spectrum = fft.rfft(windows.astype(float))
    return fft.irfft(spectrum / (np.abs(spectrum) + SILENCE))
