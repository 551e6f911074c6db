"""Open the Optuna study that keeps a search's trials."""

import os
import sqlite3
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution
from optuna.storages import BaseStorage, RDBStorage

from sklearn_bearing._utils.files import PathLike

SQLITE_SIGNATURE = b"SQLite format 3\0"


def open_study(storage: PathLike | BaseStorage | None, name: str) -> optuna.Study:
    """Create the study called `name`, or load it with the trials that it has."""
    if not (storage is None or isinstance(storage, BaseStorage) or "://" in str(storage)):
        storage = _sqlite_storage(Path(storage))
    return optuna.create_study(
        storage=storage,  # type: ignore[arg-type]
        study_name=name,
        direction="maximize",
        pruner=optuna.pruners.MedianPruner(),
        load_if_exists=True,
    )


def _sqlite_storage(path: Path) -> RDBStorage:
    if not path.exists():
        # Searches that start together would race to create the tables, and a kill could leave
        # half of them. So the file appears whole, and the first to arrive wins.
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder, "study.db")
            _connect(draft).engine.dispose()
            with suppress(OSError):
                os.link(draft, path)
    else:
        with path.open("rb") as file:
            if file.read(len(SQLITE_SIGNATURE)) not in (SQLITE_SIGNATURE, b""):
                raise ValueError(f"{path} is not an SQLite file, so it cannot hold a study.")
    return _connect(path)


def _connect(path: Path) -> RDBStorage:
    # The path goes to the driver, not into the URL, where "?" and "%" have meanings.
    def creator() -> Any:
        return sqlite3.connect(path, timeout=60, check_same_thread=False)

    return RDBStorage("sqlite:///study", engine_kwargs={"creator": creator})


def current_values(
    params: Mapping[str, Any], space: Mapping[str, BaseDistribution]
) -> dict[str, Any]:
    """Pick the searched parameters whose present value lies in the space."""
    return {name: params[name] for name, dist in space.items() if _holds(dist, params[name])}


def _holds(distribution: Any, value: Any) -> bool:
    if isinstance(distribution, CategoricalDistribution):
        return value in distribution.choices
    return isinstance(value, int | float) and distribution.low <= value <= distribution.high
