"""Which of an estimator's attributes a model file holds."""

from sklearn_bearing.persistence._classes import name_class
from sklearn_bearing.persistence._scikit_learn import SCIKIT_LEARN

_COMMON = ("classes_", "feature_names_in_", "n_features_in_", "window_shape_")


def declared_state(cls: type) -> set[str]:
    """Join what a class and its bases declare in ``_saved_state``."""
    own = [name for base in cls.__mro__ for name in vars(base).get("_saved_state", ())]
    return {*_COMMON, *own, *SCIKIT_LEARN.get(name_class(cls) or "", "").split()}


def declares_state(cls: type) -> bool:
    """Whether only `declared_state` is saved of a class."""
    return name_class(cls) is not None or "_saved_state" in vars(cls)
