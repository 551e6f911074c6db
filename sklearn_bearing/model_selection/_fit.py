"""Fit and call a model with all that the windows know. ``train`` and ``evaluate`` share this."""

from typing import Any

from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.frozen import FrozenEstimator

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing._utils.probabilities import probabilities_or_votes
from sklearn_bearing._utils.speed import at_speed, call_with_rpm
from sklearn_bearing.datasets import operating_conditions
from sklearn_bearing.model_selection._candidates import make_candidate
from sklearn_bearing.model_selection._inner_folds import inner_folds
from sklearn_bearing.model_selection._task import Task, make_task


def fit_on(model: BaseEstimator, windows: Any) -> BaseEstimator:
    """Fit a copy of a model on all the windows, as :func:`evaluate` does on a fold.

    A step that reads a bearing's fault frequencies gets any ``fs`` and ``bearing`` that it lacks,
    and each window's ``rpm``. A search gets the groups of its splitter. An ``OpenSetClassifier``
    gets each window's recording, and its load or speed.

    Parameters
    ----------
    model : estimator
        A classifier of raw windows.
    windows : Windows
        Labelled windows.

    Returns
    -------
    estimator
        The fitted copy.

    Examples
    --------
    >>> from sklearn_bearing.classifiers import OpenSetClassifier
    >>> from sklearn_bearing.datasets import cut_windows, make_recordings
    >>> from sklearn_bearing.model_selection import fit_on
    >>> from sklearn_bearing.recipes import make_recipe
    >>> windows = cut_windows(make_recordings(random_state=0), n_per_recording=4)
    >>> model = fit_on(OpenSetClassifier(make_recipe("spectrum-lda")), windows)
    >>> model.judge(100 * windows.X[:4]).label is None
    True
    """
    task, candidate = make_task(windows), make_candidate(model, windows)
    classifier = fit_classifier(candidate.classifier, task.X, task)
    if candidate.judge is None:
        return classifier
    return fit_judge(candidate.judge, classifier, task)


def window_probabilities(model: Any, X: ArrayLike, rpm: ArrayLike | None = None) -> Array:
    """Return a fitted classifier's probabilities, and give it the speed if it takes one.

    Parameters
    ----------
    model : estimator
        Any fitted classifier. One with no ``predict_proba`` gives its label 1 and the others 0.
    X : array-like of shape (n_windows, n_times) or (n_windows, n_channels, n_times)
        Windows.
    rpm : float or array-like of shape (n_windows,), optional
        The shaft's speed.

    Returns
    -------
    ndarray of shape (n_windows, n_classes)
        In the order of the model's ``classes_``.

    Examples
    --------
    >>> from sklearn.svm import LinearSVC
    >>> from sklearn_bearing.model_selection import window_probabilities
    >>> model = LinearSVC().fit([[0, 1], [1, 0]], ["inner", "outer"])
    >>> window_probabilities(model, [[1, 0]], rpm=1800)
    array([[0., 1.]])
    """
    classifier = at_speed(model.estimator_ if hasattr(model, "judge") else model, rpm)
    return probabilities_or_votes(classifier, X).astype(float)


def fit_classifier(
    classifier: BaseEstimator, X: Array, training: Task, **params: Any
) -> BaseEstimator:
    """Fit a copy on `X`, which is the training windows after any leading steps."""
    model = clone(classifier).set_params(**inner_folds(classifier, training))
    call_with_rpm(model, "fit", X, training.y, rpm=training.rpm, **params)
    return model


def fit_judge(open_set: BaseEstimator, classifier: BaseEstimator, training: Task) -> BaseEstimator:
    """Fit a copy of an open-set wrapper around a `classifier` that is already fitted."""
    recordings = training.meta["recording"].to_numpy()
    conditions = operating_conditions(training.meta)
    judge = clone(open_set).set_params(estimator=FrozenEstimator(classifier))
    judge.fit(training.X, training.y, groups=recordings, conditions=conditions)
    # Thawed, so that it can be saved and cloned like one that was fitted whole.
    judge.estimator, judge.estimator_ = clone(classifier), classifier
    return judge
