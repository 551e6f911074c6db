"""The classifier that we recommend."""

from dataclasses import dataclass

from sklearn_bearing.classifiers._network import NetworkClassifier
from sklearn_bearing.networks import BandNet, Network


@dataclass(eq=False, repr=False)
class BandNetClassifier(NetworkClassifier):
    """A small network on band features."""

    def _make_network(self, n_channels: int, n_classes: int) -> Network:
        return BandNet(n_channels, n_classes)
