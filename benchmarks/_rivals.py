"""The default model and its rivals, all trained on the same augmentation."""

from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sklearn_bearing.augmentation import Augmenter, make_auto_augmenter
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


def rivals():
    """Name the models. Every network makes the same number of passes."""
    levelling = make_pipeline(make_auto_augmenter(), Levelled())
    return {
        "combnet": make_recipe("combnet"),
        "wdcnn, levelled": make_pipeline(
            Levelled(), WDCNNClassifier(max_epochs="auto", augment=levelling)
        ),
        "wdcnn": augmented("wdcnn").set_params(classifier__max_epochs="auto"),
        "bandnet": make_recipe("bandnet"),
        "templates": make_recipe("templates"),
        "spectrum-lda": augmented("spectrum-lda"),
        "spectrum-lda, plain": make_recipe("spectrum-lda"),
    }
