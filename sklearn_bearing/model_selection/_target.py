"""Part each fold's test windows into those to adapt to, unlabelled, and those to score."""

from dataclasses import replace

import numpy as np
import pandas as pd

from sklearn_bearing.model_selection._folds import Fold, Split
from sklearn_bearing.model_selection._leakage import shares_samples

ADAPTED = (
    "Adaptation saw unlabelled target windows from the first half of each test recording. Only "
    "the second halves are scored, and they share no samples with those windows."
)


def with_targets(split: Split, meta: pd.DataFrame) -> Split:
    """Give every fold target windows, which it no longer scores."""
    folds = [_halve(fold, meta) for fold in split.folds]
    return replace(split, folds=folds, notes=[*split.notes, ADAPTED])


def _halve(fold: Fold, meta: pd.DataFrame) -> Fold:
    tested = meta.iloc[fold.test]
    starts = tested.groupby("recording", sort=False)["start"]
    place, count = starts.rank(method="first").to_numpy(), starts.transform("size").to_numpy()
    is_early = place <= count // 2
    # Recordings of one window have no halves, so they take turns.
    is_early[np.flatnonzero(count == 1)[1::2]] = True

    early, scored = fold.test[is_early], fold.test[~is_early]
    target = early[~shares_samples(meta.iloc[early], meta.iloc[scored])]
    if len(target) < 2:
        raise ValueError(
            f"Fold {fold.name} has too few windows to adapt to that share no samples with the "
            "scored ones. Use longer recordings, or more or shorter windows."
        )
    return replace(fold, test=scored, target=target)
