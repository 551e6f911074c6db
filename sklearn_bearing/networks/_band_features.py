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
    """Describe eight equal bands of each channel, and the envelopes of seven wide ones.

    A band's features are its level, its spectrum at three resolutions, and how impulsive it and
    its quarters are. A wide band's are how impulsive it is, and its envelope spectrum.
    """

    taper: Tensor

    def __init__(self, n_times: int) -> None:
        super().__init__()
        self.n_fft = 64 * next_fast_len(max(4, -(-n_times // 64)), real=True)
        # Nearly flat: a Hann taper would waste a third of a noisy window.
        taper = torch.tensor(tukey(n_times + 2, 0.1)[1:-1], dtype=torch.float32)
        self.register_buffer("taper", taper, persistent=False)

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """Map windows to ``(batch, n_channels * 8, n_features)`` and ``(batch, n_wide)``."""
        unit = F.layer_norm(x, x.shape[-1:], eps=1e-30)
        spectrum = torch.fft.rfft(unit * self.taper, self.n_fft, norm="ortho")[..., 1:]
        return _narrow(spectrum.reshape(len(x), x.shape[1] * N_BANDS, -1)), _wide(spectrum)


def _narrow(bands: Tensor) -> Tensor:
    power = _power(bands)
    level = power.mean(-1, keepdim=True)
    fine = _pool(power / level, 128)
    medium = _pool(fine, 32)
    logs = [
        level,
        medium,
        _pool(medium, 8),
        _impulsiveness(_squared_envelope(bands)),
        _impulsiveness(_squared_envelope(bands.unflatten(-1, (4, -1)))).flatten(2),
    ]
    # A single bin is too noisy for a logarithm, whose lower tail is long.
    return torch.cat([fine.sqrt(), torch.cat(logs, -1).log()], -1)


def _wide(spectrum: Tensor) -> Tensor:
    width = spectrum.shape[-1] // 4
    envelope = _squared_envelope(spectrum.unfold(-1, width, width // 2))
    repeats = _power(torch.fft.rfft(envelope)[..., 1 : 1 + max(64, width // 4)])
    return torch.cat([_impulsiveness(envelope), _pool(repeats, 32)], -1).log().flatten(1)


def _power(spectrum: Tensor) -> Tensor:
    return (spectrum * spectrum.conj()).real + _FLOOR


def _squared_envelope(bands: Tensor) -> Tensor:
    envelope = _power(torch.fft.ifft(bands, norm="ortho"))
    return envelope / envelope.mean(-1, keepdim=True)


def _impulsiveness(envelope: Tensor) -> Tensor:
    """Return the mean amplitude, kurtosis, crest and flatness of squared envelopes of mean one."""
    flatness = envelope.log().mean(-1).exp()
    return torch.stack(
        [envelope.sqrt().mean(-1), envelope.square().mean(-1), envelope.amax(-1), flatness], -1
    )


def _pool(values: Tensor, n_points: int) -> Tensor:
    """Average the last axis down to at most `n_points`."""
    if values.shape[-1] <= n_points:
        return values
    return F.adaptive_avg_pool2d(values, (None, n_points))
