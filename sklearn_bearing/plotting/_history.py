"""Learning curves: of one network, and the mean of several runs of several."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any, Self

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from sklearn.base import BaseEstimator

from sklearn_bearing._utils.nested import innermost
from sklearn_bearing.plotting._canvas import axes_or_new, figure_or_new, literal

History = list[dict[str, Any]]
CURVES = {
    "train_accuracy": "training accuracy",
    "valid_accuracy": "validation accuracy",
    "train_loss": "training loss",
    "valid_loss": "validation loss",
}


class HistoryDisplay:
    """A network's loss and accuracy by epoch, in training and, where there was any, validation.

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

    def __init__(self, history: History) -> None:
        self.history = history

    @classmethod
    def from_estimator(cls, estimator: BaseEstimator, *, ax: Axes | None = None) -> Self:
        """Draw the history of a fitted network, bare or inside a Pipeline or wrapper."""
        return cls(_history_of(estimator)).plot(ax=ax)

    def plot(self, *, ax: Axes | None = None) -> Self:
        """Draw on `ax`, or in a new figure."""
        ax = axes_or_new(ax)
        history = _as_table(self.history)
        lines = ax.plot(history["train_loss"], ".-", label=CURVES["train_loss"])
        if "valid_loss" in history:
            lines += ax.plot(history["valid_loss"], ".--", label=CURVES["valid_loss"])
        accuracies = history.filter(like="accuracy")
        if not accuracies.empty:
            right = ax.twinx()
            right.set_prop_cycle(color=["tab:green", "tab:red"], linestyle=["-.", ":"])
            for key in accuracies:
                lines += right.plot(history[key], marker=".", label=CURVES[key])
            right.set_ylabel("Accuracy (%)")
        ax.set(ylabel="Loss", ylim=(0, None))
        _mark_epochs(ax)
        ax.legend(handles=lines, loc="center right")
        self.ax_, self.figure_ = ax, ax.figure
        return self


class MeanHistoryDisplay:
    """Several models' learning curves: the mean over runs, in a band of one standard deviation.

    Where a run stopped early, later epochs are the mean of the runs that went on.

    Parameters
    ----------
    histories : dict of str to list
        For each model's name, the ``history_`` of each of its runs.

    Attributes
    ----------
    axes_ : dict of str to Axes
        Those of ``"train_accuracy"``, ``"valid_accuracy"``, ``"train_loss"`` and ``"valid_loss"``
        that some run recorded.
    figure_ : Figure

    Examples
    --------
    >>> from sklearn_bearing.plotting import MeanHistoryDisplay
    >>> runs = [[{"epoch": 1, "train_loss": 1.0}], [{"epoch": 1, "train_loss": 2.0}]]
    >>> display = MeanHistoryDisplay({"wdcnn": runs}).plot()
    >>> display.axes_["train_loss"].lines[0].get_ydata()
    array([1.5])
    """

    def __init__(self, histories: Mapping[str, Sequence[History]]) -> None:
        self.histories = histories

    @classmethod
    def from_estimators(
        cls, estimators: Mapping[str, Sequence[BaseEstimator]], *, figure: Figure | None = None
    ) -> Self:
        """Draw each name's list of fitted networks, bare or inside Pipelines or wrappers."""
        histories = {name: [_history_of(run) for run in runs] for name, runs in estimators.items()}
        return cls(histories).plot(figure=figure)

    def plot(self, *, figure: Figure | None = None) -> Self:
        """Draw in `figure`, or in a new one."""
        tables = {name: pd.concat(map(_as_table, runs)) for name, runs in self.histories.items()}
        recorded = [key for key in CURVES if any(key in table for table in tables.values())]
        figure = figure_or_new(figure, 8, 5.5 if len(recorded) > 2 else 3.2)
        panels = figure.subplots(-(-len(recorded) // 2), min(len(recorded), 2), squeeze=False)
        axes = dict(zip(recorded, panels.flat, strict=False))

        styles, lines = cycle(["-", "--", "-.", ":"]), {}
        for number, (name, table) in enumerate(tables.items()):
            style: dict[str, Any] = {"color": f"C{number}", "linestyle": next(styles)}
            for key in table.columns.intersection(recorded):
                runs = table[key].groupby("epoch")
                mean, spread = runs.mean(), runs.std()
                (lines[literal(name)],) = axes[key].plot(mean, **style)
                low, high = mean - spread, mean + spread
                axes[key].fill_between(mean.index, low, high, alpha=0.15, linewidth=0, **style)
        for key, ax in axes.items():
            ax.set_ylabel(CURVES[key].capitalize() + (" (%)" if "accuracy" in key else ""))
            _mark_epochs(ax)
        panels[0, 0].legend(lines.values(), lines.keys())
        self.axes_, self.figure_ = axes, figure
        return self


def _history_of(estimator: BaseEstimator) -> History:
    network = innermost(estimator)
    if not hasattr(network, "history_"):
        raise ValueError(f"{type(network).__name__} is not a fitted network.")
    return list(network.history_)


def _as_table(history: History) -> pd.DataFrame:
    """Return a row for each epoch, with the accuracies in per cent."""
    table = pd.DataFrame(history).set_index("epoch").filter(list(CURVES))
    return table * [100 if "accuracy" in key else 1 for key in table]


def _mark_epochs(ax: Axes) -> None:
    ax.set_xlabel("Epoch")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.grid(alpha=0.3)
