"""The classifier that we recommend."""

from dataclasses import dataclass

from torch import nn

from sklearn_bearing.classifiers._bandnet import BandNetClassifier
from sklearn_bearing.classifiers._batches import Rows
from sklearn_bearing.classifiers._conditions import N_TEMPLATES, learn_templates
from sklearn_bearing.networks import CombNet, Network


@dataclass(eq=False, repr=False)
class CombNetClassifier(BandNetClassifier):
    """One model for every load, speed and noise: bands that vote, and templates of the lines.

    It joins what `BandNetClassifier` reads, resonances and impulsiveness, with the fine comb of
    lines that `TemplateClassifier` reads and that outlasts them in heavy noise. The templates
    count for as much as the best of them fits the window. It takes raw windows of any length,
    rate and channel count, and ignores each channel's gain and offset.

    Parameters
    ----------
    n_units : int, default=64
        Hidden units of each band's expert.
    dropout : float, default=0.25
        Share of the hidden units dropped in training.
    n_templates : int or "auto", default="auto"
        Most templates of each class: one for each load or speed is enough. ``"auto"`` shares 40
        among the classes, with 2 to 10 for each. `fine_tune` adds as many again.
    max_epochs : int or "auto", default="auto"
        Passes over the training windows. Fresh noise keeps many passes from overfitting.
    augment : augmenter, Pipeline of augmenters, "auto" or None, default="auto"
        For the voters. The templates come from the windows as they are.

    See Also
    --------
    NetworkClassifier : The training parameters, methods and attributes that all networks share.

    Notes
    -----
    The accuracies in ``history_`` are those of the voters, without the templates.

    Examples
    --------
    >>> from sklearn_bearing.classifiers import CombNetClassifier
    >>> from sklearn_bearing.datasets import cut_windows, make_recordings
    >>> windows = cut_windows(make_recordings(random_state=0), n_per_recording=2)
    >>> model = CombNetClassifier(max_epochs=2, random_state=0).fit(windows.X, windows.y)
    >>> bool((model.predict(windows.X) == model.predict(100 * windows.X)).all())
    True
    """

    n_templates: int | str = "auto"

    _parameter_constraints = {
        **BandNetClassifier._parameter_constraints,
        "n_templates": N_TEMPLATES,
    }

    def _make_network(self, n_channels: int, n_classes: int) -> Network:
        return CombNet(n_channels, self.window_shape_[1], n_classes, self.n_units, self.dropout)

    def _prepare_network(self, network: nn.Module, train: Rows) -> None:
        assert isinstance(network, CombNet)
        targets = train.targets.where(train.weights > 0, -1).numpy(force=True)
        windows = train.windows.numpy(force=True)
        learn_templates(network.output.templates, windows, targets, self.n_templates)
