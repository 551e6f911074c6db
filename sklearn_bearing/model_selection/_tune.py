"""Search a model's parameters with Optuna, on grouped folds."""

import time
import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import numpy as np
import optuna
import pandas as pd
from optuna.distributions import BaseDistribution, CategoricalDistribution
from optuna.trial import TrialState
from sklearn.base import BaseEstimator
from tqdm import tqdm

from sklearn_bearing._utils.params import HasMethods, Interval, validate_params
from sklearn_bearing.model_selection._candidates import fill_machine
from sklearn_bearing.model_selection._folds import Split, make_split
from sklearn_bearing.model_selection._objective import Objective
from sklearn_bearing.model_selection._searchers import searching
from sklearn_bearing.model_selection._study import current_values, open_study
from sklearn_bearing.model_selection._task import SHARED_CONSTRAINTS, first_seed, make_task
from sklearn_bearing.model_selection._tune_result import Tuning

NOT_A_TEST_SCORE = (
    "The validation score chose these parameters, so it is optimistic and is not a test score. "
    "For a test score, evaluate them on recordings that the search did not see."
)


@validate_params(
    {
        "model": [HasMethods(["fit", "get_params"])],
        "space": [Mapping],
        "n_trials": [Interval(Integral, 1, None, closed="left")],
        "timeout": [Interval(Real, 0, None, closed="right"), None],
        **SHARED_CONSTRAINTS,
    },
    prefer_skip_nested_validation=False,
)
def tune(
    model: BaseEstimator,
    windows: Any,
    space: Mapping[str, Any],
    *,
    n_trials: int = 20,
    timeout: float | None = None,
    storage: Any = None,
    hold_out: str | None = None,
    cv: Any = None,
    snr_db: float | Iterable[float] = (),
    noise: Any = "white",
    noise_reference: str = "window",
    random_state: Any = 0,
    n_jobs: int | str | None = "auto",
    progress: bool = False,
) -> Tuning:
    """Search for the parameters with the best balanced accuracy over grouped folds.

    The first trial takes the model's present values where they lie in the space. A trial
    reports after each fold, and stops if it trails the median. Leading steps that learn nothing
    run once for the whole search, or once per trial if their parameters are searched.

    Parameters
    ----------
    model : estimator
        A classifier of raw windows. It is cloned.
    windows : Windows
        The windows to tune on. Keep others back for a test score.
    space : dict
        Parameter name to an Optuna distribution, or to a list of choices.
        :func:`~sklearn_bearing.recipes.search_space` has one for each recipe.
    n_trials : int, default=20
        Finished trials that the study should hold, those of earlier runs included.
    timeout : float, optional
        Seconds after which no new trial starts.
    storage : path, database URL or Optuna storage, optional
        Where trials are kept; a path is an SQLite file. Runs with the same model, windows,
        space, folds, noise and seed continue one study, one after another or at once.
    hold_out, cv, snr_db, noise, noise_reference, random_state, n_jobs, progress
        As in :func:`evaluate`. The score is the mean over the clean and the noisy windows.

    Returns
    -------
    Tuning

    Examples
    --------
    >>> from sklearn_bearing.datasets import cut_windows, make_recordings
    >>> from sklearn_bearing.model_selection import tune
    >>> from sklearn_bearing.recipes import make_recipe
    >>> windows = cut_windows(make_recordings(random_state=0), n_per_recording=4)
    >>> space = {"classifier__shrinkage": [0.01, 0.1, 0.5]}
    >>> list(tune(make_recipe("spectrum-lda"), windows, space, n_trials=2).best_params)
    ['classifier__shrinkage']
    """
    space = _check_space(model, space)
    task = make_task(windows, snr_db, noise, noise_reference)
    split = make_split(windows, hold_out, cv)
    if split.leaves_classes_out:
        raise ValueError("tune scores labels, and a class that is left out has no right label.")
    task = replace(task, hold_out=split.hold_out)
    model, seed = fill_machine(model, windows), first_seed(random_state)
    objective = Objective(model, space, task, split, seed, n_jobs)
    deadline = time.monotonic() + (timeout or np.inf)
    errors: list[Exception] = []

    with open_study(storage, objective.name) as study:
        with (
            searching(study) as sign_in,
            tqdm(total=n_trials, unit="trial", disable=not progress) as bar,
        ):
            present = current_values(model.get_params(), space)
            while (done := _count_finished(study) + len(errors)) < n_trials:
                if done and time.monotonic() > deadline:
                    break
                bar.update(done - bar.n)
                sign_in()
                trial = _ask(study, space, seed, fixed={} if done else present)
                try:
                    scores = objective.running_scores(trial.params, trials_left=n_trials - done)
                    _follow(trial, scores, len(split.folds))
                except (ValueError, ArithmeticError) as error:
                    errors.append(error)
                    study.tell(trial, state=TrialState.FAIL)
            bar.update(min(done, n_trials) - bar.n)
        return _conclude(study, split, errors)


def _check_space(model: BaseEstimator, space: Mapping[str, Any]) -> dict[str, BaseDistribution]:
    if not space:
        raise ValueError("The search space is empty.")
    if unknown := sorted(space.keys() - model.get_params().keys()):
        raise ValueError(f"The model has no parameter {unknown[0]!r}. See its get_params().")
    return {
        name: values if isinstance(values, BaseDistribution) else CategoricalDistribution(values)
        for name, values in space.items()
    }


def _count_finished(study: optuna.Study) -> int:
    return len(study.get_trials(deepcopy=False, states=[TrialState.COMPLETE, TrialState.PRUNED]))


def _ask(
    study: optuna.Study, space: dict[str, BaseDistribution], seed: int, fixed: dict[str, Any]
) -> optuna.Trial:
    """Start a trial, seeded by its place, so that a resumed search does not repeat its start."""
    place = np.random.SeedSequence([seed, len(study.get_trials(deepcopy=False))])
    sampler = optuna.samplers.TPESampler(seed=int(place.generate_state(1)[0]))
    # Not Optuna's queue, from which two searches on one SQLite file can take the same trial.
    with warnings.catch_warnings(action="ignore", category=optuna.exceptions.ExperimentalWarning):
        study.sampler = optuna.samplers.PartialFixedSampler(fixed, sampler) if fixed else sampler
    return study.ask(space)


def _follow(trial: optuna.Trial, scores: Iterator[float], n_folds: int) -> None:
    """Report each fold's score, and finish the trial as complete or pruned."""
    for step, score in enumerate(scores):
        trial.report(score, step)
        if step + 1 == n_folds:
            trial.study.tell(trial, score)
        elif trial.should_prune():
            trial.study.tell(trial, state=TrialState.PRUNED)
            return


def _conclude(study: optuna.Study, split: Split, errors: list[Exception]) -> Tuning:
    if not study.get_trials(deepcopy=False, states=[TrialState.COMPLETE]):
        raise ValueError(f"Every trial failed. The first: {errors[0]}") from errors[0]
    notes = [NOT_A_TEST_SCORE, *split.notes]
    if errors:
        notes.append(f"{len(errors)} of the trials failed. The first: {errors[0]}")
    trials = pd.DataFrame(
        {"number": t.number, "state": t.state.name.lower(), "validation_score": t.value} | t.params
        for t in study.trials
    )
    best = trials["validation_score"].where(trials["state"] == "complete").idxmax()
    winner = study.trials[best]
    return Tuning(winner.params, winner.value, trials, study, split.hold_out, split.leakage, notes)
