"""Small layers that several networks share."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F


class AsSignal(nn.Module):
    """View windows as one-row images, padded with zeros to at least `min_length`."""

    def __init__(self, min_length: int) -> None:
        super().__init__()
        self.min_length = min_length

    def forward(self, x: Tensor) -> Tensor:
        """Map ``(batch, channels, times)`` to ``(batch, channels, 1, times)``."""
        missing = self.min_length - x.shape[-1]
        return (F.pad(x, (0, missing)) if missing > 0 else x).unsqueeze(2)


class AsImage(nn.Module):
    """Fold each channel into rows of `row_length`, padding the last row with zeros."""

    def __init__(self, row_length: int) -> None:
        super().__init__()
        self.row_length = row_length

    def forward(self, x: Tensor) -> Tensor:
        """Map ``(batch, channels, times)`` to ``(batch, channels, rows, row_length)``."""
        return F.pad(x, (0, -x.shape[-1] % self.row_length)).unflatten(-1, (-1, self.row_length))


class Branches(nn.ModuleList):
    """Apply modules side by side, and join their outputs along `dim`."""

    def __init__(self, *modules: nn.Module, dim: int) -> None:
        super().__init__(modules)
        self.dim = dim

    def forward(self, x: Tensor) -> Tensor:
        """Return the joined outputs."""
        return torch.cat([module(x) for module in self], self.dim)


class Dropout(nn.Module):
    """Dropout with a generator of its own, so that fits in other threads cannot disturb it.

    On a CUDA device it draws from that device's generator, so that no mask has to travel.
    """

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate
        self.rng = np.random.default_rng(int(torch.randint(2**31, ())))

    def forward(self, x: Tensor) -> Tensor:
        """Zero a share `rate` of the values while training."""
        if not self.training or self.rate == 0:
            return x
        if x.is_cuda:
            return F.dropout(x, self.rate)
        kept = self.rng.integers(2**16, size=x.shape, dtype=np.uint16) >= self.rate * 2**16
        return x * torch.from_numpy(kept * np.float32(1 / (1 - self.rate))).to(x.device)


def pooled(convolution: nn.Conv1d, pool: int = 2) -> nn.Sequential:
    """Follow a convolution of signals with batch norm, ReLU and max-pooling."""
    # Pooling commutes with ReLU, and leaves it less to do.
    return nn.Sequential(
        convolution, nn.BatchNorm2d(convolution.out_channels), nn.MaxPool2d((1, pool)), nn.ReLU()
    )


def dense(n_units: int) -> nn.Sequential:
    """Flatten, then a dense layer with batch norm and ReLU."""
    return nn.Sequential(nn.Flatten(), nn.LazyLinear(n_units), nn.BatchNorm1d(n_units), nn.ReLU())
