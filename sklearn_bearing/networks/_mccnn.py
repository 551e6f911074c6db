"""The multi-scale cascade network of Huang et al. (2019)."""

from torch import nn

from sklearn_bearing.networks._base import Network
from sklearn_bearing.networks._convolutions import LongConv, SignalConv
from sklearn_bearing.networks._layers import AsSignal, Branches, Dropout, dense


class MCCNN(Network):
    """Three long filters joined along time, then three strided convolutions.

    Parameters
    ----------
    n_channels, n_classes : int
        Channels of a window, and classes to score.

    Examples
    --------
    >>> import torch
    >>> from sklearn_bearing.networks import MCCNN
    >>> MCCNN(1, 10)(torch.zeros(2, 1, 2048)).shape
    torch.Size([2, 10])
    """

    def __init__(self, n_channels: int, n_classes: int) -> None:
        def block(n_in: int, kernel_size: int, stride: int) -> nn.Sequential:
            convolution = SignalConv(n_in, 8, kernel_size, stride)
            return nn.Sequential(convolution, nn.BatchNorm2d(8), nn.MaxPool2d((1, 2)), nn.Sigmoid())

        filters = Branches(*(LongConv(n_channels, size) for size in (100, 200, 300)), dim=-1)
        super().__init__(
            input=AsSignal(min_length=300),
            cascade=nn.Sequential(filters, Dropout(0.4), nn.BatchNorm2d(1), nn.Sigmoid()),
            block1=block(1, 8, 2),
            block2=block(8, 32, 4),
            block3=block(8, 16, 2),
            hidden=dense(112),
            output=nn.Linear(112, n_classes),
        )
