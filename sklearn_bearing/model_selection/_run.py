"""Fit a model on one fold, and test it at each noise level."""

import time
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing._utils.nested import last_step, set_nested
from sklearn_bearing._utils.speed import at_speed
from sklearn_bearing.model_selection._candidates import Candidate
from sklearn_bearing.model_selection._fit import fit_classifier, fit_judge, window_probabilities
from sklearn_bearing.model_selection._folds import Fold
from sklearn_bearing.model_selection._precompute import Stage
from sklearn_bearing.model_selection._task import Task
from sklearn_bearing.model_selection._verdicts import judge_recordings


@dataclass(frozen=True)
class Answers:
    """What a fitted model made of a fold's test windows at one noise level."""

    predicted: Array
    probabilities: pd.DataFrame
    verdicts: pd.DataFrame
    scores: dict[str, float]
    seconds: float


@dataclass(frozen=True)
class Outcome:
    """One fit, with its answers by noise level."""

    fit_time: float
    answers: dict[float, Answers]
    estimator: BaseEstimator | None
    notes: list[str]


def run_fold(
    candidate: Candidate, stage: Stage, task: Task, fold: Fold, seed: int, keep: bool = False
) -> Outcome:
    """Fit and test `candidate`, whose classifier reads `stage`. Times include the stage's share."""
    started = time.perf_counter() - stage.seconds_per_window * len(fold.train)
    rest, whole = _fit(candidate, stage, task, fold, seed)
    fit_time = time.perf_counter() - started

    judge = None if candidate.judge is None else whole
    answers, notes = {}, []
    test = task.take(fold.test)
    for level in task.levels:
        if level == np.inf:
            started = time.perf_counter() - stage.seconds_per_window * len(fold.test)
            X = stage.take(fold.test)
        else:
            test = replace(test, X=task.noisy_windows(fold.test, level, seed))
            started = time.perf_counter()
            X = stage.transform(test.X)
        predicted, probabilities = _predict(rest, X, test.rpm)
        seconds = time.perf_counter() - started

        verdicts = judge_recordings(judge, test, probabilities, fold.left_out)
        scores, failures = _apply_scorers(stage.join(rest), test, fold.left_out)
        answers[level] = Answers(predicted, probabilities, verdicts, scores, seconds)
        notes += failures
    return Outcome(fit_time, answers, whole if keep else None, notes)


def _fit(
    candidate: Candidate, stage: Stage, task: Task, fold: Fold, seed: int
) -> tuple[BaseEstimator, BaseEstimator]:
    """Return the fitted part that reads `stage`, and the whole model, which reads raw windows."""
    model = set_nested(clone(candidate.classifier), "random_state", seed)
    training = task.take(fold.train)
    X = stage.take(fold.train) if stage.steps else training.X
    target = {}
    if candidate.adapts and fold.target is not None:
        target["X_target"] = stage.take(fold.target)
    rest = fit_classifier(model, X, training, **target)
    if candidate.judge is None:
        return rest, stage.join(rest)
    return rest, fit_judge(candidate.judge, stage.join(rest), training)


def _predict(model: Any, X: Array, rpm: Array | None) -> tuple[Array, pd.DataFrame]:
    """Return the labels, and a table of probabilities or else of votes."""
    if not hasattr(model, "predict_proba"):
        predicted = np.asarray(at_speed(model, rpm).predict(X))
        return predicted, pd.get_dummies(predicted, dtype=float)
    probabilities = pd.DataFrame(window_probabilities(model, X, rpm), columns=model.classes_)
    if _predicts_the_likeliest(model):
        return probabilities.idxmax(axis="columns").to_numpy(), probabilities
    return np.asarray(at_speed(model, rpm).predict(X)), probabilities


def _predicts_the_likeliest(model: BaseEstimator) -> bool:
    """Ours do, which saves a second pass. Others may move a threshold, or draw at random."""
    return type(last_step(model)).__module__.startswith("sklearn_bearing.")


def _apply_scorers(
    model: BaseEstimator, test: Task, left_out: Any
) -> tuple[dict[str, float], list[str]]:
    """Score the windows of known classes, and say why any score is undefined on them."""
    scores, failures = {}, []
    for name, scorer in test.scorers.items():
        known = test.take(np.flatnonzero(test.y != left_out))
        try:
            scores[name] = scorer(at_speed(model, known.rpm), known.X, known.y)
        except (ValueError, AttributeError) as error:
            scores[name] = np.nan
            failures.append(f"The score {name} is missing where it failed: {error}")
    return scores, failures
