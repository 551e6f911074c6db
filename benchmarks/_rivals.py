"""BandNet and its rivals, all trained on the same speed changes and noise."""

from aeon.transformations.collection.convolution_based import MiniRocket
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from sklearn_bearing import RandomApply, SpeedAugmenter, WDCNNClassifier, WhiteNoiseAugmenter
from sklearn_bearing.augmentation import Augmenter
from sklearn_bearing.recipes import make_recipe

# What BandNet's augment="auto" stands for.
AUGMENTER = RandomApply(
    make_pipeline(SpeedAugmenter(probability=0.7), WhiteNoiseAugmenter((-14, 4), probability=1)),
    probability=0.8,
)


def augmented(name):
    """Draw for each batch where a network reads raw windows, else once, ahead of the pipeline."""
    if name == "minirocket":
        model = make_pipeline(MiniRocket(n_kernels=2000), StandardScaler(), RidgeClassifier(100))
    else:
        model = make_recipe(name)
    if len(model) == 1 and "classifier__augment" in model.get_params():
        return model.set_params(classifier__augment=AUGMENTER)
    return Pipeline([("augment", AUGMENTER), *model.steps])


class Levelled(Augmenter):
    """Bring every window to one level, in training and test alike."""

    probability, random_state = 1, 0

    def _change(self, X, rng):
        return self._transform(X)

    def _transform(self, X):
        return X / X.std(axis=-1, keepdims=True)


def wdcnn_without_level():
    """Show how much of WDCNN's accuracy in noise rests on a window's amplitude."""
    network = WDCNNClassifier(augment=make_pipeline(AUGMENTER, Levelled()))
    return make_pipeline(Levelled(), network)


def rivals():
    names = ["wdcnn", "spectrum-lda", "vmd-ad-dwmfcnn", "fpwm", "minirocket"]
    return {"bandnet": make_recipe("bandnet")} | {name: augmented(name) for name in names}
