"""A t-SNE map of what a network's layer makes of the windows."""

from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.manifold import TSNE
from sklearn.pipeline import Pipeline
from sklearn.utils import check_consistent_length, check_random_state

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing._utils.nested import innermost
from sklearn_bearing.plotting._canvas import axes_or_new, literal, markers


class EmbeddingDisplay:
    """Windows as points in a plane, by label.

    Clusters suggest what a layer tells apart. Their sizes and distances mean nothing.

    Parameters
    ----------
    embedding : array-like of shape (n_windows, 2)
        The points.
    labels : array-like of shape (n_windows,)
        Their labels.

    Attributes
    ----------
    ax_ : Axes
    figure_ : Figure

    Examples
    --------
    >>> from sklearn_bearing.plotting import EmbeddingDisplay
    >>> display = EmbeddingDisplay([[0, 0], [1, 1]], ["normal", "inner"]).plot()
    >>> len(display.ax_.collections)
    2
    """

    def __init__(self, embedding: ArrayLike, labels: ArrayLike) -> None:
        self.embedding = np.asarray(embedding)
        self.labels = np.asarray(labels)

    @classmethod
    def from_estimator(
        cls,
        estimator: BaseEstimator,
        X: ArrayLike,
        y: ArrayLike,
        *,
        layer: str | None = None,
        max_windows: int = 1000,
        random_state: Any = 0,
        ax: Axes | None = None,
    ) -> Self:
        """Map a layer's features with t-SNE, and draw them.

        Parameters
        ----------
        estimator : estimator
            A fitted network, or a Pipeline, search or wrapper around one.
        X : array-like of shape (n_windows, n_times) or (n_windows, n_channels, n_times)
            Windows, best those that it was not trained on.
        y : array-like of shape (n_windows,)
            Their labels.
        layer : str, optional
            One of the network's ``layer_names_``. The default is the last hidden layer.
        max_windows : int, default=1000
            Of more windows than this, a random sample is drawn.
        random_state : int, RandomState or None, default=0
            Seeds the sample and the map.
        ax : Axes, optional
            Where to draw. The default is a new figure.

        Returns
        -------
        EmbeddingDisplay
        """
        check_consistent_length(X, y)
        X, y = np.asarray(X), np.asarray(y)
        rows = check_random_state(random_state).permutation(len(X))[:max_windows]
        network = innermost(estimator)
        if not hasattr(network, "features"):
            raise ValueError(f"{type(network).__name__} is not a network, so it has no layers.")
        inputs = _network_input(estimator, X[rows])
        tsne = TSNE(perplexity=min(30, len(rows) / 3), random_state=random_state)
        return cls(tsne.fit_transform(network.features(inputs, layer)), y[rows]).plot(ax=ax)

    def plot(self, *, ax: Axes | None = None) -> Self:
        """Draw on `ax`, or in a new figure."""
        ax = axes_or_new(ax)
        classes = np.unique(self.labels)
        x, y = self.embedding.T
        clouds = [
            ax.scatter(
                x[self.labels == label], y[self.labels == label], s=12, marker=marker, alpha=0.8
            )
            for label, marker in zip(classes, markers(), strict=False)
        ]
        ax.set(xticks=[], yticks=[])
        names = [literal(label) for label in classes]
        ax.legend(clouds, names, loc="center left", bbox_to_anchor=(1, 0.5), fontsize="small")
        self.ax_, self.figure_ = ax, ax.figure
        return self


def _network_input(model: BaseEstimator, X: Array) -> Array:
    """Pass windows through every transformer that stands ahead of the innermost classifier."""
    if isinstance(model, Pipeline):
        return _network_input(model[-1], model[:-1].transform(X) if len(model) > 1 else X)
    inner = getattr(model, "best_estimator_", getattr(model, "estimator_", None))
    return X if inner is None else _network_input(inner, X)
