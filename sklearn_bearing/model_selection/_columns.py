"""Read the columns of ``meta`` that can be held out."""

from typing import Any

import pandas as pd

from sklearn_bearing._utils.arrays import Array

CONDITIONS = ("load", "rpm")
MOST_DEFAULT_FOLDS = 10


def default_column(meta: pd.DataFrame, y: Array) -> str:
    """Choose the load or speed if every class occurs at several, or else ``"time"``."""
    for name in CONDITIONS:
        if name in meta and meta[name].notna().all():
            values_per_label = meta[name].groupby(y).nunique()
            if values_per_label.min() > 1 and meta[name].nunique() <= MOST_DEFAULT_FOLDS:
                return name
    return "time"


def condition_column(meta: pd.DataFrame) -> str:
    """Choose the load, or the speed where only that varies."""
    varying = [name for name in CONDITIONS if name in meta and meta[name].nunique() > 1]
    return varying[0] if varying else "load"


def read_groups(meta: pd.DataFrame, name: str) -> tuple[Array, list[Any]]:
    """Return a column as group numbers, with the value of each number."""
    if name not in meta or meta[name].isna().all():
        varying = [c for c in meta.columns.drop(["start", "stop"]) if meta[c].nunique() > 1]
        raise ValueError(f"No column {name!r} to hold out. Choose from: {[*varying, 'time']}.")
    if meta[name].isna().any():
        recording = meta["recording"][meta[name].isna()].iloc[0]
        raise ValueError(f"Cannot hold out {name}: {recording} has no value for it.")
    codes, values = pd.factorize(meta[name], sort=True)
    if len(values) < 2:
        raise ValueError(f"Cannot hold out {name}: it is {values[0]} for every recording.")
    # A fold is named 800, not 800.0.
    return codes, [
        int(v) if isinstance(v, float) and v.is_integer() else v for v in values.tolist()
    ]
