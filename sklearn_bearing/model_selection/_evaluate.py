"""Cross-validate models, clean and in noise, and grade the split."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any

from sklearn.base import BaseEstimator
from tqdm import tqdm

from sklearn_bearing._utils.params import Interval, validate_params
from sklearn_bearing.model_selection._candidates import (
    describe_refusal,
    describe_training,
    make_candidates,
)
from sklearn_bearing.model_selection._folds import make_split
from sklearn_bearing.model_selection._precompute import Stage, StageCache, split_pipeline
from sklearn_bearing.model_selection._result import Evaluation
from sklearn_bearing.model_selection._tables import Tables
from sklearn_bearing.model_selection._target import with_targets
from sklearn_bearing.model_selection._task import SHARED_CONSTRAINTS, first_seed, make_task
from sklearn_bearing.model_selection._workers import Run, Workers


@validate_params(
    {
        **SHARED_CONSTRAINTS,
        "adapt": ["boolean"],
        "scoring": [str, callable, list, tuple, Mapping, None],
        "n_repeats": [Interval(Integral, 1, None, closed="left")],
    },
    prefer_skip_nested_validation=False,
)
def evaluate(
    models: BaseEstimator | str | Mapping[str, BaseEstimator | str] | list[BaseEstimator | str],
    windows: Any,
    *,
    hold_out: str | None = None,
    cv: Any = None,
    snr_db: float | Iterable[float] = (),
    noise: Any = "white",
    noise_reference: str = "window",
    adapt: bool = False,
    scoring: Any = None,
    n_repeats: int = 1,
    random_state: Any = 0,
    n_jobs: int | str | None = "auto",
    progress: bool = False,
) -> Evaluation:
    """Cross-validate models on the same folds and the same noise, and grade the split.

    Each test window gets a label, and each test recording a verdict. One fit per fold serves
    every noise level. Leading pipeline steps that learn nothing run once for all folds (see
    :func:`precompute`). Estimators that take ``rpm`` receive it, and a search inside a model
    gets the groups that its splitter needs.

    Parameters
    ----------
    models : estimator, str, or a dict or list of them
        Classifiers of raw windows, which are cloned. A recipe's name stands for what ``train``
        ships: the recipe inside an ``OpenSetClassifier``, which may refuse a recording. If noise
        is tested, every such recipe trains with ``augment="auto"``.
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
        `hold_out`, by default the recording. :class:`DomainPairs` pairs the values of `hold_out`,
        and :class:`LeaveOneClassOut` repeats its folds for each fault class.
    snr_db : float or list of float, default=()
        Levels of noise, added to test windows only. Clean windows are always scored.
    noise : str, list of str, Recording, Windows or array-like, default="white"
        A `kind` of :func:`~sklearn_bearing.augmentation.add_noise`, or noise of your own. A
        Recording is resampled; anything else must be at the windows' rate.
    noise_reference : {"window", "set"}, default="window"
        Scale the noise to each window's own power, or give the whole set one level.
    adapt : bool, default=False
        Hand the first half of each test recording to the models as ``X_target``, unlabelled, and
        score the second half. Each model goes inside a ``DomainAdapter``, unless some take
        ``X_target`` themselves: then the others stay as they are, as baselines.
    scoring : str, callable, list of str or dict, optional
        scikit-learn scorers, which get raw windows. Each adds a column under its name; a lone
        callable's is ``score``.
    n_repeats : int, default=1
        Fits per fold.
    random_state : int, RandomState or None, default=0
        Repeat ``r`` sets every nested ``random_state``, and the noise, to ``random_state + r``.
    n_jobs : int, "auto" or None, default="auto"
        Fits to run at once, through joblib. ``"auto"`` takes all the cores that the free memory
        allows, once the fits would repay the start of the workers. The scores are the same.
    progress : bool, default=False
        Show a progress bar on standard error.

    Returns
    -------
    Evaluation

    Examples
    --------
    >>> from sklearn_bearing.datasets import cut_windows, make_recordings
    >>> from sklearn_bearing.model_selection import evaluate
    >>> windows = cut_windows(make_recordings(random_state=0), n_per_recording=4)
    >>> result = evaluate("spectrum-lda", windows, snr_db=[0])
    >>> print(result.hold_out, "-", result.leakage)
    load - shared bearing
    >>> result.summary()["snr_db"].tolist()
    [inf, 0.0]
    """
    task = make_task(windows, snr_db, noise, noise_reference, scoring)
    split = make_split(windows, hold_out, cv)
    task = replace(task, hold_out=split.hold_out)
    if adapt:
        split = with_targets(split, task.meta)
    noisy = task.noise_name is not None
    candidates = make_candidates(models, windows, noisy=noisy, adapt=adapt)
    seed = first_seed(random_state)
    runs = [Run(fold, seed + repeat) for repeat in range(n_repeats) for fold in split.folds]
    runs[0] = runs[0]._replace(keep=True)
    stages, tables = StageCache(Stage(task.X)), Tables(task, split)

    with tqdm(total=len(candidates) * len(runs), unit="fit", disable=not progress) as bar:
        for name, candidate in candidates.items():
            bar.set_description(str(name))
            workers = Workers(n_jobs)
            head, classifier = split_pipeline(candidate.classifier)
            with workers.threads():
                stage = stages.after(head)
            outcomes = workers.run(replace(candidate, classifier=classifier), stage, task, runs)
            for run, outcome in zip(runs, outcomes, strict=True):
                tables.add(name, run.fold, run.seed - seed, outcome)
                bar.update()
            del stage  # lets the cache free it before the next model's is computed
    notes = describe_training(candidates, noisy, adapt)
    return tables.finish(notes + describe_refusal(candidates, split.leaves_classes_out))
