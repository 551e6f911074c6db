"""The default model and its rivals, all trained on the same augmentation."""

from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sklearn_bearing.augmentation import (
    Augmenter,
    NoiseAugmenter,
    RandomApply,
    SpeedAugmenter,
    make_auto_augmenter,
)
from sklearn_bearing.classifiers import WDCNNClassifier
from sklearn_bearing.recipes import make_recipe


def augmented(name):
    """Return a recipe, or aeon's MiniRocket, with the automatic augmentation."""
    if name != "minirocket":
        return make_recipe(name, augment="auto")
    from aeon.transformations.collection.convolution_based import MiniRocket

    rocket = MiniRocket(n_kernels=2000)
    return make_pipeline(make_auto_augmenter(), rocket, StandardScaler(), RidgeClassifier(100))


class Levelled(Augmenter):
    """Bring every window to one level, in training and test alike."""

    def _change(self, X, rng):
        return self._transform(X)

    def _transform(self, X):
        return X / X.std(axis=-1, keepdims=True)


def levelled_wdcnn(augment, max_epochs):
    network = WDCNNClassifier(max_epochs=max_epochs, augment=make_pipeline(augment, Levelled()))
    return make_pipeline(Levelled(), network)


def rivals():
    """Name the models. Every network makes the same number of passes."""
    return {
        "combnet": make_recipe("combnet"),
        "wdcnn, levelled": levelled_wdcnn(make_auto_augmenter(), "auto"),
        "wdcnn": augmented("wdcnn").set_params(classifier__max_epochs="auto"),
        "templates": make_recipe("templates"),
        "spectrum-lda": augmented("spectrum-lda"),
        "spectrum-lda, plain": make_recipe("spectrum-lda"),
    }


def rivals_at_far_speeds():
    """Add a WDCNN with a shorter, simpler training, which carries better to a far speed."""
    white = NoiseAugmenter(snr_db=(-14, 4), probability=1)
    augment = RandomApply(make_pipeline(SpeedAugmenter(probability=0.7), white), probability=0.8)
    return rivals() | {"wdcnn, levelled, white noise only": levelled_wdcnn(augment, 20)}
