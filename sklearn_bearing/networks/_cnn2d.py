"""A plain 2-D network, for folded windows and for feature matrices."""

import torch
from torch import nn

from sklearn_bearing.networks._base import Network
from sklearn_bearing.networks._convolutions import NarrowImageConv
from sklearn_bearing.networks._layers import AsImage, dense


class CNN2D(Network):
    """Three pairs of convolution and pooling, with 4, 8 and 16 filters.

    Parameters
    ----------
    n_channels, n_classes : int
        Channels of a window, and classes to score.
    row_length : int or None, default=8
        Samples in each row of the image. With None, the channels are its rows.
    kernel_size : int, default=6
        Side of the square kernels.

    Examples
    --------
    >>> import torch
    >>> from sklearn_bearing.networks import CNN2D
    >>> CNN2D(1, 10)(torch.zeros(2, 1, 2048)).shape
    torch.Size([2, 10])
    """

    def __init__(
        self, n_channels: int, n_classes: int, row_length: int | None = 8, kernel_size: int = 6
    ) -> None:
        def block(n_in: int, n_out: int) -> nn.Sequential:
            if row_length is None:
                convolution = nn.Conv2d(n_in, n_out, kernel_size, padding=kernel_size // 2)
            else:
                convolution = NarrowImageConv(n_in, n_out, kernel_size)
            return nn.Sequential(convolution, nn.MaxPool2d(2, ceil_mode=True), nn.ReLU())

        super().__init__(
            input=nn.Unflatten(1, (1, -1)) if row_length is None else AsImage(row_length),
            block1=block(1 if row_length is None else n_channels, 4),
            block2=block(4, 8),
            block3=block(8, 16),
            hidden=dense(100),
            output=nn.Linear(100, n_classes),
        )
        for layer in self.modules():
            if isinstance(layer, nn.Conv2d):
                layer.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
