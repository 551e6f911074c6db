"""What the ``tune`` command does."""

from dataclasses import replace
from typing import Any

from sklearn_bearing import recipes
from sklearn_bearing._utils.files import PathLike
from sklearn_bearing.model_selection import Tuning, tune
from sklearn_bearing.workflows._data import LabelledData, match_column
from sklearn_bearing.workflows._params import write_params


def tune_recipe(
    data: LabelledData,
    model: str,
    *,
    output: PathLike | None = None,
    hold_out: str | None = None,
    **options: Any,
) -> Tuning:
    """Search a recipe's own space of parameters.

    Parameters
    ----------
    data : LabelledData
        From :func:`load_data`.
    model : str
        A recipe's name.
    output : path, optional
        Where to write the best parameters, as JSON that evaluation and training accept.
    hold_out : str, optional
        A column, in any case, or ``"time"``.
    **options
        Passed to :func:`sklearn_bearing.model_selection.tune`.

    Returns
    -------
    Tuning
        Its notes include those of `data`.

    Examples
    --------
    >>> from sklearn_bearing.workflows import load_data, tune_recipe
    >>> len(tune_recipe(load_data(n_per_recording=4), "spectrum-lda", n_trials=2).trials)
    2
    """
    hold_out = hold_out and match_column(hold_out, [*data.windows.meta, "time"])
    pipeline, space = recipes.make_recipe(model), recipes.search_space(model)
    result = tune(pipeline, data.windows, space, hold_out=hold_out, **options)
    if output is not None:
        write_params(output, model, result.best_params)
    return replace(result, notes=[*data.notes, *result.notes])
