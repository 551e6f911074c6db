"""Score a search's candidates, fold by fold."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone

from sklearn_bearing.model_selection._candidates import Candidate
from sklearn_bearing.model_selection._fingerprint import fingerprint
from sklearn_bearing.model_selection._folds import Split
from sklearn_bearing.model_selection._metrics import score_labels
from sklearn_bearing.model_selection._precompute import Stage, StageCache, split_pipeline
from sklearn_bearing.model_selection._task import Task
from sklearn_bearing.model_selection._workers import Run, Workers


class Objective:
    """One experiment: a model, its space, and the windows, folds and noise that score it."""

    def __init__(
        self,
        model: BaseEstimator,
        space: Mapping[str, Any],
        task: Task,
        split: Split,
        seed: int,
        n_jobs: int | str | None,
    ) -> None:
        self._head, self._rest = split_pipeline(model, space)
        self._task, self._workers = task, Workers(n_jobs)
        self._runs = [Run(fold, seed) for fold in split.folds]
        self.name = fingerprint(
            model,
            {name: vars(distribution) for name, distribution in space.items()},
            [task.X, task.y, task.rpm, task.levels, task.noise, task.noise_reference],
            [(fold.train, fold.test) for fold in split.folds],
            seed,
        )

    @cached_property
    def _stages(self) -> StageCache:
        """Computed when a trial first needs them, which a finished study never does."""
        return StageCache(Stage(self._task.X).then(self._head))

    def running_scores(self, params: Mapping[str, Any], trials_left: int) -> Iterator[float]:
        """Yield the score over the folds so far, fitting no further ahead than the jobs allow."""
        head, rest = split_pipeline(clone(self._rest).set_params(**params))
        with self._workers.threads():
            stage = self._stages.after(head)
        outcomes = self._workers.run(Candidate(rest), stage, self._task, self._runs, trials_left)
        labels, predicted = [], []
        for run, outcome in zip(self._runs, outcomes, strict=True):
            for answers in outcome.answers.values():
                labels.append(self._task.y[run.fold.test])
                predicted.append(answers.predicted)
            yield score_labels(np.hstack(labels), np.hstack(predicted))["balanced_accuracy"]
