"""A search's scores over two parameters."""

from typing import Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from sklearn_bearing.plotting._canvas import axes_or_new, literal

MOST_ANNOTATED = 144


class GridDisplay:
    """A heat map of the scores of a grid search over two parameters.

    Parameters
    ----------
    scores : DataFrame
        A row for each value of one parameter and a column for each value of the other. The names
        of its index and its columns label the axes.

    Attributes
    ----------
    ax_ : Axes
    figure_ : Figure

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.model_selection import GridSearchCV
    >>> from sklearn.svm import SVC
    >>> from sklearn_bearing.plotting import GridDisplay
    >>> search = GridSearchCV(SVC(), {"C": [1, 10, 100], "gamma": [0.1, 1]}, cv=2)
    >>> search = search.fit(np.tile(np.eye(2), (4, 1)), ["inner", "outer"] * 4)
    >>> GridDisplay.from_search(search, "C", "gamma").scores.shape
    (3, 2)
    """

    def __init__(self, scores: pd.DataFrame) -> None:
        self.scores = scores

    @classmethod
    def from_search(
        cls,
        search: BaseEstimator,
        rows: str,
        columns: str,
        *,
        metric: str = "score",
        ax: Axes | None = None,
    ) -> Self:
        """Draw a fitted search's mean test score by the parameters named `rows` and `columns`.

        A cell holds the best score over any further parameters. `metric` names one of several.
        """
        check_is_fitted(search, "cv_results_")
        tried = pd.DataFrame(search.cv_results_["params"], dtype=object)
        if not {rows, columns} <= set(tried):
            raise ValueError(f"The search varied {list(tried)}, not {rows!r} and {columns!r}.")
        scores = pd.Series(search.cv_results_[f"mean_test_{metric}"])
        # As text, since values such as None or a list can be neither sorted nor grouped by.
        cells = scores.groupby([tried[rows].map(str), tried[columns].map(str)], sort=False).max()
        return cls(cells.unstack(sort=False)).plot(ax=ax)

    def plot(self, *, ax: Axes | None = None) -> Self:
        """Draw on `ax`, or in a new figure."""
        ax = axes_or_new(ax)
        scores = self.scores.to_numpy(float)
        image = ax.imshow(scores, cmap="Blues", aspect="auto", origin="lower")
        ax.figure.colorbar(image, label="Mean test score")
        if scores.size <= MOST_ANNOTATED:
            is_dark = np.asarray(image.norm(scores)) > 0.6
            for (row, column), score in np.ndenumerate(scores):
                colour = "white" if is_dark[row, column] else "black"
                ax.text(column, row, f"{score:.3f}", ha="center", va="center", c=colour, size=8)
        for axis, values in (ax.xaxis, self.scores.columns), (ax.yaxis, self.scores.index):
            axis.set_ticks(range(len(values)), [literal(value) for value in values])
            axis.set_label_text(literal(values.name or "").rpartition("__")[2])
        self.ax_, self.figure_ = ax, ax.figure
        return self
