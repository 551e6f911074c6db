"""Cross-validate models, clean and in noise, and grade the split."""

from collections.abc import Iterable, Mapping
from itertools import product
from numbers import Integral
from typing import Any

import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils.parallel import Parallel, delayed
from tqdm import tqdm

from sklearn_bearing._utils.params import Interval, validate_params
from sklearn_bearing.model_selection._evaluation import Evaluation, score_labels
from sklearn_bearing.model_selection._folds import make_split
from sklearn_bearing.model_selection._precompute import Stage, StageCache, split_pipeline
from sklearn_bearing.model_selection._run import SHARED_CONSTRAINTS, first_seed, make_task, run_fold


@validate_params(
    {**SHARED_CONSTRAINTS, "n_repeats": [Interval(Integral, 1, None, closed="left")]},
    prefer_skip_nested_validation=False,
)
def evaluate(
    models: BaseEstimator | Mapping[str, BaseEstimator],
    windows: Any,
    *,
    hold_out: str | None = None,
    cv: Any = None,
    snr_db: float | Iterable[float] = (),
    noise_reference: str = "window",
    n_repeats: int = 1,
    random_state: Any = 0,
    n_jobs: int | None = None,
    progress: bool = False,
) -> Evaluation:
    """Cross-validate models on the same folds and the same noise, and grade the split.

    One fit per fold serves every noise level. Leading pipeline steps that learn nothing run
    once for all folds (see :func:`precompute`). Estimators that take ``rpm`` receive it.

    Parameters
    ----------
    models : estimator or dict of str to estimator
        Classifiers of raw windows. They are cloned.
    windows : Windows
        From :func:`~sklearn_bearing.datasets.cut_windows`, or anything with its ``X``, ``y``
        and ``meta``.
    hold_out : str, optional
        A column of ``meta``, whose values are held out in turn (in five folds if there are
        over 30), or ``"time"`` for five blocks of each recording. The default is ``"load"``,
        else ``"rpm"``, if it has at most ten values and every class occurs at two or more of
        them; else ``"time"``.
    cv : splitter, int or list of (train, test), optional
        Your own folds, or their number. A splitter that takes groups gets the column
        `hold_out`, by default the recording.
    snr_db : float or list of float, default=()
        Levels of white noise, added to test windows only. Clean windows are always scored.
    noise_reference : {"window", "set"}, default="window"
        Scale the noise to each window's own power, or give the whole set one level.
    n_repeats : int, default=1
        Fits per fold.
    random_state : int, RandomState or None, default=0
        Repeat ``r`` sets every nested ``random_state``, and the noise, to ``random_state + r``.
    n_jobs : int, optional
        Fits to run at once, through joblib.
    progress : bool, default=False
        Show a progress bar on standard error.

    Returns
    -------
    Evaluation

    Examples
    --------
    >>> from sklearn_bearing.datasets import cut_windows, make_recordings
    >>> from sklearn_bearing.model_selection import evaluate
    >>> from sklearn_bearing.recipes import make_recipe
    >>> windows = cut_windows(make_recordings(random_state=0), n_per_recording=4)
    >>> result = evaluate(make_recipe("spectrum-lda"), windows, snr_db=[0])
    >>> print(result.hold_out, "-", result.leakage)
    load - shared bearing
    >>> result.summary()["snr_db"].tolist()
    [inf, 0.0]
    """
    if not isinstance(models, Mapping):
        models = {type(models[-1] if isinstance(models, Pipeline) else models).__name__: models}
    if not models:
        raise ValueError("models is empty.")
    task = make_task(windows, snr_db, noise_reference)
    split = make_split(windows, hold_out, cv)
    seed = first_seed(random_state)
    recordings = windows.meta["recording"].to_numpy()
    runs = list(product(range(n_repeats), split.folds))
    stages = StageCache(Stage(task.X))

    scores, predictions, estimators = [], [], {}
    with tqdm(total=len(models) * len(runs), unit="fit", disable=not progress) as bar:
        for name, model in models.items():
            bar.set_description(str(name))
            head, rest = split_pipeline(model)
            stage = stages.after(head)
            outcomes = Parallel(n_jobs=n_jobs, return_as="generator")(
                delayed(run_fold)(rest, stage, task, fold, seed + repeat, keep=number == 0)
                for number, (repeat, fold) in enumerate(runs)
            )
            for (repeat, fold), outcome in zip(runs, outcomes, strict=True):
                if outcome.estimator is not None:
                    estimators[name] = stage.join(outcome.estimator)
                labels = task.y[fold.test]
                tested = {"window": fold.test, "recording": recordings[fold.test], "label": labels}
                for level, predicted in outcome.predicted.items():
                    key = {"model": name, "fold": fold.name, "repeat": repeat, "snr_db": level}
                    times = {
                        "fit_time": outcome.fit_time,
                        "predict_time": outcome.predict_time[level],
                    }
                    scores.append(key | score_labels(labels, predicted) | times)
                    predictions.append(pd.DataFrame(key | tested | {"predicted": predicted}))
                bar.update()
            del stage  # lets the cache free it before the next model's is computed
    return Evaluation(
        pd.DataFrame(scores),
        pd.concat(predictions, ignore_index=True),
        split.hold_out,
        split.folds[0].column or "fold",
        split.leakage,
        split.notes,
        estimators,
    )
