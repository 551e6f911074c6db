"""A network's learning curves."""

from typing import Any, Self

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from sklearn_bearing.plotting._canvas import axes_or_new


class HistoryDisplay:
    """A network's loss by epoch, with validation loss and accuracy where it was validated.

    Parameters
    ----------
    history : list of dict
        A fitted network's ``history_``.

    Attributes
    ----------
    ax_ : Axes
    figure_ : Figure

    Examples
    --------
    >>> from sklearn_bearing.plotting import HistoryDisplay
    >>> history = [{"epoch": 1, "train_loss": 1.2}, {"epoch": 2, "train_loss": 0.4}]
    >>> HistoryDisplay(history).plot().ax_.get_ylabel()
    'Loss'
    """

    def __init__(self, history: list[dict[str, Any]]) -> None:
        self.history = history

    @classmethod
    def from_estimator(cls, estimator: BaseEstimator, *, ax: Axes | None = None) -> Self:
        """Draw the history of a fitted network, or of a Pipeline that ends in one."""
        network = estimator[-1] if isinstance(estimator, Pipeline) else estimator
        if not hasattr(network, "history_"):
            raise ValueError(f"{type(network).__name__} is not a fitted network.")
        return cls(network.history_).plot(ax=ax)

    def plot(self, *, ax: Axes | None = None) -> Self:
        """Draw on `ax`, or in a new figure."""
        ax = axes_or_new(ax)
        history = pd.DataFrame(self.history).set_index("epoch")
        lines = ax.plot(history["train_loss"], ".-", label="training loss")
        if "valid_loss" in history:
            lines += ax.plot(history["valid_loss"], ".--", label="validation loss")
        if "valid_accuracy" in history:
            right = ax.twinx()
            accuracy = 100 * history["valid_accuracy"]
            lines += right.plot(accuracy, ".:", color="C2", label="validation accuracy")
            right.set_ylabel("Accuracy (%)")
        ax.set(xlabel="Epoch", ylabel="Loss", ylim=(0, None))
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
        ax.grid(alpha=0.3)
        ax.legend(handles=lines, loc="center right")
        self.ax_, self.figure_ = ax, ax.figure
        return self
