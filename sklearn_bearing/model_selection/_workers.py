"""Run fits in this process until those that are left repay the start of others."""

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, NamedTuple

import joblib
import numpy as np
import psutil
from joblib.parallel import get_active_backend
from sklearn.base import BaseEstimator
from sklearn.utils import gen_batches
from sklearn.utils.parallel import Parallel, delayed

from sklearn_bearing._utils.nested import nested_params
from sklearn_bearing.model_selection._candidates import Candidate
from sklearn_bearing.model_selection._folds import Fold
from sklearn_bearing.model_selection._precompute import Stage
from sklearn_bearing.model_selection._run import Outcome, run_fold
from sklearn_bearing.model_selection._task import Task

# What a new process spends on imports, and what a first fit spends on compiling.
START_SECONDS = 5.0
WARM_UP_SECONDS = 2.0
# A quick network's pace. It only has to tell a fit of a moment from one of a minute.
SAMPLES_PER_SECOND = 2e7
AUTO_EPOCHS = 60
# A worker holds torch, and copies of the windows: its fold's, scaled ones and noisy ones.
WORKER_BYTES = 600 << 20
WORKER_COPIES = 4
CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


class Run(NamedTuple):
    """One fit to do. `keep` asks for the fitted model back."""

    fold: Fold
    seed: int
    keep: bool = False


class Workers:
    """Decides where the fits of one model, or of one search, run."""

    def __init__(self, n_jobs: int | str | None) -> None:
        backend, configured = get_active_backend()
        if backend.nesting_level:  # the caller's own workers already share the cores
            configured = configured or 1
        self._is_auto = n_jobs == "auto" and configured is None
        asked = (configured or -1) if n_jobs == "auto" else n_jobs
        self._n_cores = joblib.effective_n_jobs(asked)
        self._started = not self._is_auto
        self._seconds: float | None = None

    def threads(self) -> AbstractContextManager[Any]:
        """Lend the cores to the steps that are computed once, ahead of the fits."""
        n_threads = min(self._n_cores, joblib.cpu_count())
        return joblib.parallel_config(backend="threading", n_jobs=n_threads)

    def run(
        self,
        candidate: Candidate,
        stage: Stage,
        task: Task,
        runs: Sequence[Run],
        trials_left: int | None = None,
    ) -> Iterator[Outcome]:
        """Yield each run's outcome, in order. A search may stop reading at any point."""
        n_jobs = self._count_jobs(candidate.classifier, stage, task, len(runs))
        left = list(runs)
        while left and not self._started:
            seconds = self._seconds or _guess_seconds(candidate.classifier, stage, left[0].fold)
            fits_saved = (len(left) - math.ceil(len(left) / n_jobs)) * (trials_left or 1)
            self._started = seconds * fits_saved > START_SECONDS
            if not self._started:
                yield self._run_here(candidate, stage, task, left.pop(0))

        jobs = [delayed(run_fold)(candidate, stage, task, *run) for run in left]
        if jobs and trials_left is None:
            yield from Parallel(n_jobs, return_as="generator")(jobs)
        elif jobs:
            # In batches, since joblib kills its workers when a generator is dropped halfway.
            for batch in gen_batches(len(jobs), n_jobs):
                yield from Parallel(n_jobs)(jobs[batch])

    def _run_here(self, candidate: Candidate, stage: Stage, task: Task, run: Run) -> Outcome:
        warm_up = WARM_UP_SECONDS if self._seconds is None else 0
        started = time.perf_counter()
        outcome = run_fold(candidate, stage, task, *run)
        self._seconds = max(0, time.perf_counter() - started - warm_up)
        return outcome

    def _count_jobs(self, model: BaseEstimator, stage: Stage, task: Task, n_runs: int) -> int:
        if not self._is_auto:
            return self._n_cores
        is_on_gpu = any(str(device) != "cpu" for device in nested_params(model, "device").values())
        has_own_jobs = not set(nested_params(model, "n_jobs").values()) <= {None, 1}
        if is_on_gpu or has_own_jobs:
            return 1
        per_worker = WORKER_BYTES + WORKER_COPIES * max(np.asarray(stage.X).nbytes, task.X.nbytes)
        return max(1, min(self._n_cores, n_runs, free_memory() // per_worker))


def _guess_seconds(model: BaseEstimator, stage: Stage, fold: Fold) -> float:
    """Guess a network's time, so that its first fit need not run alone to be timed."""
    settings = nested_params(model, "max_epochs").values()
    epochs = sum(each if isinstance(each, int) else AUTO_EPOCHS for each in settings)
    return epochs * len(fold.train) * math.prod(stage.X.shape[1:]) / SAMPLES_PER_SECOND


def free_memory() -> int:
    """Return the bytes that new processes may take: the machine's, or less in a container."""
    available: int = psutil.virtual_memory().available
    try:
        limit = int(CONTAINER_LIMIT.read_text())
    except (OSError, ValueError):  # no container, or the word "max"
        return available
    return min(available, limit - psutil.Process().memory_info().rss)
