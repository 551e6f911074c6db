"""Parameter checks. This is the one file that imports private scikit-learn names."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.utils._param_validation import (
    HasMethods,
    Interval,
    StrOptions,
    validate_parameter_constraints,
    validate_params,
)

__all__ = ["HasMethods", "Interval", "StrOptions", "check_params", "validate_params"]

PLAIN_TYPES = {bool, int, float, str, type(None)}


def check_params(estimator: BaseEstimator) -> None:
    """Hold an estimator's parameters to its ``_parameter_constraints`` table."""
    table = estimator._parameter_constraints
    params = {name: value for name, value in vars(estimator).items() if name in table}
    # A call on one window would spend a sixth of its time checking the same few numbers again.
    is_plain = PLAIN_TYPES.issuperset(map(type, params.values()))
    check: Callable[..., None] = _check_once if is_plain else _check
    check(type(estimator), **params)


def _check(cls: type[BaseEstimator], /, **params: Any) -> None:
    validate_parameter_constraints(cls._parameter_constraints, params, cls.__name__)


_check_once = lru_cache(typed=True)(_check)
