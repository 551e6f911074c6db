"""Fit a model on one fold, and predict its test windows at each noise level."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.utils import check_consistent_length, check_random_state

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing._utils.params import Interval
from sklearn_bearing.augmentation import add_noise
from sklearn_bearing.model_selection._folds import Fold
from sklearn_bearing.model_selection._precompute import Stage
from sklearn_bearing.model_selection._speed import call_with_rpm

SHARED_CONSTRAINTS = {
    "hold_out": [str, None],
    "n_jobs": [
        Interval(Integral, None, -1, closed="right"),
        Interval(Integral, 1, None, closed="left"),
        None,
    ],
}


@dataclass(frozen=True)
class Task:
    """What every fold of an evaluation shares: the raw windows and the noise levels."""

    X: Array
    y: Array
    rpm: Array | None
    levels: tuple[float, ...]
    noise_reference: str


@dataclass(frozen=True)
class Outcome:
    """One fit, with its predictions and their times by noise level."""

    fit_time: float
    predicted: dict[float, Array]
    predict_time: dict[float, float]
    estimator: BaseEstimator | None


def make_task(windows: Any, snr_db: float | Iterable[float], noise_reference: str) -> Task:
    """Check the windows and the noise levels. Clean data, an infinite SNR, comes first."""
    check_consistent_length(windows.X, windows.y, windows.meta)
    levels = np.array(list(snr_db) if isinstance(snr_db, Iterable) else [snr_db], dtype=float)
    if not (levels > -np.inf).all():
        raise ValueError(f"snr_db must be numbers of dB, not {snr_db}.")
    if noise_reference not in ("window", "set"):
        raise ValueError(f'noise_reference must be "window" or "set", not {noise_reference!r}.')
    speeds = pd.to_numeric(windows.meta.get("rpm", pd.Series([np.nan])), errors="coerce")
    return Task(
        np.asarray(windows.X),
        np.asarray(windows.y),
        speeds.to_numpy(float) if speeds.notna().any() else None,
        tuple(sorted({np.inf, *levels.tolist()}, reverse=True)),
        noise_reference,
    )


def first_seed(random_state: Any) -> int:
    """Return `random_state` as an integer, drawing one unless it is one."""
    generator = check_random_state(random_state)
    is_integer = isinstance(random_state, int | np.integer)
    return int(random_state if is_integer else generator.randint(2**31))


def run_fold(
    model: BaseEstimator, stage: Stage, task: Task, fold: Fold, seed: int, *, keep: bool = False
) -> Outcome:
    """Fit `model`, which reads `stage`. The times include the stage's share."""
    seeded = [name for name in model.get_params() if name.split("__")[-1] == "random_state"]
    model = clone(model).set_params(**dict.fromkeys(seeded, seed))
    train_rpm, test_rpm = (
        None if task.rpm is None else task.rpm[rows] for rows in (fold.train, fold.test)
    )

    started = time.perf_counter() - stage.seconds_per_window * len(fold.train)
    call_with_rpm(model, "fit", stage.X[fold.train], task.y[fold.train], rpm=train_rpm)
    fit_time = time.perf_counter() - started

    predicted, predict_time = {}, {}
    for level in task.levels:
        if level == np.inf:
            started = time.perf_counter() - stage.seconds_per_window * len(fold.test)
            X = stage.X[fold.test]
        else:
            noisy = _noisy_test_windows(task, fold, level, seed)
            started = time.perf_counter()
            X = stage.transform(noisy)
        predicted[level] = call_with_rpm(model, "predict", X, rpm=test_rpm)
        predict_time[level] = time.perf_counter() - started
    return Outcome(fit_time, predicted, predict_time, model if keep else None)


def _noisy_test_windows(task: Task, fold: Fold, level: float, seed: int) -> Array:
    if task.noise_reference == "set":
        # A level taken from the fold alone would give away a one-bearing fold's label.
        return add_noise(task.X, level, seed, reference="set")[fold.test]
    fold_seed = np.random.SeedSequence([seed, int(fold.test[0])]).generate_state(1)[0]
    return add_noise(task.X[fold.test], level, int(fold_seed))
