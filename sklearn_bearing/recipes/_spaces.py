"""What is worth searching in each recipe."""

from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from sklearn_bearing.recipes._pipelines import make_recipe

_NETWORK = {
    "classifier__lr": FloatDistribution(1e-3, 3e-2, log=True),
    "classifier__weight_decay": FloatDistribution(1e-3, 0.3, log=True),
}
_SVM = {
    "classifier__C": FloatDistribution(0.1, 1000, log=True),
    "classifier__gamma": FloatDistribution(1e-3, 1, log=True),
}
_BANDS = {
    "classifier__dropout": FloatDistribution(0, 0.5),
    "classifier__n_units": CategoricalDistribution([32, 64, 128]),
}
_PARTICULAR: dict[str, dict[str, BaseDistribution]] = {
    "combnet": {**_BANDS},
    "bandnet": {**_BANDS},
    "templates": {"classifier__n_templates": IntDistribution(1, 16)},
    "envelope": {"classifier__C": FloatDistribution(0.01, 100, log=True)},
    "vmd-ad-dwmfcnn": {"classifier__row_length": CategoricalDistribution([4, 8, 16])},
    "fpwm": {
        "classifier__alpha": FloatDistribution(2, 9),
        "classifier__beta": FloatDistribution(0.1, 1),
    },
    "cnn-c": {"classifier__centre_weight": FloatDistribution(1e-3, 0.3, log=True)},
    "vmd-svm": {
        **_SVM,
        "classifier__n_modes": IntDistribution(3, 10),
        "classifier__alpha": FloatDistribution(200, 5000, log=True),
    },
    "spectrum-lda": {
        "bands__n_bands": CategoricalDistribution([16, 32, 64, 128, 256]),
        "bands__relative": CategoricalDistribution([False, True]),
        "classifier__shrinkage": FloatDistribution(1e-3, 1, log=True),
    },
    "wgwoa-vmd-svm": {"classifier__n_iter": IntDistribution(2, 20)},
    "vmd-svd-cnn": {"svd__n_blocks": CategoricalDistribution([8, 16, 32])},
    "cnn": {"classifier__kernel_size": IntDistribution(3, 8)},
    "gadf-2dcnn": {"gadf__segment": CategoricalDistribution([1, 2, 4, None])},
    "svm": {**_SVM},
}


def search_space(name: str) -> dict[str, BaseDistribution]:
    """Return the parameters that `tune` searches for a recipe, with their ranges.

    Parameters
    ----------
    name : str
        One of `list_recipes`.

    Returns
    -------
    dict of str to optuna.distributions.BaseDistribution
        Keyed by the pipeline's parameter names.

    Examples
    --------
    >>> from sklearn_bearing.recipes import search_space
    >>> list(search_space("svm"))
    ['classifier__C', 'classifier__gamma']
    """
    is_network = _NETWORK.keys() <= make_recipe(name).get_params().keys()
    return {**(_NETWORK if is_network else {}), **_PARTICULAR.get(name, {})}
