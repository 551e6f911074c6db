"""Turn what the user holds out into folds, and say what they cannot score."""

from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold
from sklearn.utils.metadata_routing import get_routing_for_object

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing._utils.labels import normal_labels
from sklearn_bearing.model_selection._blocked import BlockedSplit
from sklearn_bearing.model_selection._columns import condition_column, default_column, read_groups
from sklearn_bearing.model_selection._leakage import (
    Leakage,
    check_leakage,
    names_bearings,
    shares_samples,
)
from sklearn_bearing.model_selection._leave_class_out import LeaveOneClassOut
from sklearn_bearing.model_selection._leave_out import (
    ONE_BEARING_PER_LABEL,
    LeaveOneBearingOut,
    LeaveOneLoadOut,
)
from sklearn_bearing.model_selection._pairs import DomainPairs

N_FOLDS = 5
MOST_FOLDS = 30
NO_NORMAL_LABEL = (
    "No label reads as healthy, so every class was left out in turn, and faults called normal "
    "are not counted. Name the healthy label with normal (--normal)."
)


@dataclass(frozen=True)
class Fold:
    """The rows of one fold, named by the value of `column` that it holds out, or numbered.

    `left_out` is a class that is tested but kept out of training. `target` holds the rows that a
    model may adapt to, without their labels.
    """

    name: Any
    train: Array
    test: Array
    column: str | None = None
    left_out: Any = None
    target: Array | None = None


@dataclass(frozen=True)
class Split:
    """Folds whose test rows can all be scored, with their grade, notes and healthy labels."""

    hold_out: str | None
    folds: list[Fold]
    leakage: Leakage
    notes: list[str]
    normal: list[Any]

    @property
    def leaves_classes_out(self) -> bool:
        """Whether the folds test on a class that they do not train on."""
        return self.folds[0].left_out is not None


def make_split(windows: Any, hold_out: str | None, cv: Any) -> Split:
    """Build, check and grade the folds that `hold_out` and `cv` describe."""
    if isinstance(cv, LeaveOneClassOut):
        return _without_each_class(windows, hold_out, cv)
    y, meta = np.asarray(windows.y), windows.meta
    if pd.isna(y).any():
        raise ValueError(f"{meta['recording'][pd.isna(y)].iloc[0]} has no label.")
    if len(set(y)) < 2:
        raise ValueError(f"Every window has the label {y[0]}; a classifier needs two or more.")
    if cv is None:
        hold_out = hold_out or default_column(meta, y)
        folds = _by_time(meta, N_FOLDS, 0) if hold_out == "time" else _by_column(meta, hold_out)
    else:
        hold_out, folds = _from_cv(windows, hold_out, cv)

    scorable, notes = _drop_unscorable(folds, y, hold_out)
    leakage = min((check_leakage(meta, f.train, f.test) for f in scorable), key=list(Leakage).index)
    if leakage is Leakage.BEARING and not names_bearings(meta):
        notes.append("Some recordings have no bearing_id, so their bearings count as shared.")
    return Split(hold_out, scorable, leakage, notes, normal_labels(y, meta.get("fault")))


def takes_groups(cv: Any) -> bool:
    """Tell whether `cv` is a splitter that needs each window's group."""
    return hasattr(cv, "split") and bool(get_routing_for_object(cv).consumes("split", ["groups"]))


def _without_each_class(windows: Any, hold_out: str | None, cv: LeaveOneClassOut) -> Split:
    """Repeat the folds of `hold_out` for each fault class, with that class out of training."""
    split, y = make_split(windows, hold_out, None), np.asarray(windows.y)
    normal = split.normal if cv.normal is None else [cv.normal]
    folds = []
    for label in (label for label in cv.fault_labels(y) if label not in normal):
        for fold in split.folds:
            train = fold.train[y[fold.train] != label]
            if len(set(y[train])) > 1:
                name, column = f"{label} / {fold.name}", f"left out / {fold.column or 'fold'}"
                folds.append(Fold(name, train, fold.test, column, left_out=label))
    if not folds:
        raise ValueError("Leaving a class out takes three classes or more: two must stay to learn.")
    notes = split.notes if normal else [*split.notes, NO_NORMAL_LABEL]
    return replace(split, folds=folds, notes=notes, normal=normal)


def _by_column(meta: pd.DataFrame, name: str) -> list[Fold]:
    codes, values = read_groups(meta, name)
    if len(values) > MOST_FOLDS:
        return _numbered(
            GroupKFold(N_FOLDS, shuffle=True, random_state=0).split(codes, None, codes)
        )
    return [
        Fold(value, np.flatnonzero(codes != code), np.flatnonzero(codes == code), name)
        for code, value in enumerate(values)
    ]


def _by_pairs(meta: pd.DataFrame, name: str, cv: DomainPairs) -> list[Fold]:
    codes, values = read_groups(meta, name)
    if cv.pairs is None and len(values) > MOST_FOLDS:
        raise ValueError(f"{name} has {len(values)} values: too many to pair. Name the pairs.")
    return [
        Fold(f"{values[codes[train[0]]]} to {values[codes[test[0]]]}", train, test, name)
        for train, test in cv.split(codes, groups=meta[name])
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
            codes, _ = read_groups(meta, hold_out)
            return hold_out, _numbered(GroupKFold(cv).split(codes, None, codes))
        cv = BlockedSplit(int(cv))
    if isinstance(cv, BlockedSplit):
        return "time", _by_time(meta, cv.n_splits, 0 if cv.gap == "auto" else int(cv.gap))
    if isinstance(cv, LeaveOneBearingOut):
        hold_out = hold_out or "bearing_id"
        return hold_out, _by_column(meta, hold_out)
    if isinstance(cv, LeaveOneLoadOut):
        hold_out = hold_out or condition_column(meta)
        return hold_out, _by_column(meta, hold_out)
    if isinstance(cv, DomainPairs):
        hold_out = hold_out or condition_column(meta)
        return hold_out, _by_pairs(meta, hold_out, cv)
    if isinstance(cv, str):
        raise ValueError(f"cv takes a splitter or folds. Did you mean hold_out={cv!r}?")
    if not hasattr(cv, "split"):
        rows = np.arange(len(meta))
        return hold_out, _numbered((rows[train], rows[test]) for train, test in cv)
    if not takes_groups(cv):
        if hold_out:
            raise ValueError(f"{cv!r} takes no groups, so it cannot hold out {hold_out}.")
        return None, _numbered(cv.split(windows.X, windows.y))
    hold_out = hold_out or "recording"
    return hold_out, _numbered(cv.split(windows.X, windows.y, read_groups(meta, hold_out)[0]))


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
