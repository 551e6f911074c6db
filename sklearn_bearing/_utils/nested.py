"""Look inside a model, at any depth."""

from collections.abc import Iterator
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline


def nested_estimators(model: BaseEstimator) -> Iterator[BaseEstimator]:
    """Yield `model` and every estimator inside it."""
    yield model
    yield from (part for part in model.get_params().values() if isinstance(part, BaseEstimator))


def nested_params(model: BaseEstimator, name: str) -> dict[str, Any]:
    """Return every parameter called `name`, keyed as ``set_params`` takes it."""
    return {key: value for key, value in model.get_params().items() if key.split("__")[-1] == name}


def set_nested(model: BaseEstimator, name: str, value: Any) -> BaseEstimator:
    """Set every parameter called `name`, in place."""
    return model.set_params(**dict.fromkeys(nested_params(model, name), value))


def last_step(model: BaseEstimator) -> Any:
    """Return the classifier of a pipeline, or the model itself."""
    return model[-1] if isinstance(model, Pipeline) else model


def innermost(model: BaseEstimator) -> BaseEstimator:
    """Return the fitted classifier inside any pipelines, searches and wrappers."""
    if isinstance(model, Pipeline):
        return innermost(model[-1])
    inner = getattr(model, "best_estimator_", getattr(model, "estimator_", None))
    return model if inner is None else innermost(inner)
