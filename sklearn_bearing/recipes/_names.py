"""The names of the recipes. Light enough for ``--help`` to import."""

DEFAULT_RECIPE = "combnet"

_DESCRIPTIONS = {
    "combnet": "BandNet joined by spectral templates, for any load, speed and noise",
    "bandnet": "Small networks, one for each frequency band, that vote",
    "templates": "Each class's mean spectra, matched line by line; fits in a second",
    "envelope": "The strength of each fault frequency into a linear model; needs rpm and bearing",
    "vmd-ad-dwmfcnn": "VMD-AD denoising, then a multi-scale 2-D network with channel weights",
    "fpwm": "4 VMD modes and 4 EMD modes into a 1-D network with feature weighting",
    "wdcnn": "A 1-D network with wide first kernels",
    "cnn-c": "A 1-D network with a centre loss",
    "vmd-svm": "Permutation entropy and energy of each VMD mode into an SVM",
    "spectrum-lda": "Log power in 128 bands into shrinkage LDA",
    "wgwoa-vmd-svm": "vmd-svm, with its modes, alpha, C and gamma searched in each fit",
    "vmd-svd-cnn": "Singular values of blocks of the VMD modes into a 2-D network",
    "mc-cnn": "Three long filters ahead of a small 1-D network",
    "cnn": "A plain 2-D network on the folded window",
    "1dcnn": "fpwm without the weighting: 4 VMD modes and 4 EMD modes into a 1-D network",
    "1dcnn-ram-lstm": "Convolutions, reverse attention and an LSTM on the raw window",
    "gadf-2dcnn": "A Gramian angular difference field into a 2-D network",
    "svm": "Time and spectrum statistics into an SVM",
}


def list_recipes() -> list[str]:
    """Return the names that `make_recipe` takes.

    Returns
    -------
    list of str

    Examples
    --------
    >>> from sklearn_bearing.recipes import list_recipes
    >>> list_recipes()[:3]
    ['combnet', 'bandnet', 'templates']
    """
    return list(_DESCRIPTIONS)


def describe_recipes() -> dict[str, str]:
    """Return one line on each recipe's method, by name.

    Returns
    -------
    dict of str to str

    Examples
    --------
    >>> from sklearn_bearing.recipes import describe_recipes
    >>> describe_recipes()["svm"]
    'Time and spectrum statistics into an SVM'
    """
    return dict(_DESCRIPTIONS)


def window_turns(name: str) -> int:
    """Return how many turns of the shaft a recipe's windows should hold, at least.

    Parameters
    ----------
    name : str
        One of `list_recipes`, or the name of any other model.

    Returns
    -------
    int

    Examples
    --------
    >>> from sklearn_bearing.recipes import window_turns
    >>> window_turns("combnet"), window_turns("envelope")
    (1, 16)
    """
    # Fault frequencies are told apart only after many impacts.
    return 16 if name == "envelope" else 1
