"""The names of the recipes. Light enough for ``--help`` to import."""

DEFAULT_RECIPE = "combnet"

_NAMES = (
    "combnet",
    "bandnet",
    "templates",
    "vmd-ad-dwmfcnn",
    "fpwm",
    "wdcnn",
    "cnn-c",
    "vmd-svm",
    "spectrum-lda",
    "wgwoa-vmd-svm",
    "vmd-svd-cnn",
    "mc-cnn",
    "cnn",
    "1dcnn",
    "1dcnn-ram-lstm",
    "gadf-2dcnn",
    "svm",
)


def list_recipes() -> list[str]:
    """Return the names that `make_recipe` takes.

    Examples
    --------
    >>> from sklearn_bearing.recipes import list_recipes
    >>> list_recipes()[:3]
    ['combnet', 'bandnet', 'templates']
    """
    return list(_NAMES)
