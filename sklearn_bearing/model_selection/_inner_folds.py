"""Give a search inside a model the grouped folds that its splitter stands for."""

from typing import Any

from sklearn.base import BaseEstimator

from sklearn_bearing._utils.nested import nested_params
from sklearn_bearing.model_selection._columns import CONDITIONS
from sklearn_bearing.model_selection._folds import make_split, takes_groups
from sklearn_bearing.model_selection._leave_out import LeaveOneBearingOut, LeaveOneLoadOut
from sklearn_bearing.model_selection._pairs import DomainPairs
from sklearn_bearing.model_selection._task import Task


def inner_folds(model: BaseEstimator, training: Task) -> dict[str, Any]:
    """Return parameters that replace each ``cv`` that needs groups by rows of the training part.

    Rows reach a search at any depth, and each splitter can be given the column that it means.
    """
    splitters = {name: cv for name, cv in nested_params(model, "cv").items() if takes_groups(cv)}
    params = {}
    for name, cv in splitters.items():
        try:
            split = make_split(training, _column_for(cv, training.hold_out), cv)
        except ValueError as error:
            raise ValueError(
                f"The model's {cv!r} cannot split its training windows. {error}"
            ) from error
        params[name] = [(inner.train, inner.test) for inner in split.folds]
    return params


def _column_for(cv: Any, outer: str | None) -> str | None:
    """Hold out what the outer folds do, unless the splitter's name says otherwise."""
    if isinstance(cv, LeaveOneLoadOut | DomainPairs):
        return outer if outer in CONDITIONS else None
    return None if isinstance(cv, LeaveOneBearingOut) or outer == "time" else outer
