"""What the ``evaluate`` command does."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from sklearn_bearing._utils.files import PathLike
from sklearn_bearing.model_selection import DomainPairs, Evaluation, LeaveOneClassOut, evaluate
from sklearn_bearing.workflows._data import LabelledData
from sklearn_bearing.workflows._params import as_shipped, make_models
from sklearn_bearing.workflows._split import resolve_options

TUNED = (
    "These are tuned parameters. If the search saw these recordings, the scores are optimistic "
    "and are not test scores."
)
AUGMENTED_ALIKE = (
    "Where noise is tested, all recipes get the same augmentation. To ship a model as it was "
    "scored, train it with --augment auto; to score each recipe's own, give --augment default."
)


def evaluate_recipes(
    data: LabelledData,
    models: Sequence[str] = (),
    *,
    params: PathLike | None = None,
    hold_out: str | None = None,
    unknown_faults: bool = False,
    normal: str | None = None,
    pairs: bool = False,
    augment: Any = "alike",
    noise: Any = "white",
    noise_fs: float | None = None,
    device: str | None = None,
    **options: Any,
) -> Evaluation:
    """Cross-validate models by name, each as :func:`train` would ship it.

    Parameters
    ----------
    data : LabelledData
        From :func:`load_data`.
    models : list of str, default=()
        Recipe names, or ``"package:factory"`` for a function that makes any classifier. The
        default is the recipe that `params` is for, or the default recipe.
    params : path, optional
        A file that :func:`tune_recipe` wrote.
    hold_out : str, optional
        A column, in any case, or ``"time"``.
    unknown_faults : bool, default=False
        Also leave each fault class out of training in turn, to see whether it is refused.
    normal : str, optional
        With `unknown_faults`, the healthy label, if its name does not say so.
    pairs : bool, default=False
        Train on one value of `hold_out` and test on another, for every pair.
    augment : "alike", or as in ``make_recipe``, default="alike"
        ``"alike"`` is ``"auto"`` where noise is tested, and otherwise each recipe's own.
    noise : str, path or array-like, default="white"
        A kind of noise, or a recording of your own, which is resampled to the windows' rate.
    noise_fs : float, optional
        That recording's sampling rate in Hz, where it does not state it.
    device : str, optional
        Where networks run, such as ``"cuda"``.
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
    options |= resolve_options(data.windows, hold_out, noise, noise_fs)
    if unknown_faults or normal or pairs:
        options["cv"] = _choose_splitter(data, unknown_faults, normal, pairs)
    notes = [TUNED] if params else []
    if augment == "alike":
        is_noisy = np.isfinite(options.get("snr_db", ())).any()
        augment = "auto" if is_noisy else "default"
        notes += [AUGMENTED_ALIKE] if is_noisy else []

    built = make_models(models, params, augment=augment, device=device)
    shipped = {name: as_shipped(model) for name, model in built.items()}
    result = evaluate(shipped, data.windows, **options)
    return replace(result, data=data.to_dict(), notes=[*data.notes, *result.notes, *notes])


def _choose_splitter(
    data: LabelledData, unknown_faults: bool, normal: str | None, pairs: bool
) -> DomainPairs | LeaveOneClassOut:
    if unknown_faults and pairs:
        raise ValueError("Choose one of --unknown-faults and --pairs.")
    if normal and not unknown_faults:
        raise ValueError("--normal goes with --unknown-faults.")
    if pairs:
        return DomainPairs()
    # A command gives text, where the labels may be numbers.
    by_text = {str(label): label for label in np.unique(data.windows.y).tolist()}
    return LeaveOneClassOut(normal and by_text.get(normal, normal))
