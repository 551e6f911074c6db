"""A 1-D network with reverse attention and an LSTM."""

from torch import Tensor, nn

from sklearn_bearing.networks._base import Network
from sklearn_bearing.networks._convolutions import SignalConv
from sklearn_bearing.networks._layers import AsSignal, pooled


class ReverseAttention(nn.Module):
    """Weigh features by ``1 - a``, where ``a`` is their attention in (0, 1)."""

    def __init__(self, n_channels: int) -> None:
        super().__init__()
        self.attention = SignalConv(n_channels, n_channels, 1)

    def forward(self, x: Tensor) -> Tensor:
        """Return the weighted features."""
        return x * (1 - self.attention(x).sigmoid())


class LastState(nn.Module):
    """Read a signal with an LSTM, and keep its last output."""

    def __init__(self, n_channels: int, n_units: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(n_channels, n_units, batch_first=True)

    def forward(self, x: Tensor) -> Tensor:
        """Map ``(batch, n_channels, 1, times)`` to ``(batch, n_units)``."""
        return self.lstm(x.squeeze(2).transpose(1, 2))[0][:, -1]


class RAMLSTM(Network):
    """Two convolutions, a reverse-attention block and an LSTM.

    Parameters
    ----------
    n_channels, n_classes : int
        Channels of a window, and classes to score.

    Examples
    --------
    >>> import torch
    >>> from sklearn_bearing.networks import RAMLSTM
    >>> RAMLSTM(1, 10)(torch.zeros(2, 1, 2048)).shape
    torch.Size([2, 10])
    """

    def __init__(self, n_channels: int, n_classes: int) -> None:
        super().__init__(
            input=AsSignal(min_length=128),
            block1=pooled(SignalConv(n_channels, 16, 32, stride=8), pool=4),
            block2=pooled(SignalConv(16, 32, 5), pool=4),
            attention=ReverseAttention(32),
            hidden=LastState(32, 48),
            output=nn.Linear(48, n_classes),
        )
