"""Fixed features of a window's frequency bands, free of its gain and offset.

They are a torch module because training computes them after each batch's noise is drawn.
"""

import torch
from scipy.fft import next_fast_len
from scipy.signal.windows import tukey
from torch import Tensor, nn
from torch.nn import functional as F

N_BANDS = 8
# About 80 dB under the window's mean power: below it lie rounding errors.
_FLOOR = 1e-8


class BandFeatures(nn.Module):
    """Describe eight equal bands of each channel one by one, and then the window as a whole.

    A band's features are the steps of its log spectrum, and how impulsive it and its quarters
    are. The whole window's are its spectrum, and the impulsiveness and envelope spectrum of
    seven wide, overlapping bands.
    """

    taper: Tensor

    def __init__(self, n_times: int) -> None:
        super().__init__()
        self.n_fft = 64 * next_fast_len(max(4, -(-n_times // 64)), real=True)
        # Nearly flat: a Hann taper would waste a third of a noisy window.
        taper = torch.tensor(tukey(n_times + 2, 0.1)[1:-1], dtype=torch.float32)
        self.register_buffer("taper", taper, persistent=False)

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """Map windows to ``(batch, n_channels * 8, n_features)`` and ``(batch, n_overall)``."""
        batch, n_bands = len(x), x.shape[1] * N_BANDS
        unit = F.layer_norm(x, x.shape[-1:], eps=1e-30)
        spectrum = torch.fft.rfft(unit * self.taper, self.n_fft, norm="ortho")[..., 1:]
        # Finer bins would let the network learn its training recordings by heart.
        power = _pool(_power(spectrum), 256)
        # Steps between neighbours keep the resonances, and drop the tilt that speed changes.
        steps = _pool(power, 128).log_().view(batch, n_bands, -1).diff()
        whole = _squared_envelope(spectrum.reshape(batch, n_bands, 1, -1))
        quarters = _squared_envelope(spectrum.reshape(batch, n_bands, 4, -1))
        peaks = torch.cat([*_impulsiveness(whole), *_impulsiveness(quarters)], -1)

        width = spectrum.shape[-1] // 4
        wide = _squared_envelope(spectrum.unfold(-1, width, width // 2))
        repeats = _pool(_power(torch.fft.rfft(wide)[..., 1 : 1 + max(64, width // 4)]), 32)
        overall = torch.cat([_pool(power, 64), *_impulsiveness(wide), repeats.flatten(2)], -1)
        return (
            torch.cat([steps, peaks.log_()], -1),
            torch.cat([power.sqrt_(), overall.log_()], -1).flatten(1),
        )


def _power(spectrum: Tensor) -> Tensor:
    return (spectrum * spectrum.conj()).real + _FLOOR


def _squared_envelope(bands: Tensor) -> Tensor:
    envelope = _power(torch.fft.ifft(bands, norm="ortho"))
    return envelope.div_(envelope.mean(-1, keepdim=True))


def _impulsiveness(envelope: Tensor) -> list[Tensor]:
    """Return the mean amplitude, kurtosis and crest of squared envelopes, to constant factors."""
    return [envelope.sqrt().sum(-1), torch.linalg.vecdot(envelope, envelope), envelope.amax(-1)]


def _pool(values: Tensor, n_points: int) -> Tensor:
    """Average the last axis down to at most `n_points`."""
    if values.shape[-1] <= n_points:
        return values
    return F.adaptive_avg_pool2d(values, (None, n_points))
