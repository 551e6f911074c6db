"""Each method as a pipeline that takes raw windows."""

from typing import Any

from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.pipeline import FeatureUnion, Pipeline

# Packages, not their names: a recipe loads torch or numba only if it needs them.
from sklearn_bearing import classifiers, decomposition, denoising, features
from sklearn_bearing._utils.random import Seed
from sklearn_bearing.recipes._names import list_recipes


def make_recipe(name: str, random_state: Seed = None) -> Pipeline:
    """Return an unfitted pipeline for a method. Its last step is named ``classifier``.

    Parameters
    ----------
    name : str
        One of `list_recipes`.
    random_state : int, RandomState or None, default=None
        Seed of the classifier, where it draws at random.

    Returns
    -------
    sklearn.pipeline.Pipeline
        Takes raw windows, ``(n_windows, n_times)`` or ``(n_windows, n_channels, n_times)``.

    Examples
    --------
    >>> from sklearn_bearing.recipes import make_recipe
    >>> make_recipe("vmd-ad-dwmfcnn", random_state=0)
    Pipeline(steps=[('denoiser', ADDenoiser()),
                    ('classifier', DWMFCNNClassifier(random_state=0))])
    """
    *ahead, classifier = _steps(name)
    if "random_state" in classifier.get_params():
        classifier.set_params(random_state=random_state)
    return Pipeline([*ahead, ("classifier", classifier)])


def _steps(name: str) -> list[Any]:
    """List the named transformers of a recipe, then its classifier."""
    match name:
        case "bandnet":
            return [classifiers.BandNetClassifier()]
        case "vmd-ad-dwmfcnn":
            return [("denoiser", denoising.ADDenoiser()), classifiers.DWMFCNNClassifier()]
        case "fpwm" | "1dcnn":
            modes = [
                ("vmd", decomposition.VMDTransformer()),
                ("emd", decomposition.EMDTransformer()),
            ]
            network = classifiers.FPWMClassifier(weighting=name == "fpwm")
            return [("modes", decomposition.ChannelUnion(modes)), network]
        case "wdcnn":
            return [classifiers.WDCNNClassifier()]
        case "cnn-c":
            return [classifiers.CNNCClassifier()]
        case "vmd-svm":
            return [classifiers.VMDSVMClassifier()]
        case "spectrum-lda":
            lda = LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto")
            return [("bands", features.BandPower()), lda]
        case "wgwoa-vmd-svm":
            return [classifiers.WGWOAVMDSVMClassifier()]
        case "vmd-svd-cnn":
            return [
                ("vmd", decomposition.VMDTransformer(n_modes=8)),
                ("svd", features.SingularValues()),
                classifiers.CNN2DClassifier(row_length=None, kernel_size=3),
            ]
        case "mc-cnn":
            return [classifiers.MCCNNClassifier()]
        case "cnn":
            return [classifiers.CNN2DClassifier()]
        case "1dcnn-ram-lstm":
            return [classifiers.RAMLSTMClassifier()]
        case "gadf-2dcnn":
            network = classifiers.CNN2DClassifier(row_length=None, kernel_size=3, max_epochs=10)
            return [("gadf", features.GADF(segment=1)), network]
        case "svm":
            both = [
                ("time", features.TimeStatistics()),
                ("spectrum", features.SpectrumStatistics()),
            ]
            return [("statistics", FeatureUnion(both)), classifiers.SVMClassifier()]
    raise ValueError(f"There is no recipe {name!r}. The recipes are {', '.join(list_recipes())}.")
