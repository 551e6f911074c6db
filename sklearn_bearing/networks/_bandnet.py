"""Our network on band features."""

import torch
from torch import Tensor, nn

from sklearn_bearing.networks._base import Network
from sklearn_bearing.networks._layers import dense


class LogSpectrum(nn.Module):
    """Log power, without the gain."""

    def forward(self, x: Tensor) -> Tensor:
        """Map windows to features."""
        power = torch.fft.rfft(x - x.mean(-1, keepdim=True)).abs().square() + 1e-20
        return (power / power.mean(-1, keepdim=True) + 1e-6).log()


class BandNet(Network):
    """Dense layers on the log spectrum."""

    def __init__(self, n_channels: int, n_classes: int) -> None:
        super().__init__(bands=LogSpectrum(), hidden=dense(128), output=nn.Linear(128, n_classes))
