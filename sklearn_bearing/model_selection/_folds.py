"""Turn what the user holds out into folds, and say what they cannot score."""

from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold
from sklearn.utils.metadata_routing import get_routing_for_object

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing.model_selection._blocked import BlockedSplit
from sklearn_bearing.model_selection._leakage import (
    Leakage,
    check_leakage,
    names_bearings,
    shares_samples,
)
from sklearn_bearing.model_selection._leave_out import (
    ONE_BEARING_PER_LABEL,
    LeaveOneBearingOut,
    LeaveOneLoadOut,
)

N_FOLDS = 5
MOST_FOLDS = 30
MOST_DEFAULT_FOLDS = 10


@dataclass(frozen=True)
class Fold:
    """The rows of one fold, named by the value of `column` that it holds out, or numbered."""

    name: Any
    train: Array
    test: Array
    column: str | None = None


@dataclass(frozen=True)
class Split:
    """Folds whose test rows can all be scored, with their grade and notes."""

    hold_out: str | None
    folds: list[Fold]
    leakage: Leakage
    notes: list[str]


def make_split(windows: Any, hold_out: str | None, cv: Any) -> Split:
    """Build, check and grade the folds that `hold_out` and `cv` describe."""
    y, meta = np.asarray(windows.y), windows.meta
    if pd.isna(y).any():
        raise ValueError(f"{meta['recording'][pd.isna(y)].iloc[0]} has no label.")
    if len(set(y)) < 2:
        raise ValueError(f"Every window has the label {y[0]}; a classifier needs two or more.")
    if cv is None:
        hold_out = hold_out or _default_column(meta, y)
        folds = _by_time(meta, N_FOLDS, 0) if hold_out == "time" else _by_column(meta, hold_out)
    else:
        hold_out, folds = _from_cv(windows, hold_out, cv)

    scorable, notes = _drop_unscorable(folds, y, hold_out)
    leakage = min((check_leakage(meta, f.train, f.test) for f in scorable), key=list(Leakage).index)
    if leakage is Leakage.BEARING and not names_bearings(meta):
        notes.append("Some recordings have no bearing_id, so their bearings count as shared.")
    return Split(hold_out, scorable, leakage, notes)


def _default_column(meta: pd.DataFrame, y: Array) -> str:
    for name in ("load", "rpm"):
        if name in meta and meta[name].notna().all():
            values_per_label = meta[name].groupby(y).nunique()
            if values_per_label.min() > 1 and meta[name].nunique() <= MOST_DEFAULT_FOLDS:
                return name
    return "time"


def _groups(meta: pd.DataFrame, name: str) -> tuple[Array, list[Any]]:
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


def _by_column(meta: pd.DataFrame, name: str) -> list[Fold]:
    codes, values = _groups(meta, name)
    if len(values) > MOST_FOLDS:
        return _numbered(
            GroupKFold(N_FOLDS, shuffle=True, random_state=0).split(codes, None, codes)
        )
    return [
        Fold(value, np.flatnonzero(codes != code), np.flatnonzero(codes == code), name)
        for code, value in enumerate(values)
    ]


def _by_time(meta: pd.DataFrame, n_splits: int, gap: int) -> list[Fold]:
    """Split by time, and widen the gap to the overlap that `meta` records."""
    order = np.argsort(meta["start"].to_numpy(), kind="stable")
    pairs = []
    for train, test in BlockedSplit(n_splits, gap=gap).split(
        order, groups=meta["recording"].iloc[order]
    ):
        train, test = np.sort(order[train]), np.sort(order[test])
        pairs.append((train[~shares_samples(meta.iloc[train], meta.iloc[test])], test))
    return _numbered(pairs)


def _from_cv(windows: Any, hold_out: str | None, cv: Any) -> tuple[str | None, list[Fold]]:
    meta = windows.meta
    if isinstance(cv, Integral):
        if hold_out not in (None, "time"):
            codes, _ = _groups(meta, hold_out)
            return hold_out, _numbered(GroupKFold(cv).split(codes, None, codes))
        cv = BlockedSplit(int(cv))
    if isinstance(cv, BlockedSplit):
        return "time", _by_time(meta, cv.n_splits, 0 if cv.gap == "auto" else int(cv.gap))
    if isinstance(cv, LeaveOneLoadOut | LeaveOneBearingOut):
        hold_out = hold_out or ("load" if isinstance(cv, LeaveOneLoadOut) else "bearing_id")
        return hold_out, _by_column(meta, hold_out)
    if isinstance(cv, str):
        raise ValueError(f"cv takes a splitter or folds. Did you mean hold_out={cv!r}?")
    if not hasattr(cv, "split"):
        rows = np.arange(len(meta))
        return hold_out, _numbered((rows[train], rows[test]) for train, test in cv)
    if not get_routing_for_object(cv).consumes("split", ["groups"]):
        if hold_out:
            raise ValueError(f"{cv!r} takes no groups, so it cannot hold out {hold_out}.")
        return None, _numbered(cv.split(windows.X, windows.y))
    hold_out = hold_out or "recording"
    return hold_out, _numbered(cv.split(windows.X, windows.y, _groups(meta, hold_out)[0]))


def _numbered(pairs: Any) -> list[Fold]:
    return [Fold(number, train, test) for number, (train, test) in enumerate(pairs)]


def _drop_unscorable(
    folds: list[Fold], y: Array, hold_out: str | None
) -> tuple[list[Fold], list[str]]:
    """Leave out test windows of a class that their fold's training part lacks."""
    scorable, notes = [], []
    for fold in folds:
        known = pd.unique(y[fold.train])
        seen = pd.Series(y[fold.test]).isin(known).to_numpy()
        if not seen.all():
            lacking = ", ".join(sorted(map(str, set(y[fold.test][~seen]))))
            notes.append(
                f"Fold {fold.name} has no training windows of {lacking}, so its "
                f"{(~seen).sum()} test windows of that kind are not scored."
            )
        if seen.any() and len(known) > 1:
            scorable.append(replace(fold, test=fold.test[seen]))
        elif seen.any():
            notes.append(f"Fold {fold.name} has only {known[0]} to train on, so it is not scored.")
    if scorable:
        return scorable, notes
    if hold_out == "bearing_id":
        raise ValueError(ONE_BEARING_PER_LABEL)
    if hold_out == "time":
        raise ValueError("The recordings are too short to split by time. Use shorter windows.")
    raise ValueError(
        f"Nothing can be scored with {hold_out or 'these folds'} held out: no held-out label "
        "is in training. Each label must occur on both sides of the split."
    )
