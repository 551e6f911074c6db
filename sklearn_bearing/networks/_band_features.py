"""Fixed features of a window's frequency bands, free of its gain and offset.

They are a torch module because training computes them after each batch's noise is drawn. They
need no gradient, so they run in NumPy, whose many small calls cost less than torch's.
"""

from functools import cache

import numpy as np
import torch
from scipy.fft import ifft, next_fast_len, rfft
from scipy.signal.windows import tukey
from torch import Tensor, nn

from sklearn_bearing._utils.arrays import Array

N_BANDS = 8
# 80 dB under the window's mean power: below it lie rounding errors.
_FLOOR = 1e-8


class BandFeatures(nn.Module):
    """Describe eight equal bands of each channel one by one, and then the window as a whole.

    A band's features are the steps of its log spectrum, and how impulsive it and its quarters
    are. The whole window's are its spectrum, and the impulsiveness and envelope spectrum of
    seven wide, overlapping bands.
    """

    def __init__(self, n_times: int) -> None:
        super().__init__()
        self.n_fft = 64 * next_fast_len(max(4, -(-n_times // 64)), real=True)
        # Nearly flat: a Hann taper would waste a third of a noisy window.
        self.taper = tukey(n_times + 2, 0.1)[1:-1].astype(np.float32)
        width = self.n_fft // 8
        self.wide_bins = np.arange(7)[:, np.newaxis] * (width // 2) + np.arange(width)

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """Map windows to ``(batch, n_channels * 8, n_features)`` and ``(batch, n_overall)``."""
        batch, n_bands = len(x), x.shape[1] * N_BANDS
        unit = nn.functional.layer_norm(x, x.shape[-1:], eps=1e-30).numpy(force=True)
        spectrum = rfft(unit * self.taper, self.n_fft, norm="ortho")[..., 1:]
        # Finer bins would let the network learn its training recordings by heart.
        power = _pool(_power(spectrum), 256)
        # Steps between neighbours keep the resonances, and drop the tilt that speed changes.
        levels = np.log(_pool(power, 128)).reshape(batch, n_bands, -1)
        whole = _squared_envelope(spectrum.reshape(batch, n_bands, 1, -1))
        quarters = _squared_envelope(spectrum.reshape(batch, n_bands, 4, -1))
        peaks = np.concatenate([*_impulsiveness(whole), *_impulsiveness(quarters)], -1)
        bands = np.concatenate([levels[..., 1:] - levels[..., :-1], np.log(peaks)], -1)

        wide = _squared_envelope(spectrum.take(self.wide_bins, -1))
        repeats = _pool(_power(rfft(wide)[..., 1 : 1 + max(64, self.n_fft // 32)]), 32)
        parts = [_pool(power, 64), *_impulsiveness(wide), repeats.reshape(*x.shape[:2], -1)]
        overall = np.concatenate([np.sqrt(power), np.log(np.concatenate(parts, -1))], -1)
        return torch.from_numpy(bands).to(x.device), torch.from_numpy(overall).flatten(1).to(
            x.device
        )


def _power(spectrum: Array) -> Array:
    return np.square(np.abs(spectrum)) + _FLOOR


def _squared_envelope(bands: Array) -> Array:
    envelope = _power(ifft(bands, norm="ortho"))
    envelope *= envelope.shape[-1] / envelope.sum(-1, keepdims=True)
    return envelope


def _impulsiveness(envelope: Array) -> list[Array]:
    """Return the mean amplitude, kurtosis and crest of squared envelopes, to constant factors."""
    return [np.sqrt(envelope).sum(-1), np.vecdot(envelope, envelope), envelope.max(-1)]


def _pool(values: Array, n_points: int) -> Array:
    """Sum runs of the last axis, down to at most `n_points`."""
    return np.add.reduceat(values, _run_starts(values.shape[-1], n_points), axis=-1)


@cache
def _run_starts(length: int, n_points: int) -> Array:
    return np.unique(np.arange(n_points) * length // n_points)
