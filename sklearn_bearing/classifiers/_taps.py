"""Read what passes through the layers of any torch module."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from torch import Tensor, nn

from sklearn_bearing.networks import Network


class Tap:
    """Holds the last tensor that passed a place in a network."""

    def __init__(self, layer: str | None) -> None:
        self.layer = layer
        self.passed: Tensor | None = None

    def keep(self, value: Any) -> None:
        """Keep a tensor, or the first of several, such as an LSTM's outputs."""
        # A copy, since the next layer may work in place.
        self.passed = (value if isinstance(value, Tensor) else value[0]).clone()

    def rows(self, n_windows: int) -> Tensor:
        """Return what passed, as ``(n_windows, n_features)``."""
        name = "The last hidden layer" if self.layer is None else f"Layer {self.layer!r}"
        if self.passed is None:
            raise ValueError(f"{name} gives no features: the network's forward never calls it.")
        if self.passed.shape[:1] != (n_windows,):
            raise ValueError(
                f"{name} gives shape {tuple(self.passed.shape)} for {n_windows} windows, and "
                "features need a row for each. Name another layer."
            )
        return self.passed.reshape(n_windows, -1)


@contextmanager
def tapped(network: nn.Module, layer: str | None = None) -> Iterator[Tap]:
    """Tap the output of the layer of that dotted name, or the last hidden layer.

    That is a `Network`'s last layer but one. In any other module, it is the input of the last
    layer with weights to run.
    """
    layers = dict(network.named_modules(remove_duplicate=False))
    if layer is None and isinstance(network, Network) and len(network) > 1:
        layer = [name for name, _ in network.named_children()][-2]
    if layer is not None and layer not in layers:
        raise ValueError(f"There is no layer {layer!r}. The layers are {list(layers)[1:]}.")
    tap = Tap(layer)
    with ExitStack() as hooks:
        if layer is not None:
            hooks.push(layers[layer].register_forward_hook(lambda _, __, out: tap.keep(out)))
        else:
            for each in filter(_has_weights, layers.values()):
                hooks.push(each.register_forward_pre_hook(lambda _, inputs: tap.keep(inputs)))
        yield tap


def _has_weights(layer: nn.Module) -> bool:
    return any(True for _ in layer.parameters(recurse=False))
