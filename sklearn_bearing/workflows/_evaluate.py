"""What the ``evaluate`` command does."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sklearn_bearing._utils.files import PathLike
from sklearn_bearing.model_selection import Evaluation, evaluate
from sklearn_bearing.workflows._data import LabelledData, match_column
from sklearn_bearing.workflows._params import make_models

TUNED = (
    "These are tuned parameters. If the search saw these recordings, the scores are optimistic "
    "and are not test scores."
)


def evaluate_recipes(
    data: LabelledData,
    models: Sequence[str] = (),
    *,
    params: PathLike | None = None,
    hold_out: str | None = None,
    **options: Any,
) -> Evaluation:
    """Cross-validate recipes by name.

    Parameters
    ----------
    data : LabelledData
        From :func:`load_data`.
    models : list of str, default=()
        Recipe names. The default is the recipe that `params` is for, or the default recipe.
    params : path, optional
        A file that :func:`tune_recipe` wrote.
    hold_out : str, optional
        A column, in any case, or ``"time"``.
    **options
        Passed to :func:`sklearn_bearing.model_selection.evaluate`.

    Returns
    -------
    Evaluation
        Its notes include those of `data`.

    Examples
    --------
    >>> from sklearn_bearing.workflows import evaluate_recipes, load_data
    >>> evaluate_recipes(load_data(n_per_recording=4), ["spectrum-lda"]).hold_out
    'load'
    """
    hold_out = hold_out and match_column(hold_out, [*data.windows.meta, "time"])
    result = evaluate(make_models(models, params), data.windows, hold_out=hold_out, **options)
    return replace(result, notes=[*data.notes, *([TUNED] if params else []), *result.notes])
