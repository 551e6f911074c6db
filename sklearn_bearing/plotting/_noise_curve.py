"""Accuracy against noise."""

from typing import Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from sklearn_bearing.model_selection import Evaluation
from sklearn_bearing.plotting._canvas import axes_or_new, literal, markers


class NoiseCurveDisplay:
    """Each model's accuracy against the SNR of the test windows, with its 95% interval.

    Parameters
    ----------
    summary : DataFrame
        The columns ``model``, ``snr_db``, ``accuracy``, ``low`` and ``high``.

    Attributes
    ----------
    ax_ : Axes
    figure_ : Figure

    Examples
    --------
    >>> from sklearn_bearing.plotting import NoiseCurveDisplay
    >>> from sklearn_bearing.workflows import evaluate_recipes, load_data
    >>> result = evaluate_recipes(load_data(n_per_recording=4), ["spectrum-lda"], snr_db=[-6, 0])
    >>> display = NoiseCurveDisplay.from_evaluation(result)
    >>> [label.get_text() for label in display.ax_.get_xticklabels()]
    ['-6', '0', 'clean']
    """

    def __init__(self, summary: pd.DataFrame) -> None:
        self.summary = summary

    @classmethod
    def from_evaluation(cls, evaluation: Evaluation, *, ax: Axes | None = None) -> Self:
        """Draw the summary of `evaluation` on `ax`, or in a new figure."""
        return cls(evaluation.summary()).plot(ax=ax)

    def plot(self, *, ax: Axes | None = None) -> Self:
        """Draw on `ax`, or in a new figure."""
        ax = axes_or_new(ax)
        levels = np.unique(self.summary["snr_db"])
        noisy = levels[np.isfinite(levels)]
        # Clean windows have no place on a dB axis, so they stand just right of the last level.
        clean_at = noisy[-1] + max(np.ptp(noisy) / 4, 2) if noisy.size else 0
        models = self.summary.sort_values("snr_db", kind="stable").groupby("model", sort=False)
        lines, names = [], []
        for (name, rows), marker in zip(models, markers(), strict=False):
            x = np.minimum(rows["snr_db"], clean_at)
            (line,) = ax.plot(x, 100 * rows["accuracy"], marker=marker)
            ax.fill_between(
                x, 100 * rows["low"], 100 * rows["high"], color=line.get_color(), alpha=0.12, lw=0
            )
            lines.append(line)
            names.append(literal(name))
        ticks = ["clean" if level == np.inf else f"{level:g}" for level in levels]
        ax.set_xticks(np.minimum(levels, clean_at), ticks)
        ax.set(xlabel="SNR of the test windows (dB)", ylabel="Accuracy (%)")
        ax.grid(alpha=0.3)
        ax.legend(lines, names)
        self.ax_, self.figure_ = ax, ax.figure
        return self
