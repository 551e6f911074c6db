"""The classifier of the FPWM paper."""

from dataclasses import dataclass
from numbers import Real

from sklearn_bearing._utils.params import Interval
from sklearn_bearing.classifiers._network import NetworkClassifier
from sklearn_bearing.networks import FPWMCNN, Network


@dataclass(eq=False, repr=False)
class FPWMClassifier(NetworkClassifier):
    """1-D network with the feature weighting mechanism FPWM.

    It reads the channels that it is given. The recipe ``fpwm`` gives it 4 VMD modes and 4 IMFs.

    Parameters
    ----------
    alpha : float, default=8
        Gain of the shift where a window's mean activation is negative.
    beta : float, default=0.2
        Weight of the shortcut.
    weighting : bool, default=True
        False puts a ReLU in place of FPWM, which gives the paper's plain 1DCNN.

    See Also
    --------
    NetworkClassifier : The training parameters, methods and attributes that all networks share.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_bearing import FPWMClassifier
    >>> X, y = np.random.default_rng(0).normal(size=(8, 8, 2048)), ["inner", "outer"] * 4
    >>> FPWMClassifier(max_epochs=1).fit(X, y).predict_proba(X).shape
    (8, 2)
    """

    alpha: float = 8
    beta: float = 0.2
    weighting: bool = True

    _parameter_constraints = {
        **NetworkClassifier._parameter_constraints,
        "alpha": [Interval(Real, 0, None, closed="left")],
        "beta": [Interval(Real, 0, None, closed="left")],
        "weighting": ["boolean"],
    }

    def _make_network(self, n_channels: int, n_classes: int) -> Network:
        return FPWMCNN(n_channels, n_classes, self.alpha, self.beta, self.weighting)
