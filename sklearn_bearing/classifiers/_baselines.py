"""The networks that the papers compare themselves with."""

from dataclasses import KW_ONLY, dataclass
from numbers import Integral

from sklearn_bearing._utils.params import Interval
from sklearn_bearing.classifiers._network import NetworkClassifier
from sklearn_bearing.networks import CNN2D, MCCNN, RAMLSTM, WDCNN, Network


@dataclass(eq=False, repr=False)
class WDCNNClassifier(NetworkClassifier):
    """WDCNN (Zhang et al. 2017): a deep 1-D network with wide first kernels.

    For its AdaBN, call `adapt` with unlabelled windows of the new condition.

    See Also
    --------
    NetworkClassifier : The training parameters, methods and attributes that all networks share.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_bearing import WDCNNClassifier
    >>> X, y = np.random.default_rng(0).normal(size=(8, 2048)), ["inner", "outer"] * 4
    >>> WDCNNClassifier(max_epochs=1).fit(X, y).predict_proba(X).shape
    (8, 2)
    """

    def _make_network(self, n_channels: int, n_classes: int) -> Network:
        return WDCNN(n_channels, n_classes)


@dataclass(eq=False, repr=False)
class MCCNNClassifier(NetworkClassifier):
    """MC-CNN (Huang et al. 2019): three long filters ahead of a small 1-D network.

    Parameters
    ----------
    max_epochs : int, default=10
        Passes over the training windows.

    See Also
    --------
    NetworkClassifier : The training parameters, methods and attributes that all networks share.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_bearing import MCCNNClassifier
    >>> X, y = np.random.default_rng(0).normal(size=(8, 2048)), ["inner", "outer"] * 4
    >>> MCCNNClassifier(max_epochs=1).fit(X, y).predict_proba(X).shape
    (8, 2)
    """

    _: KW_ONLY
    max_epochs: int | str = 10

    def _make_network(self, n_channels: int, n_classes: int) -> Network:
        return MCCNN(n_channels, n_classes)


@dataclass(eq=False, repr=False)
class RAMLSTMClassifier(NetworkClassifier):
    """1DCNN-RAM-LSTM: convolutions, reverse attention and an LSTM.

    Parameters
    ----------
    lr : float, default=0.003
        Highest learning rate. The LSTM is unstable at the other networks' rate.

    See Also
    --------
    NetworkClassifier : The training parameters, methods and attributes that all networks share.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_bearing import RAMLSTMClassifier
    >>> X, y = np.random.default_rng(0).normal(size=(8, 2048)), ["inner", "outer"] * 4
    >>> RAMLSTMClassifier(max_epochs=1).fit(X, y).predict_proba(X).shape
    (8, 2)
    """

    _: KW_ONLY
    lr: float = 3e-3

    def _make_network(self, n_channels: int, n_classes: int) -> Network:
        return RAMLSTM(n_channels, n_classes)


@dataclass(eq=False, repr=False)
class CNN2DClassifier(NetworkClassifier):
    """A plain 2-D network: three pairs of convolution and pooling.

    Parameters
    ----------
    row_length : int or None, default=8
        Samples in each row, when a window is folded into an image. With None, a window of shape
        ``(n_channels, n_times)`` is the image itself, as `GADF` and `SingularValues` give it.
    kernel_size : int, default=6
        Side of the square kernels.

    See Also
    --------
    NetworkClassifier : The training parameters, methods and attributes that all networks share.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_bearing import CNN2DClassifier
    >>> X, y = np.random.default_rng(0).normal(size=(8, 2048)), ["inner", "outer"] * 4
    >>> CNN2DClassifier(max_epochs=1).fit(X, y).predict_proba(X).shape
    (8, 2)
    """

    row_length: int | None = 8
    kernel_size: int = 6

    _parameter_constraints = {
        **NetworkClassifier._parameter_constraints,
        "row_length": [Interval(Integral, 1, 128, closed="both"), None],
        "kernel_size": [Interval(Integral, 1, None, closed="left")],
    }

    def _make_network(self, n_channels: int, n_classes: int) -> Network:
        return CNN2D(n_channels, n_classes, self.row_length, self.kernel_size)
