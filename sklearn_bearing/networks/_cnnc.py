"""The network with a centre loss of Yang et al. (2020)."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from sklearn_bearing.networks._base import Network
from sklearn_bearing.networks._convolutions import SignalConv
from sklearn_bearing.networks._layers import AsSignal, dense, pooled


class CNNC(Network):
    """A plain 1-D CNN whose hidden features are pulled towards a learnt centre per class.

    Parameters
    ----------
    n_channels, n_classes : int
        Channels of a window, and classes to score.
    centre_weight : float, default=0.01
        Weight of the centre loss, half the squared distance to the class's centre.

    Examples
    --------
    >>> import torch
    >>> from sklearn_bearing.networks import CNNC
    >>> scores, losses = CNNC(1, 3).scores_and_losses(torch.ones(2, 1, 2048), torch.tensor([0, 2]))
    >>> scores.shape, losses.shape
    (torch.Size([2, 3]), torch.Size([2]))
    """

    def __init__(self, n_channels: int, n_classes: int, centre_weight: float = 0.01) -> None:
        super().__init__(
            input=AsSignal(min_length=512),
            block1=pooled(SignalConv(n_channels, 16, 32, stride=8), pool=4),
            block2=pooled(SignalConv(16, 32, 5), pool=4),
            block3=pooled(SignalConv(32, 32, 5), pool=4),
            hidden=dense(64),
            output=nn.Linear(64, n_classes),
        )
        self.centre_weight = centre_weight
        self.centres = nn.Parameter(torch.zeros(n_classes, 64))

    def scores_and_losses(self, x: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
        """Return the class scores, and each row's cross-entropy plus centre loss."""
        features = self.activations(x, "hidden")
        scores = self.get_submodule("output")(features)
        distance = (features - self.centres[target]).square().sum(1)
        cross_entropy = F.cross_entropy(scores, target, reduction="none")
        return scores, cross_entropy + self.centre_weight * distance / 2
