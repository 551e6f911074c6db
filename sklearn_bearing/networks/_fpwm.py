"""The 1-D network with a feature-parameter weighting mechanism (FPWM)."""

from typing import Any

import torch
from torch import Tensor, nn

from sklearn_bearing.networks._base import Network
from sklearn_bearing.networks._convolutions import SignalConv
from sklearn_bearing.networks._layers import AsSignal, Dropout


class _Weigh(torch.autograd.Function):
    """``(relu(t + shift) + beta) * h``, differentiated by hand to work in place.

    ``t = 2 sigmoid(h) - 1``, and the shift is ``m`` or ``-alpha m`` for a window's mean ``m`` of
    ``t``. Fresh copies of these large tensors would cost more than the convolutions.
    """

    @staticmethod
    def forward(ctx: Any, h: Tensor, alpha: float, beta: float) -> Tensor:
        sigmoid = h.sigmoid()
        mean = 2 * sigmoid.mean((1, 2, 3), keepdim=True) - 1
        slope = torch.where(mean > 0, 1.0, -alpha)
        weight = torch.add(slope * mean - 1 + beta, sigmoid, alpha=2).clamp_min_(beta)
        ctx.save_for_backward(h, sigmoid, weight, slope)
        ctx.beta = beta
        return weight * h

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        h, sigmoid, weight, slope = ctx.saved_tensors
        inner = gradient * h
        torch.ops.aten.threshold_backward(inner, weight, ctx.beta, grad_input=inner)
        inner += slope * inner.mean((1, 2, 3), keepdim=True)
        torch.ops.aten.sigmoid_backward(inner, sigmoid, grad_input=inner)
        return inner.mul_(2).addcmul_(gradient, weight), None, None


class Weighting(nn.Module):
    """Weigh each feature by how far it stands above its window's mean activation."""

    def __init__(self, alpha: float, beta: float) -> None:
        super().__init__()
        self.alpha, self.beta = float(alpha), float(beta)

    def forward(self, h: Tensor) -> Tensor:
        """Return ``w h + beta h``."""
        return _Weigh.apply(h, self.alpha, self.beta)


class FPWMCNN(Network):
    """Four blocks of strided convolution, weighting, batch norm and average pooling.

    Parameters
    ----------
    n_channels, n_classes : int
        Channels of a window, and classes to score.
    alpha : float, default=8
        Gain of the shift where a window's mean activation is negative.
    beta : float, default=0.2
        Weight of the shortcut.
    weighting : bool, default=True
        False puts a ReLU in place of the weighting, which gives the plain 1DCNN.

    Examples
    --------
    >>> import torch
    >>> from sklearn_bearing.networks import FPWMCNN
    >>> FPWMCNN(8, 20).activations(torch.zeros(2, 8, 2048), "block1").shape
    torch.Size([2, 32, 1, 341])
    """

    def __init__(
        self,
        n_channels: int,
        n_classes: int,
        alpha: float = 8,
        beta: float = 0.2,
        weighting: bool = True,
    ) -> None:
        def block(n_in: int) -> nn.Sequential:
            return nn.Sequential(
                SignalConv(n_in, 32, 3, stride=3),
                Weighting(alpha, beta) if weighting else nn.ReLU(inplace=True),
                nn.BatchNorm2d(32),
                nn.AvgPool2d((1, 2)),
            )

        super().__init__(
            input=AsSignal(min_length=6**4),
            block1=block(n_channels),
            block2=block(32),
            block3=block(32),
            block4=block(32),
            hidden=nn.Sequential(nn.Flatten(), nn.LazyLinear(32), Dropout(0.3)),
            output=nn.Linear(32, n_classes),
        )
