"""The classifier of the VMD-AD paper."""

from dataclasses import KW_ONLY, dataclass
from numbers import Integral

from sklearn.pipeline import Pipeline

from sklearn_bearing._utils.params import Interval
from sklearn_bearing.augmentation import Augmenter
from sklearn_bearing.classifiers._network import NetworkClassifier
from sklearn_bearing.networks import DWMFCNN, Network


@dataclass(eq=False, repr=False)
class DWMFCNNClassifier(NetworkClassifier):
    """Dynamic weighted multi-scale feature network (DWMFCNN), on windows folded into images.

    The recipe ``vmd-ad-dwmfcnn`` puts `ADDenoiser` ahead of it, as its paper does, and trains it
    with label smoothing and milder noise than ``"auto"``, which suits denoised windows.

    Parameters
    ----------
    row_length : int, default=8
        Samples in each row of the image. The first kernels span 16 rows, so longer rows make
        them narrower filters, which a change of load detunes.
    augment : augmenter, Pipeline of augmenters, "auto" or None, default="auto"
        The paper uses none. Without it, the four first filters settle on spectral peaks that
        move with the load.

    See Also
    --------
    NetworkClassifier : The training parameters, methods and attributes that all networks share.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_bearing import DWMFCNNClassifier
    >>> X, y = np.random.default_rng(0).normal(size=(8, 2048)), ["inner", "outer"] * 4
    >>> DWMFCNNClassifier(max_epochs=1).fit(X, y).predict_proba(X).shape
    (8, 2)
    """

    row_length: int = 8
    _: KW_ONLY
    augment: Augmenter | Pipeline | str | None = "auto"

    _parameter_constraints = {
        **NetworkClassifier._parameter_constraints,
        "row_length": [Interval(Integral, 1, 128, closed="both")],
    }

    def _make_network(self, n_channels: int, n_classes: int) -> Network:
        return DWMFCNN(n_channels, n_classes, self.row_length)
