"""The file of tuned parameters, and the models that a command asks for."""

import json
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sklearn.base import BaseEstimator, clone

from sklearn_bearing import classifiers, recipes
from sklearn_bearing._utils.extras import import_named
from sklearn_bearing._utils.files import PathLike, atomic_write
from sklearn_bearing._utils.nested import set_nested


def write_params(path: PathLike, model: str, params: dict[str, Any]) -> None:
    """Keep a recipe's name and parameters as JSON."""
    with atomic_write(path) as file:
        file.write(json.dumps({"model": model, "params": params}, indent=2).encode() + b"\n")


def read_params(path: PathLike) -> tuple[str, dict[str, Any]]:
    """Return the recipe's name and the parameters in a file that `write_params` wrote."""
    try:
        content = json.loads(Path(path).read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is not JSON: {error}") from error
    match content:
        case {"model": str(model), "params": dict(params)}:
            # JSON has no tuples, and the estimators' ranges are tuples.
            return model, {k: tuple(v) if isinstance(v, list) else v for k, v in params.items()}
    raise ValueError(f'{path} must hold {{"model": NAME, "params": {{...}}}}, as tune writes it.')


def make_models(
    names: Sequence[str] = (),
    params: PathLike | None = None,
    random_state: int | None = None,
    *,
    augment: Any = "default",
    device: str | None = None,
) -> dict[str, BaseEstimator]:
    """Build recipes or ``package:factory`` models: by default that of `params`, or the default."""
    tuned, values = read_params(params) if params else (None, {})
    if not names and is_factory(tuned or ""):
        # Importing runs code, so only the user's own word may ask for it, and never a file's.
        raise ValueError(f"{params} is for {tuned}. To run that code, name it with --model.")
    names = names or [tuned or recipes.DEFAULT_RECIPE]
    if tuned is not None and tuned not in names:
        raise ValueError(f"{params} holds parameters for {tuned}, not for {', '.join(names)}.")

    models = {name: _make_model(name, random_state, augment) for name in names}
    if tuned is not None:
        if unknown := sorted(values.keys() - models[tuned].get_params().keys()):
            raise ValueError(f"{params} sets {unknown[0]!r}, which {tuned} does not have.")
        models[tuned].set_params(**values)
    if device is not None:
        for model in models.values():
            set_nested(model, "device", device)
    return models


def as_shipped(model: BaseEstimator) -> BaseEstimator:
    """Return `model` inside the wrapper that refuses unfamiliar recordings, unless it has one."""
    return model if hasattr(model, "judge") else classifiers.OpenSetClassifier(model)


def is_factory(name: str) -> bool:
    """Tell ``package:factory`` from a recipe's name."""
    return ":" in name


def _make_model(name: str, random_state: int | None, augment: Any) -> BaseEstimator:
    if not is_factory(name):
        return recipes.make_recipe(name, random_state, augment)
    if augment != "default":
        warnings.warn(f"{name} keeps the augmentation that its factory gives it.", stacklevel=2)
    model = clone(_call_factory(name))
    return model if random_state is None else set_nested(model, "random_state", random_state)


def _call_factory(name: str) -> BaseEstimator:
    """Import an estimator, or a function or class that makes one without arguments."""
    try:
        found = import_named(name)
        model = found if isinstance(found, BaseEstimator) else found()
    except Exception as error:  # the user's own code may raise anything
        raise ValueError(
            f"Cannot build the model {name}, which must read package:factory. "
            f"{type(error).__name__}: {error}"
        ) from error
    if not all(hasattr(model, method) for method in ("get_params", "fit", "predict")):
        raise ValueError(f"{name} gives a {type(model).__name__}, not a scikit-learn classifier.")
    return model
