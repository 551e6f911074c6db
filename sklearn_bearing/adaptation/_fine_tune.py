"""Train a copy of a fitted model further, be it a network or a pipeline that ends in one."""

from copy import deepcopy
from typing import Any

from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from sklearn_bearing._utils.nested import last_step


def fine_tune(
    model: BaseEstimator,
    X: ArrayLike,
    y: ArrayLike,
    *,
    max_epochs: int = 30,
    lr: float | None = None,
) -> BaseEstimator:
    """Return a copy of a fitted network, trained further on a few labelled windows.

    Parameters
    ----------
    model : network classifier, or Pipeline that ends in one
        Fitted, and left as it is.
    X : array-like of shape (n_windows, n_times) or (n_windows, n_channels, n_times)
        Raw windows of the new condition.
    y : array-like of shape (n_windows,)
        Their labels. Every class needs a window, or it would be forgotten: for a class that the
        new condition has not shown, add some of the training windows.
    max_epochs : int, default=30
        Passes over the windows.
    lr : float, optional
        Highest learning rate. The default is 0.3 times the network's.

    Returns
    -------
    estimator of the type of `model`

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_bearing.adaptation import fine_tune
    >>> from sklearn_bearing.recipes import make_recipe
    >>> X, y = np.random.default_rng(0).normal(size=(8, 512)), ["inner", "outer"] * 4
    >>> model = make_recipe("cnn-c").set_params(classifier__max_epochs=1).fit(X, y)
    >>> len(fine_tune(model, X[:2], y[:2], max_epochs=3)[-1].history_)
    3
    """
    check_is_fitted(model)
    tuned = deepcopy(model)
    network_of(tuned, "Fine-tuning").fine_tune(
        last_input(tuned, X), y, max_epochs=max_epochs, lr=lr
    )
    return tuned


def last_input(model: BaseEstimator, X: ArrayLike) -> Any:
    """Return what the `last_step` of a fitted model reads of raw windows."""
    return model[:-1].transform(X) if isinstance(model, Pipeline) and len(model) > 1 else X


def is_network(model: BaseEstimator) -> bool:
    """Tell whether a model ends in a network, without importing torch to do so."""
    return hasattr(last_step(model), "fine_tune")


def network_of(model: BaseEstimator, purpose: str) -> Any:
    """Return the network that a model ends in, or say that `purpose` needs one."""
    if not is_network(model):
        name = type(last_step(model)).__name__
        advice = " Pass its estimator_." if hasattr(last_step(model), "estimator_") else ""
        raise ValueError(f"{purpose} needs a network, but the model ends in {name}.{advice}")
    return last_step(model)
