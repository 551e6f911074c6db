"""Route each window's shaft speed to the estimators that take it."""

import inspect
from collections.abc import Iterator
from typing import Any

from sklearn import config_context
from sklearn.base import BaseEstimator
from sklearn.utils.metadata_routing import get_routing_for_object

from sklearn_bearing._utils.arrays import Array


def nested_estimators(model: BaseEstimator) -> Iterator[BaseEstimator]:
    """Yield `model` and every estimator inside it."""
    yield model
    yield from (part for part in model.get_params().values() if isinstance(part, BaseEstimator))


def rpm_methods(model: BaseEstimator) -> list[tuple[BaseEstimator, str]]:
    """List each estimator in `model` with each of its methods that takes ``rpm``."""
    return [
        (part, method)
        for part in nested_estimators(model)
        for method in ("fit", "transform", "predict", "predict_proba", "decision_function")
        if hasattr(part, method) and "rpm" in inspect.signature(getattr(part, method)).parameters
    ]


def call_with_rpm(model: BaseEstimator, method: str, *args: Array, rpm: Array | None) -> Any:
    """Call a method of `model`, which is changed to request `rpm` wherever it takes it."""
    if rpm is None or not (takers := rpm_methods(model)):
        return getattr(model, method)(*args)
    with config_context(enable_metadata_routing=True):
        for part, name in takers:
            getattr(part, f"set_{name}_request")(rpm=True)
        wanted = get_routing_for_object(model).consumes(method, ["rpm"])
        return getattr(model, method)(*args, **dict.fromkeys(wanted, rpm))
