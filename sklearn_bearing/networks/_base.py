"""What every network offers to the loop that trains it."""

from collections import OrderedDict

from torch import Tensor, nn
from torch.nn import functional as F


class Network(nn.Sequential):
    """Named layers in a row, from ``(batch, n_channels, n_times)`` to class scores.

    Dense layers take their size from the first batch that they see.

    Parameters
    ----------
    **layers : torch.nn.Module
        The layers in order. The last one gives the scores (logits).

    Examples
    --------
    >>> import torch
    >>> from sklearn_bearing.networks import Network
    >>> network = Network(hidden=torch.nn.Flatten(), output=torch.nn.LazyLinear(3))
    >>> network(torch.zeros(5, 1, 64)).shape
    torch.Size([5, 3])
    """

    def __init__(self, **layers: nn.Module) -> None:
        super().__init__(OrderedDict(layers))

    def __getitem__(self, index: slice | int) -> nn.Module:
        """Return one layer, or a slice as a plain `Network` that shares its layers."""
        if isinstance(index, slice):
            return Network(**dict(list(self.named_children())[index]))
        return super().__getitem__(index)

    def activations(self, x: Tensor, layer: str) -> Tensor:
        """Return the output of the layer of that name."""
        for name, module in self.named_children():
            x = module(x)
            if name == layer:
                return x
        raise ValueError(f"There is no layer {layer!r}. The layers are {list(self._modules)}.")

    def scores_and_losses(self, x: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
        """Return the class scores, and the training loss of each row."""
        scores = self(x)
        return scores, F.cross_entropy(scores, target, reduction="none")
