"""What the ``tune`` command does."""

from dataclasses import replace
from typing import Any

from sklearn_bearing import recipes
from sklearn_bearing._utils.files import PathLike
from sklearn_bearing._utils.targets import PARAMS_FILE, check_target
from sklearn_bearing.model_selection import Tuning, tune
from sklearn_bearing.workflows._data import LabelledData
from sklearn_bearing.workflows._params import is_factory, make_models, write_params
from sklearn_bearing.workflows._split import resolve_options


def tune_recipe(
    data: LabelledData,
    model: str,
    *,
    output: PathLike | None = None,
    hold_out: str | None = None,
    augment: Any = "default",
    noise: Any = "white",
    noise_fs: float | None = None,
    device: str | None = None,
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
    augment : as in ``make_recipe``, default="default"
        The augmentation that every trial trains with.
    noise : str, path or array-like, default="white"
        A kind of noise, or a recording of your own, which is resampled to the windows' rate.
    noise_fs : float, optional
        That recording's sampling rate in Hz, where it does not state it.
    device : str, optional
        Where networks run, such as ``"cuda"``.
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
    if is_factory(model):
        raise ValueError(
            f"Only recipes have a search space. Tune {model} from Python, with "
            "model_selection.tune and a space of your own."
        )
    if output is not None:
        check_target(output, PARAMS_FILE)
    options |= resolve_options(data.windows, hold_out, noise, noise_fs)
    pipeline = make_models([model], augment=augment, device=device)[model]
    result = tune(pipeline, data.windows, recipes.search_space(model), **options)
    if output is not None:
        write_params(output, model, result.best_params)
    return replace(
        result,
        model=model,
        data=data.to_dict(),
        notes=[*data.notes, *result.notes],
    )
