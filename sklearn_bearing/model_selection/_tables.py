"""Gather the outcomes of the fits into the tables of an evaluation."""

from typing import Any

import numpy as np
import pandas as pd

from sklearn_bearing.model_selection._folds import Fold, Split
from sklearn_bearing.model_selection._metrics import LABEL_SCORES, score_labels
from sklearn_bearing.model_selection._result import Evaluation
from sklearn_bearing.model_selection._run import Answers, Outcome
from sklearn_bearing.model_selection._task import Task
from sklearn_bearing.model_selection._verdicts import count_verdicts


class Tables:
    """The rows of an evaluation so far."""

    def __init__(self, task: Task, split: Split) -> None:
        self._task, self._split = task, split
        self._scores: list[dict[str, Any]] = []
        self._predictions: list[pd.DataFrame] = []
        self._probabilities: list[pd.DataFrame] = []
        self._recordings: list[pd.DataFrame] = []
        self._estimators: dict[str, Any] = {}
        self._notes: list[str] = []

    def add(self, model: str, fold: Fold, repeat: int, outcome: Outcome) -> None:
        """Add one fit."""
        if outcome.estimator is not None:
            self._estimators[model] = outcome.estimator
        self._notes += outcome.notes
        leaves_out = self._split.leaves_classes_out
        for level, answers in outcome.answers.items():
            key = {"model": model, "fold": fold.name, "repeat": repeat, "snr_db": level}
            label_scores = self._add_windows(key, fold, answers)
            times = {"fit_time": outcome.fit_time, "predict_time": answers.seconds}
            counts = count_verdicts(answers.verdicts, self._split.normal, leaves_out)
            self._scores.append(key | label_scores | times | counts | answers.scores)
            left_out = {"left_out": fold.left_out} if leaves_out else {}
            self._recordings.append(pd.DataFrame(key | left_out | dict(answers.verdicts.items())))

    def _add_windows(self, key: dict[str, Any], fold: Fold, answers: Answers) -> dict[str, float]:
        """Add and score the windows of known classes. No label is right for the others."""
        known = self._task.y[fold.test] != fold.left_out
        rows, probabilities = fold.test[known], answers.probabilities[known]
        windows = {
            "window": rows,
            "recording": self._task.meta["recording"].to_numpy()[rows],
            "label": self._task.y[rows],
            "predicted": answers.predicted[known],
            "confidence": probabilities.to_numpy().max(axis=1),
        }
        self._predictions.append(pd.DataFrame(key | windows))
        classes = np.unique(self._task.y)
        self._probabilities.append(probabilities.reindex(columns=classes, fill_value=0.0))
        return score_labels(windows["label"], windows["predicted"])

    def finish(self, notes: list[str]) -> Evaluation:
        """Return the evaluation, with `notes` after those of the split."""
        first = self._split.folds[0]
        return Evaluation(
            scores=pd.DataFrame(self._scores),
            predictions=pd.concat(self._predictions, ignore_index=True),
            hold_out=self._split.hold_out,
            fold_meaning=first.column or "fold",
            leakage=self._split.leakage,
            notes=[*self._split.notes, *notes, *self._notes[:1]],
            estimators=self._estimators,
            probabilities=pd.concat(self._probabilities, ignore_index=True),
            recordings=pd.concat(self._recordings, ignore_index=True),
            scoring=[name for name in self._task.scorers if name not in LABEL_SCORES],
            normal=self._split.normal,
            noise=self._task.noise_name,
            adapted=first.target is not None,
        )
