"""The result of an evaluation."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtri
from sklearn.base import BaseEstimator
from sklearn.metrics import precision_recall_fscore_support

from sklearn_bearing.model_selection._leakage import Leakage


def score_labels(labels: ArrayLike, predicted: ArrayLike) -> dict[str, float]:
    """Return accuracy, balanced accuracy and macro F1."""
    _, recall, f1, count = precision_recall_fscore_support(labels, predicted, zero_division=0)
    return {
        "accuracy": float(np.mean(np.asarray(labels) == np.asarray(predicted))),
        "balanced_accuracy": float(recall[count > 0].mean()),
        "macro_f1": float(f1.mean()),
    }


@dataclass(frozen=True, eq=False)
class Evaluation:
    """What :func:`evaluate` found, and what it means.

    Attributes
    ----------
    scores : DataFrame
        A row per ``model``, ``fold``, ``repeat`` and ``snr_db`` (infinite for clean windows),
        with ``accuracy``, ``balanced_accuracy``, ``macro_f1``, and ``fit_time`` and
        ``predict_time`` in seconds. A fold is named by the value that it holds out, or numbered.
    predictions : DataFrame
        The same four keys, and a row per test window: its row number ``window``, its
        ``recording``, its ``label`` and what was ``predicted``.
    hold_out : str or None
        The column held out, ``"time"``, or None for a splitter that takes no groups.
    fold_meaning : str
        The column whose values name the folds, or ``"fold"`` where they are numbered.
    leakage : Leakage
        The grade of the worst fold. Its ``explanation`` says what the scores show.
    notes : list of str
        Anything else that a reader of the scores should know.
    estimators : dict of str to estimator
        Each model as fitted on the first fold.
    """

    scores: pd.DataFrame = field(repr=False)
    predictions: pd.DataFrame = field(repr=False)
    hold_out: str | None
    fold_meaning: str = field(repr=False)
    leakage: Leakage
    notes: list[str]
    estimators: dict[str, BaseEstimator] = field(repr=False)

    def summary(self) -> pd.DataFrame:
        """Pool the test windows of all folds and repeats.

        Returns
        -------
        DataFrame
            A row per ``model`` and ``snr_db``, with the three scores, the mean ``fit_time``,
            and the spread of accuracy: ``recording_std`` between the ``n_recordings``
            recordings, and a 95% Wilson interval from ``low`` to ``high``. The interval counts
            a recording as one observation, since its windows tend to be right or wrong together.
        """
        fit_time = self.scores.groupby("model")["fit_time"].mean()
        rows = [
            {"model": model, "snr_db": snr_db}
            | score_labels(part["label"], part["predicted"])
            | _spread(part)
            | {"fit_time": fit_time[model]}
            for (model, snr_db), part in self.predictions.groupby(["model", "snr_db"], sort=False)
        ]
        return pd.DataFrame(rows)

    def accuracy_by_fold(self, snr_db: float = np.inf) -> pd.DataFrame:
        """Return the accuracy at one noise level by fold (rows) and model (columns).

        Parameters
        ----------
        snr_db : float, default=inf
            One of the noise levels evaluated.

        Returns
        -------
        DataFrame of shape (n_folds, n_models)
            Means over the repeats.
        """
        scores = self.scores[self.scores["snr_db"] == snr_db]
        table = scores.pivot_table("accuracy", "fold", "model", sort=False)
        return table.rename_axis(index=self.fold_meaning, columns=None)

    def confusion_matrix(self, model: str | None = None, snr_db: float = np.inf) -> pd.DataFrame:
        """Count test windows by true label (rows) and predicted label (columns).

        Parameters
        ----------
        model : str, optional
            The model's name. The default is the first.
        snr_db : float, default=inf
            One of the noise levels evaluated.

        Returns
        -------
        DataFrame of shape (n_classes, n_classes)
            Counts over all folds and repeats.
        """
        table = self.predictions
        model = table["model"].iloc[0] if model is None else model
        part = table[(table["model"] == model) & (table["snr_db"] == snr_db)]
        if part.empty:
            raise ValueError(f"{model!r} was not evaluated at snr_db={snr_db}.")
        classes = np.union1d(table["label"].unique(), table["predicted"].unique())
        counts = pd.crosstab(part["label"], part["predicted"])
        return counts.reindex(index=classes, columns=classes, fill_value=0)


def _spread(predictions: pd.DataFrame) -> dict[str, Any]:
    right = predictions["label"] == predictions["predicted"]
    recordings = right.groupby(predictions["recording"]).agg(["mean", "size"])
    # Kish's effective count, as long recordings weigh more in the pooled accuracy.
    n = 1 / np.square(recordings["size"] / len(right)).sum()
    p, pull = right.mean(), ndtri(0.975) ** 2 / n
    centre = (p + pull / 2) / (1 + pull)
    half_width = np.sqrt(pull * p * (1 - p) + pull**2 / 4) / (1 + pull)
    return {
        "low": float(np.clip(centre - half_width, 0, p)),
        "high": float(np.clip(centre + half_width, p, 1)),
        "recording_std": recordings["mean"].std(ddof=0),
        "n_recordings": len(recordings),
    }
