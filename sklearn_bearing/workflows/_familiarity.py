"""Whether a recording is like those that a model was trained on.

A machine and its sensor leave their resonances in the spectrum at any load, speed or gain, so the
peaks and dips of the spectrum tell one rig from another, whatever the model has learnt.
"""

import numpy as np
from scipy.fft import rfft
from scipy.ndimage import gaussian_filter1d
from scipy.signal.windows import hann

from sklearn_bearing._utils.arrays import Array, segment_means, with_channel_axis

LEAST_SIMILARITY = 0.55

_MOST_LEVEL_RATIO = 1.5
_NEARLY_AS_SIMILAR = 0.05
_SEGMENT = 1024
_N_BANDS = 64
# Anti-alias filters, which differ between recorders, shape the rest.
_USED_BAND = 0.88
_TREND_BANDS = 8
_DYNAMIC_RANGE = 1e-10
# Ripple of this size is chance, so two featureless spectra count as alike.
_CHANCE_DB = 1.0


def band_powers(X: Array) -> Array:
    """Average the windows' power spectra into bands, of shape (n_channels, n_bands)."""
    X = with_channel_axis(X)
    size = min(_SEGMENT, X.shape[-1])
    segments = X[..., : X.shape[-1] // size * size].reshape(*X.shape[:2], -1, size)
    segments = (segments - segments.mean(axis=-1, keepdims=True)) * hann(size, sym=False)
    power = (np.abs(rfft(segments)) ** 2).mean(axis=(0, 2))
    used = power[:, size // 256 : 1 + int(_USED_BAND * size / 2)]
    return segment_means(used, min(_N_BANDS, used.shape[1]))


def compare(powers: Array, references: Array) -> tuple[float, float]:
    """Return the similarity to the nearest of `references`, and the gain that the signal needs.

    Similarity is the correlation of the two ripples, lowered where one is stronger than the
    other. The gain is 1 at a level known for that shape, and else gives the nearest one's level.
    """
    ripple, known = _ripple(powers), _ripple(references)
    mismatch = np.mean((known - ripple) ** 2, axis=(1, 2))
    strength = np.mean(known**2 + ripple**2, axis=(1, 2)) + 2 * _CHANCE_DB**2
    similarities = 1 - mismatch / strength
    ratios = np.sqrt(references.sum(axis=(1, 2)) / powers.sum())
    # Classes may share a shape and differ in level, so any look-alike can vouch for the level.
    alike = ratios[similarities >= similarities.max() - _NEARLY_AS_SIMILAR]
    is_known = ((alike > 1 / _MOST_LEVEL_RATIO) & (alike < _MOST_LEVEL_RATIO)).any()
    return float(similarities.max()), 1.0 if is_known else float(ratios[similarities.argmax()])


def _ripple(powers: Array) -> Array:
    """Return the levels in dB about their smooth trend, which takes the gain with it."""
    floor = _DYNAMIC_RANGE * powers.max(axis=-1, keepdims=True) + np.finfo(float).tiny
    levels = 10 * np.log10(powers + floor)
    return levels - gaussian_filter1d(levels, _TREND_BANDS, mode="nearest")
