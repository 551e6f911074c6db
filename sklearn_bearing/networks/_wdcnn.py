"""The deep network with wide first-layer kernels of Zhang et al. (2017)."""

from torch import nn

from sklearn_bearing.networks._base import Network
from sklearn_bearing.networks._convolutions import SignalConv
from sklearn_bearing.networks._layers import AsSignal, dense, pooled


class WDCNN(Network):
    """One wide, strided convolution and four narrow ones.

    Parameters
    ----------
    n_channels, n_classes : int
        Channels of a window, and classes to score.

    Examples
    --------
    >>> import torch
    >>> from sklearn_bearing.networks import WDCNN
    >>> WDCNN(1, 10)(torch.zeros(2, 1, 2048)).shape
    torch.Size([2, 10])
    """

    def __init__(self, n_channels: int, n_classes: int) -> None:
        super().__init__(
            input=AsSignal(min_length=1024),
            block1=pooled(SignalConv(n_channels, 16, 64, stride=16, padding=24)),
            block2=pooled(SignalConv(16, 32, 3)),
            block3=pooled(SignalConv(32, 64, 3)),
            block4=pooled(SignalConv(64, 64, 3)),
            block5=pooled(SignalConv(64, 64, 3, padding=0)),
            hidden=dense(100),
            output=nn.Linear(100, n_classes),
        )
