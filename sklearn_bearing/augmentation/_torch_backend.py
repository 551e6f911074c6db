"""The array steps of augmenters in torch, for windows that are on a GPU."""

from collections.abc import Callable

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing.augmentation._backend import Backend


class TorchBackend(Backend):
    """Torch, on `device`."""

    xp = torch

    def __init__(self, device: torch.device) -> None:
        self.device = device

    def fetch(self, values: Tensor) -> Array:
        return values.numpy(force=True)

    def copy(self, values: Tensor) -> Tensor:
        return values.clone(memory_format=torch.contiguous_format)

    def normal(self, shape: tuple[int, ...], rng: Generator) -> Tensor:
        generator = torch.Generator(self.device).manual_seed(int(rng.integers(2**63)))
        return torch.randn(shape, generator=generator, dtype=torch.float32, device=self.device)

    def rfft(self, signals: Tensor) -> Tensor:
        return _in_few_sizes(torch.fft.rfft, signals)

    def irfft(self, spectra: Tensor, n_times: int) -> Tensor:
        return _in_few_sizes(lambda rows: torch.fft.irfft(rows, n_times), spectra)

    def mirror(self, signals: Tensor, margin: int) -> Tensor:
        # torch's own padding refuses a margin as long as the window.
        return signals[..., self.put(np.pad(np.arange(signals.shape[-1]), margin, mode="reflect"))]

    def interpolate(
        self, signals: Tensor, firsts: Array, steps: Array, table: Array, n_times: int
    ) -> Tensor:
        times = torch.arange(n_times, device=self.device)
        places = self.put(firsts)[:, None, None] + self.put(steps)[:, None, None] * times
        starts = places.long().expand(-1, signals.shape[1], -1)
        phases = (places.frac() * len(table)).long()
        out = signals.new_zeros(starts.shape)
        for tap, weights in enumerate(self.put(table.T, signals.dtype)):
            out.addcmul_(signals[..., tap:].gather(-1, starts), weights[phases])
        return out


def _in_few_sizes(transform: Callable[[Tensor], Tensor], rows: Tensor) -> Tensor:
    """Pad the rows to a power of two: a GPU plans its FFT anew for each number of them."""
    n_missing = 2 ** (len(rows) - 1).bit_length() - len(rows)
    return transform(torch.cat([rows, rows.new_zeros(n_missing, *rows.shape[1:])]))[: len(rows)]
