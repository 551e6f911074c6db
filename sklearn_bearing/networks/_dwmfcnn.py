"""The dynamic weighted multi-scale feature network."""

from torch import Tensor, nn

from sklearn_bearing.networks._base import Network
from sklearn_bearing.networks._convolutions import NarrowImageConv
from sklearn_bearing.networks._layers import AsImage, Branches, dense


class DynamicWeights(nn.Module):
    """Scale each channel by a weight in (0, 1) computed from the whole image."""

    def __init__(self, n_channels: int) -> None:
        super().__init__()
        self.convolution = NarrowImageConv(n_channels, 4, 4)
        self.gate = nn.Sequential(
            nn.Linear(4, 5), nn.ReLU(), nn.Linear(5, n_channels), nn.Sigmoid()
        )

    def forward(self, x: Tensor) -> Tensor:
        """Return the weighted channels."""
        return x * self.gate(self.convolution(x).mean((2, 3)))[:, :, None, None]


class DWMFCNN(Network):
    """Convolutions at three scales on the folded window, weighted and fused.

    Parameters
    ----------
    n_channels, n_classes : int
        Channels of a window, and classes to score.
    row_length : int, default=8
        Samples in each row of the image.

    Examples
    --------
    >>> import torch
    >>> from sklearn_bearing.networks import DWMFCNN
    >>> DWMFCNN(1, 10).activations(torch.zeros(2, 1, 2048), "weighted").shape
    torch.Size([2, 12, 64, 2])
    """

    def __init__(self, n_channels: int, n_classes: int, row_length: int = 8) -> None:
        scales = Branches(*(NarrowImageConv(4, 4, size) for size in (6, 4, 2)), dim=1)
        super().__init__(
            input=AsImage(row_length),
            wide=nn.Sequential(
                NarrowImageConv(n_channels, 4, 16), nn.MaxPool2d(4, ceil_mode=True), nn.ReLU()
            ),
            multiscale=nn.Sequential(scales, nn.ReLU()),
            weighted=DynamicWeights(12),
            fused=nn.Sequential(
                NarrowImageConv(12, 4, 4), nn.BatchNorm2d(4), nn.MaxPool2d(2, ceil_mode=True)
            ),
            hidden=dense(100),
            output=nn.Linear(100, n_classes),
        )
