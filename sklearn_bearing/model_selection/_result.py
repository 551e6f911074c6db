"""The result of an evaluation."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from sklearn_bearing.model_selection._comparison import compare_models
from sklearn_bearing.model_selection._latex import latex_table
from sklearn_bearing.model_selection._leakage import Leakage
from sklearn_bearing.model_selection._metrics import (
    LABEL_SCORES,
    score_labels,
    spread_of_accuracy,
)
from sklearn_bearing.model_selection._verdicts import count_verdicts
from sklearn_bearing.model_selection._wording import describe_split, noise_label

_LINE = ["model", "snr_db"]


@dataclass(frozen=True, eq=False)
class Evaluation:
    """What :func:`evaluate` found, and what it means.

    Attributes
    ----------
    scores : DataFrame
        A row per ``model``, ``fold``, ``repeat`` and ``snr_db`` (infinite for clean windows),
        with the windows' ``accuracy``, ``balanced_accuracy`` and ``macro_f1``, ``fit_time`` and
        ``predict_time`` in seconds, the counts of `summary`, and a column per scorer. A fold is
        named by the value that it holds out, or numbered.
    predictions : DataFrame
        The same four keys, and a row per test window: its row number ``window``, its
        ``recording``, its ``label``, what was ``predicted``, and the highest probability,
        ``confidence``. Windows of a class that was left out are in `recordings` only.
    hold_out : str or None
        The column held out, ``"time"``, or None for a splitter that takes no groups.
    fold_meaning : str
        The column whose values name the folds, or ``"fold"`` where they are numbered.
    leakage : Leakage
        The grade of the worst fold. Its ``explanation`` says what the scores show.
    notes : list of str
        Anything else that a reader of the scores should know.
    estimators : dict of str to estimator
        Each model as fitted on the first fold.
    probabilities : DataFrame
        The rows of `predictions`, with a column per label. A model with no ``predict_proba``
        gives 0 or 1.
    recordings : DataFrame
        The same four keys, and a row per test ``recording``: its ``label``, whether training
        had that class (``known``), the ``outcome`` (``"right"``, ``"wrong"`` or ``"refused"``),
        and the verdict's ``closest`` label, ``confidence``, ``novelty``, ``level_db`` and
        ``flags``. A model with no ``judge`` refuses nothing; its novelty is 1 - confidence.
    scoring : list of str
        The names of the user's scorers.
    normal : list
        The labels that were taken to mean a sound bearing.
    noise : str or None
        The kind of noise that was tested, if any.
    adapted : bool
        Whether part of each test recording was set aside, unlabelled, to adapt to.
    data : dict
        Facts about the recordings, where a workflow read them.
    """

    scores: pd.DataFrame = field(repr=False)
    predictions: pd.DataFrame = field(repr=False)
    hold_out: str | None
    fold_meaning: str = field(repr=False)
    leakage: Leakage
    notes: list[str]
    estimators: dict[str, BaseEstimator] = field(repr=False)
    probabilities: pd.DataFrame = field(repr=False)
    recordings: pd.DataFrame = field(repr=False)
    scoring: list[str] = field(repr=False)
    normal: list[Any] = field(repr=False)
    noise: str | None
    adapted: bool
    data: dict[str, Any] = field(default_factory=dict, repr=False)

    @property
    def leaves_classes_out(self) -> bool:
        """Whether the folds were those of :class:`LeaveOneClassOut`."""
        return "left_out" in self.recordings

    def summary(self) -> pd.DataFrame:
        """Pool the test windows and the verdicts of all folds and repeats.

        Returns
        -------
        DataFrame
            A row per ``model`` and ``snr_db``, with:

            - The windows' three scores, each scorer's mean over the folds, and the mean
              ``fit_time``.
            - The spread of accuracy: ``recording_std`` between the ``n_recordings`` recordings,
              and a 95% Wilson interval from ``low`` to ``high``. The interval counts a recording
              as one observation, since its windows tend to be right or wrong together.
            - ``recordings_right``, ``recordings_wrong`` and ``recordings_refused``, of classes
              that training had, and ``faults_called_normal``. A recording counts each time that
              it is tested.
            - With :class:`LeaveOneClassOut`, the share ``unknown_refused`` of ``n_unknown``
              recordings, and the ``auroc`` of novelty between known and unknown ones.
        """
        fit_time = self.scores.groupby("model")["fit_time"].mean()
        lines = self.predictions.groupby(_LINE, sort=False)
        spread = pd.DataFrame([spread_of_accuracy(part) for _, part in lines])
        table = self._pool_windows(_LINE).join(spread)
        table["fit_time"] = table["model"].map(fit_time)
        return table.merge(self._pool_verdicts(_LINE), on=_LINE)

    def unknown_faults(self) -> pd.DataFrame:
        """Tell which classes were refused when they were left out of training.

        Returns
        -------
        DataFrame
            A row per ``model``, ``snr_db`` and class ``left_out``, with the counts of `summary`.
        """
        if not self.leaves_classes_out:
            raise ValueError("No class was left out. Evaluate with cv=LeaveOneClassOut().")
        return self._pool_verdicts([*_LINE, "left_out"])

    def compare(self, baseline: str) -> pd.DataFrame:
        """Test each model against a baseline, paired by recording.

        Each recording gives one difference in accuracy, averaged over its folds and repeats, so
        more windows or seeds do not inflate the evidence. The test is Wilcoxon's signed ranks,
        two-sided. It takes recordings as independent, which those of one bearing are not quite.

        Parameters
        ----------
        baseline : str
            The name of one of the models.

        Returns
        -------
        DataFrame
            A row per other ``model`` and ``snr_db``: the mean ``difference`` (positive where the
            model is better), ``n_better`` and ``n_worse`` of the ``n_recordings``,
            ``p_uncorrected``, and ``p_value`` after Holm's correction for all the rows.
        """
        names = list(self.estimators)
        if baseline not in names or len(names) < 2:
            raise ValueError(f"baseline must be one of two or more models; these are {names}.")
        return compare_models(self.predictions, baseline)

    def to_latex(
        self,
        score: str = "accuracy",
        *,
        by: str = "snr_db",
        snr_db: float = np.inf,
        digits: int = 2,
    ) -> str:
        """Write a LaTeX table of the mean and the standard deviation over the repeats.

        A row is a model, and the best of each column is bold. One repeat shows no spread.

        Parameters
        ----------
        score : str, default="accuracy"
            ``"accuracy"``, ``"balanced_accuracy"`` or ``"macro_f1"``, in per cent, or a scorer.
        by : {"snr_db", "fold"}, default="snr_db"
            What the columns are.
        snr_db : float, default=inf
            The noise level, where the columns are folds.
        digits : int, default=2
            Decimal places.

        Returns
        -------
        str
            A ``tabular``, which needs the package ``booktabs``.
        """
        if score not in (known := [*LABEL_SCORES, *self.scoring]):
            raise ValueError(f"score must be one of {known}, not {score!r}.")
        if by == "snr_db":
            per_seed = self._pool_windows([*_LINE, "repeat"])
            per_seed["snr_db"] = per_seed["snr_db"].map(noise_label)
        elif by == "fold":
            per_seed = self._scores_at(snr_db)
        else:
            raise ValueError(f'by must be "snr_db" or "fold", not {by!r}.')
        return latex_table(per_seed, score, by, digits)

    def to_dict(self) -> dict[str, Any]:
        """Return the split and the tables, without the windows' rows, ready for JSON.

        Several models come with a ``comparison``, whose baseline is the first.
        """
        tables = {"summary": self.summary(), "scores": self.scores, "recordings": self.recordings}
        if self.leaves_classes_out:
            tables["unknown_faults"] = self.unknown_faults()
        if len(self.estimators) > 1:
            tables["comparison"] = self.compare(next(iter(self.estimators)))
        return {
            "data": self.data,
            **describe_split(self),
            "noise": self.noise,
            "adapted": self.adapted,
            **{name: table.to_dict("records") for name, table in tables.items()},
        }

    def accuracy_by_fold(self, snr_db: float = np.inf) -> pd.DataFrame:
        """Return the accuracy at one noise level by fold (rows) and model (columns).

        Parameters
        ----------
        snr_db : float, default=inf
            One of the noise levels evaluated.

        Returns
        -------
        DataFrame of shape (n_folds, n_models)
            Means over the repeats.
        """
        table = self._scores_at(snr_db).pivot_table("accuracy", "fold", "model", sort=False)
        return table.rename_axis(index=self.fold_meaning, columns=None)

    def confusion_matrix(self, model: str | None = None, snr_db: float = np.inf) -> pd.DataFrame:
        """Count test windows by true label (rows) and predicted label (columns).

        Parameters
        ----------
        model : str, optional
            The model's name. The default is the first.
        snr_db : float, default=inf
            One of the noise levels evaluated.

        Returns
        -------
        DataFrame of shape (n_classes, n_classes)
            Counts over all folds and repeats.
        """
        table = self.predictions
        model = table["model"].iloc[0] if model is None else model
        part = table[(table["model"] == model) & (table["snr_db"] == snr_db)]
        if part.empty:
            raise ValueError(f"{model!r} was not evaluated at snr_db={snr_db}.")
        classes = np.union1d(table["label"].unique(), table["predicted"].unique())
        counts = pd.crosstab(part["label"], part["predicted"])
        return counts.reindex(index=classes, columns=classes, fill_value=0)

    def _scores_at(self, snr_db: float) -> pd.DataFrame:
        scores = self.scores[self.scores["snr_db"] == snr_db]
        if scores.empty:
            raise ValueError(f"Nothing was evaluated at snr_db={snr_db}.")
        return scores

    def _pool_windows(self, keys: list[str]) -> pd.DataFrame:
        pooled = pd.DataFrame(
            dict(zip(keys, key, strict=True)) | score_labels(part["label"], part["predicted"])
            for key, part in self.predictions.groupby(keys, sort=False)
        )
        return pooled.join(self.scores.groupby(keys)[self.scoring].mean(), on=keys)

    def _pool_verdicts(self, keys: list[str]) -> pd.DataFrame:
        return pd.DataFrame(
            dict(zip(keys, key, strict=True))
            | count_verdicts(part, self.normal, self.leaves_classes_out)
            for key, part in self.recordings.groupby(keys, sort=False)
        )
