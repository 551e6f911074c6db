"""A classifier trained with a centre loss."""

from dataclasses import dataclass
from numbers import Real

from sklearn_bearing._utils.params import Interval
from sklearn_bearing.classifiers._network import NetworkClassifier
from sklearn_bearing.networks import CNNC, Network


@dataclass(eq=False, repr=False)
class CNNCClassifier(NetworkClassifier):
    """CNN-C (Yang et al. 2020): a 1-D network trained with cross-entropy plus centre loss.

    Parameters
    ----------
    centre_weight : float, default=0.01
        Weight of the centre loss: half the squared distance from a window's hidden features to
        the learnt centre of its class.

    See Also
    --------
    NetworkClassifier : The training parameters, methods and attributes that all networks share.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_bearing import CNNCClassifier
    >>> X, y = np.random.default_rng(0).normal(size=(8, 2048)), ["inner", "outer"] * 4
    >>> CNNCClassifier(max_epochs=1).fit(X, y).predict_proba(X).shape
    (8, 2)
    """

    centre_weight: float = 0.01

    _parameter_constraints = {
        **NetworkClassifier._parameter_constraints,
        "centre_weight": [Interval(Real, 0, None, closed="left")],
    }

    def _make_network(self, n_channels: int, n_classes: int) -> Network:
        return CNNC(n_channels, n_classes, self.centre_weight)
