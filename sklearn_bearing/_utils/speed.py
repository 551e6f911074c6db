"""Route each window's shaft speed to the estimators that take it."""

import inspect
from functools import partial, update_wrapper
from typing import Any

from numpy.typing import ArrayLike
from sklearn import config_context
from sklearn.base import BaseEstimator
from sklearn.utils.metadata_routing import get_routing_for_object

from sklearn_bearing._utils.nested import nested_estimators

PREDICTIONS = ("predict", "predict_proba", "predict_log_proba", "decision_function")


def rpm_methods(model: BaseEstimator) -> list[tuple[BaseEstimator, str]]:
    """List each estimator in `model` with each of its methods that takes ``rpm``."""
    return [
        (part, method)
        for part in nested_estimators(model)
        for method in ("fit", "transform", "score", *PREDICTIONS)
        if hasattr(part, method) and "rpm" in inspect.signature(getattr(part, method)).parameters
    ]


def call_with_rpm(
    model: BaseEstimator, method: str, *args: Any, rpm: ArrayLike | None, **params: Any
) -> Any:
    """Call a method of `model`, which is changed to request `rpm` wherever it takes it."""
    if method != "fit":
        # A search routes metadata when it fits, but its predictions take none.
        model = getattr(model, "best_estimator_", model)
    if rpm is None or not (takers := rpm_methods(model)):
        return getattr(model, method)(*args, **params)
    with config_context(enable_metadata_routing=True):
        for part, name in takers:
            getattr(part, f"set_{name}_request")(rpm=True)
        wanted = get_routing_for_object(model).consumes(method, ["rpm"])
        return getattr(model, method)(*args, **params, **dict.fromkeys(wanted, rpm))


def at_speed(model: BaseEstimator, rpm: ArrayLike | None) -> Any:
    """Bind `rpm` to a fitted model's predictions, since scorers pass those nothing but ``X``."""
    return model if rpm is None or not rpm_methods(model) else _AtSpeed(model, rpm)


class _AtSpeed:
    def __init__(self, model: BaseEstimator, rpm: ArrayLike) -> None:
        self._model, self._rpm = model, rpm

    def __getattr__(self, name: str) -> Any:
        attribute = getattr(self._model, name)
        if name not in ("score", *PREDICTIONS):
            return attribute
        bound = partial(call_with_rpm, self._model, name, rpm=self._rpm)
        # scikit-learn tells probabilities from labels by the method's name.
        return update_wrapper(bound, attribute)
