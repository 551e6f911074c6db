"""The file of tuned parameters, and the pipelines that a command asks for."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sklearn.pipeline import Pipeline

from sklearn_bearing import recipes
from sklearn_bearing._utils.files import PathLike, atomic_write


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
    names: Sequence[str] = (), params: PathLike | None = None, random_state: int | None = None
) -> dict[str, Pipeline]:
    """Build the named recipes: by default the one that `params` is for, or the default one."""
    tuned, values = read_params(params) if params else (None, {})
    names = names or [tuned or recipes.DEFAULT_RECIPE]
    models = {name: recipes.make_recipe(name, random_state) for name in names}
    if tuned is not None:
        if tuned not in models:
            raise ValueError(f"{params} holds parameters for {tuned}, not for {', '.join(names)}.")
        if unknown := sorted(values.keys() - models[tuned].get_params().keys()):
            raise ValueError(f"{params} sets {unknown[0]!r}, which {tuned} does not have.")
        models[tuned].set_params(**values)
    return models
