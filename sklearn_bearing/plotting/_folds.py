"""Accuracy by fold."""

from typing import Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from sklearn_bearing.model_selection import Evaluation
from sklearn_bearing.plotting._canvas import axes_or_new, literal

GROUP_WIDTH = 0.8
HATCHES = ("", "//", "..", "xx", "\\\\", "oo")


class FoldAccuracyDisplay:
    """A bar for each model and fold: the mean accuracy over seeds, and its standard deviation.

    One seed gives no error bar. The axis starts just under the lowest bar, not at zero.

    Parameters
    ----------
    scores : DataFrame
        The columns ``model``, ``fold`` and ``accuracy``, with a row for each seed.
    fold_meaning : str, default="fold"
        What the folds' names stand for.

    Attributes
    ----------
    ax_ : Axes
    figure_ : Figure

    Examples
    --------
    >>> import pandas as pd
    >>> from sklearn_bearing.plotting import FoldAccuracyDisplay
    >>> scores = {"model": "svm", "fold": ["T1", "T1", "T2", "T2"], "accuracy": [0.5, 1, 1, 1]}
    >>> display = FoldAccuracyDisplay(pd.DataFrame(scores)).plot()
    >>> [float(bar.get_height()) for bar in display.ax_.patches]
    [75.0, 100.0]
    """

    def __init__(self, scores: pd.DataFrame, *, fold_meaning: str = "fold") -> None:
        self.scores = scores
        self.fold_meaning = fold_meaning

    @classmethod
    def from_evaluation(
        cls, evaluation: Evaluation, snr_db: float = np.inf, *, ax: Axes | None = None
    ) -> Self:
        """Draw the scores of `evaluation` at one noise level on `ax`, or in a new figure."""
        scores = evaluation.scores[evaluation.scores["snr_db"] == snr_db]
        if scores.empty:
            raise ValueError(f"Nothing was evaluated at snr_db={snr_db}.")
        return cls(scores, fold_meaning=evaluation.fold_meaning).plot(ax=ax)

    def plot(self, *, ax: Axes | None = None) -> Self:
        """Draw on `ax`, or in a new figure."""
        ax = axes_or_new(ax)
        folds = self.scores["fold"].unique()
        models = self.scores.groupby("model", sort=False)
        width = GROUP_WIDTH / len(models)
        groups, names, lowest = [], [], 100.0
        for number, (name, rows) in enumerate(models):
            seeds = (100 * rows["accuracy"]).groupby(rows["fold"])
            mean, spread = seeds.mean().reindex(folds), seeds.std().reindex(folds)
            x = np.arange(len(folds)) + (number + 0.5) * width - GROUP_WIDTH / 2
            hatch = HATCHES[number % len(HATCHES)]
            bars = ax.bar(x, mean, width, yerr=spread, capsize=2, hatch=hatch, edgecolor="white")
            groups.append(bars)
            names.append(literal(name))
            lowest = min(lowest, (mean - spread.fillna(0)).min())
        margin = max((100 - lowest) / 4, 0.5)
        ax.set_ylim(max(lowest - margin, 0), 100 + margin / 4)
        ax.set_xticks(range(len(folds)), [literal(fold) for fold in folds])
        ax.set(xlabel=literal(self.fold_meaning), ylabel="Accuracy (%)")
        ax.legend(groups, names, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
        self.ax_, self.figure_ = ax, ax.figure
        return self
