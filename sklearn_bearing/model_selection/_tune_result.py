"""The result of a search."""

from dataclasses import dataclass, field
from typing import Any

import optuna
import pandas as pd

from sklearn_bearing.model_selection._leakage import Leakage
from sklearn_bearing.model_selection._study import copy_to_memory
from sklearn_bearing.model_selection._wording import describe_split


@dataclass(frozen=True, eq=False)
class Tuning:
    """What :func:`tune` found.

    Attributes
    ----------
    best_params : dict
        Ready for ``model.set_params(**best_params)``.
    validation_score : float
        The best trial's balanced accuracy. It chose the parameters, so it is not a test score.
    trials : DataFrame
        A row per trial: ``number``, ``state``, ``validation_score`` and the parameters.
    study : optuna.Study
        For Optuna's own plots and analyses. A pickle holds a copy, which needs no storage.
    hold_out, leakage, notes, data
        As in :class:`Evaluation`.
    model : str or None
        The recipe's name, where a workflow tuned one.
    """

    best_params: dict[str, Any]
    validation_score: float
    trials: pd.DataFrame = field(repr=False)
    study: optuna.Study = field(repr=False)
    hold_out: str | None
    leakage: Leakage
    notes: list[str]
    data: dict[str, Any] = field(default_factory=dict, repr=False)
    model: str | None = field(default=None, repr=False)

    def to_dict(self) -> dict[str, Any]:
        """Return the best parameters and a count of the trials, ready for JSON."""
        return {
            "model": self.model,
            "params": self.best_params,
            "validation_score": self.validation_score,
            "trials": self.trials["state"].value_counts().to_dict(),
            "data": self.data,
            **describe_split(self),
        }

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"study": copy_to_memory(self.study)}
