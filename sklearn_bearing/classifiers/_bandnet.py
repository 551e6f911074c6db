"""The classifier whose frequency bands vote."""

from dataclasses import KW_ONLY, dataclass
from numbers import Integral, Real

from sklearn.pipeline import Pipeline
from sklearn.utils import Tags

from sklearn_bearing._utils.params import Interval
from sklearn_bearing.augmentation import Augmenter
from sklearn_bearing.classifiers._network import NetworkClassifier
from sklearn_bearing.networks import BandNet, Network


@dataclass(eq=False, repr=False)
class BandNetClassifier(NetworkClassifier):
    """One model for every load, speed and noise level: frequency bands that vote.

    It takes raw windows of any length, rate and channel count, and ignores each channel's gain
    and offset. Its probabilities are calibrated on the augmented training batches.

    Parameters
    ----------
    n_units : int, default=64
        Hidden units of each band's expert.
    dropout : float, default=0.25
        Share of the hidden units dropped in training.
    max_epochs : int or "auto", default="auto"
        Passes over the training windows. Fresh noise keeps many passes from overfitting.
    augment : augmenter, Pipeline of augmenters, "auto" or None, default="auto"
        ``"auto"`` is `make_auto_augmenter`: speed changes, and noise of every kind.

    See Also
    --------
    NetworkClassifier : The training parameters, methods and attributes that all networks share.

    Examples
    --------
    >>> from sklearn_bearing import BandNetClassifier
    >>> from sklearn_bearing.datasets import cut_windows, make_recordings
    >>> windows = cut_windows(make_recordings(random_state=0), n_per_recording=2)
    >>> model = BandNetClassifier(max_epochs=2, random_state=0).fit(windows.X, windows.y)
    >>> bool((model.predict(windows.X) == model.predict(100 * windows.X)).all())
    True
    """

    n_units: int = 64
    dropout: float = 0.25
    _: KW_ONLY
    max_epochs: int | str = "auto"
    augment: Augmenter | Pipeline | str | None = "auto"

    _centres_each_window = True
    _parameter_constraints = {
        **NetworkClassifier._parameter_constraints,
        "n_units": [Interval(Integral, 1, None, closed="left")],
        "dropout": [Interval(Real, 0, 1, closed="left")],
    }

    def _make_network(self, n_channels: int, n_classes: int) -> Network:
        return BandNet(n_channels, self.window_shape_[1], n_classes, self.n_units, self.dropout)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        # Without gain and offset, a point in a plane is reduced to which coordinate is larger.
        tags.classifier_tags.poor_score = True
        return tags
