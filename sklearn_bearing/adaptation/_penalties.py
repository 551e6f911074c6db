"""Losses that make the hidden features of two conditions alike, for ``fine_tune``."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn
from torch.nn import functional as F

_TINY = 1e-12


class Penalty(nn.Module, ABC):
    """A distance between source and target features, times a `weight`."""

    def __init__(self, weight: float) -> None:
        super().__init__()
        self.weight = weight

    def forward(self, source: Tensor, target: Tensor) -> Tensor:
        """Return the penalty of two ``(n_rows, n_features)`` tensors."""
        return self.weight * self.distance(source, target)

    @abstractmethod
    def distance(self, source: Tensor, target: Tensor) -> Tensor:
        """Return a number that falls as the two become alike."""


class Coral(Penalty):
    """Deep CORAL: the squared distance between the covariances.

    It is taken as a share of their size, so that one weight suits layers of any width and scale.
    """

    def distance(self, source: Tensor, target: Tensor) -> Tensor:
        """Return a number from 0 to 1."""
        a, b = ((each - each.mean(0)) / (len(each) - 1) ** 0.5 for each in (source, target))
        # The covariances' inner products, from rows by rows: a wide layer has far more features.
        sizes = (a @ a.T).square().sum() + (b @ b.T).square().sum()
        shared = (a @ b.T).square().sum()
        return (sizes - 2 * shared) / (sizes + _TINY)


class MMD(Penalty):
    """The squared maximum mean discrepancy under five Gaussian kernels, an octave apart."""

    def distance(self, source: Tensor, target: Tensor) -> Tensor:
        """Return a number from 0 to 10."""
        both, n = torch.cat([source, target]), len(source)
        squared = torch.cdist(both, both).square()
        typical = squared.detach().mean() + _TINY
        kernel = torch.stack([(-squared / (typical * 2.0**k)).exp() for k in range(-2, 3)]).sum(0)
        return kernel[:n, :n].mean() + kernel[n:, n:].mean() - 2 * kernel[:n, n:].mean()


class Adversary(Penalty):
    """DANN: the loss of a critic that learns to tell the two apart, with its gradient reversed."""

    def __init__(self, weight: float, n_features: int, seed: int) -> None:
        super().__init__(weight)
        generator = torch.Generator().manual_seed(seed)
        self.hidden = nn.Parameter(
            torch.randn(64, n_features, generator=generator) / n_features**0.5
        )
        self.bias = nn.Parameter(torch.zeros(64))
        # From zero, the critic pushes on the features only as it learns: DANN's warm-up.
        self.output = nn.Parameter(torch.zeros(64))

    def distance(self, source: Tensor, target: Tensor) -> Tensor:
        """Return the critic's cross-entropy, which the critic lowers and the network raises."""
        both = torch.cat([source, target])
        reversed_gradient = 2 * both.detach() - both
        logits = F.linear(reversed_gradient, self.hidden, self.bias).relu() @ self.output
        of_source, of_target = logits.split([len(source), len(target)])
        return (F.softplus(of_source).mean() + F.softplus(-of_target).mean()) / 2
