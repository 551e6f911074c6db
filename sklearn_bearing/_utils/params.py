"""Parameter checks. This is the one file that imports private scikit-learn names."""

from sklearn.base import BaseEstimator
from sklearn.utils._param_validation import (
    HasMethods,
    Interval,
    StrOptions,
    validate_parameter_constraints,
    validate_params,
)

__all__ = ["HasMethods", "Interval", "StrOptions", "check_params", "validate_params"]


def check_params(estimator: BaseEstimator) -> None:
    """Hold an estimator's parameters to its ``_parameter_constraints`` table."""
    # Not get_params, which inspects the constructor's signature on every call.
    validate_parameter_constraints(
        estimator._parameter_constraints, vars(estimator), type(estimator).__name__
    )
