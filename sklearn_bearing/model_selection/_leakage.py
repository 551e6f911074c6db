"""Grade what the two sides of a split have in common."""

from enum import StrEnum
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sklearn_bearing._utils.arrays import Array


class Leakage(StrEnum):
    """The closest tie between test and training windows, from worst to best.

    Examples
    --------
    >>> from sklearn_bearing.model_selection import Leakage
    >>> [str(grade) for grade in Leakage]
    ['shared samples', 'shared recording', 'shared bearing', 'none']
    """

    SAMPLES = "shared samples"
    RECORDING = "shared recording"
    BEARING = "shared bearing"
    NONE = "none"

    @property
    def explanation(self) -> str:
        """What a score under this grade does and does not show."""
        return _EXPLANATIONS[self]


_EXPLANATIONS = {
    Leakage.SAMPLES: (
        "Test windows hold samples that were trained on. The score shows that the model can "
        "remember them. It does not show how the model does on any new measurement."
    ),
    Leakage.RECORDING: (
        "Test and training windows come from the same recordings. The score shows that the "
        "model recognises another moment of a recording that it knows. It does not show how "
        "it does on a new recording, load or bearing."
    ),
    Leakage.BEARING: (
        "The test recordings are new, but their bearings are, or may be, those of training. "
        "The score shows how the model does on new recordings of known bearings. It does not "
        "show how it does on a new bearing, where scores are often far lower."
    ),
    Leakage.NONE: (
        "No test bearing was trained on. The score shows how the model does on new bearings in "
        "these machines. It does not show how it does on another machine or sensor."
    ),
}


def check_leakage(windows: Any, train: ArrayLike, test: ArrayLike) -> Leakage:
    """Grade a split by the closest tie between any test window and the training windows.

    Parameters
    ----------
    windows : Windows or DataFrame
        The windows, or their ``meta``: the columns ``recording``, ``start``, ``stop`` and, if
        known, ``bearing_id``. A window with no ``bearing_id`` may be of any bearing, so it
        counts as shared.
    train, test : array-like
        Row numbers, or boolean masks.

    Returns
    -------
    Leakage
        Equal to ``"shared samples"``, ``"shared recording"``, ``"shared bearing"`` or
        ``"none"``. Its ``explanation`` says what a score on the split shows.

    Examples
    --------
    >>> import pandas as pd
    >>> from sklearn_bearing.model_selection import check_leakage
    >>> meta = pd.DataFrame({"recording": "a", "start": [0, 50, 100], "stop": [100, 150, 200]})
    >>> print(check_leakage(meta, train=[0], test=[1]))
    shared samples
    >>> print(check_leakage(meta, train=[0], test=[2]))
    shared recording
    """
    meta = windows if isinstance(windows, pd.DataFrame) else windows.meta
    if missing := [name for name in ("recording", "start", "stop") if name not in meta]:
        raise ValueError(f"A split cannot be graded without the columns {missing} in meta.")
    seen, held = meta.iloc[np.asarray(train)], meta.iloc[np.asarray(test)]
    if shares_samples(held, seen).any():
        return Leakage.SAMPLES
    if held["recording"].isin(seen["recording"]).any():
        return Leakage.RECORDING
    if not (names_bearings(seen) and names_bearings(held)):
        return Leakage.BEARING
    return Leakage.BEARING if held["bearing_id"].isin(seen["bearing_id"]).any() else Leakage.NONE


def names_bearings(meta: pd.DataFrame) -> bool:
    """Tell whether every window's bearing is known."""
    return "bearing_id" in meta and bool(meta["bearing_id"].notna().all())


def shares_samples(windows: pd.DataFrame, others: pd.DataFrame) -> Array:
    """Mark each of `windows` that overlaps any of `others`."""
    shared = np.zeros(len(windows), bool)
    spans = windows[["start", "stop"]].to_numpy()
    other_spans = others[["start", "stop"]].to_numpy()
    other_rows = others.groupby("recording").indices
    for name, rows in windows.groupby("recording").indices.items():
        if name in other_rows:
            starts, stops = np.sort(other_spans[other_rows[name]], axis=0).T
            begun = np.searchsorted(starts, spans[rows, 1], side="left")
            ended = np.searchsorted(stops, spans[rows, 0], side="right")
            shared[rows] = begun > ended
    return shared
