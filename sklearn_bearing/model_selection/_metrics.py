"""Scores of predicted labels, and their spread."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtri
from sklearn.metrics import precision_recall_fscore_support

LABEL_SCORES = ("accuracy", "balanced_accuracy", "macro_f1")


def score_labels(labels: ArrayLike, predicted: ArrayLike) -> dict[str, float]:
    """Return accuracy, balanced accuracy and macro F1, which are NaN if there are no labels."""
    if not np.size(labels):
        return dict.fromkeys(LABEL_SCORES, np.nan)
    _, recall, f1, count = precision_recall_fscore_support(labels, predicted, zero_division=0)
    return {
        "accuracy": float(np.mean(np.asarray(labels) == np.asarray(predicted))),
        "balanced_accuracy": float(recall[count > 0].mean()),
        "macro_f1": float(f1.mean()),
    }


def spread_of_accuracy(predictions: pd.DataFrame) -> dict[str, Any]:
    """Return a 95% Wilson interval in which each recording is one observation."""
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
