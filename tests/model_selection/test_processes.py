import subprocess
import sys
import time

import joblib
import numpy as np
import optuna
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline

from sklearn_bearing.augmentation import WhiteNoiseAugmenter
from sklearn_bearing.classifiers import WDCNNClassifier
from sklearn_bearing.datasets import cut_windows, make_recordings
from sklearn_bearing.denoising import ADDenoiser
from sklearn_bearing.model_selection import LeaveOneLoadOut, evaluate, make_noise_scorer, tune
from sklearn_bearing.recipes import make_recipe, search_space

GRID = {"noise__probability": [0.5, 1], "denoiser__n_modes": [2, 3], "network__lr": [1e-3, 1e-2]}
ENDLESS_SEARCH = """
import sys
from sklearn_bearing.datasets import cut_windows, make_recordings
from sklearn_bearing.model_selection import tune
from sklearn_bearing.recipes import make_recipe, search_space

windows = cut_windows(make_recordings(loads=[0, 1], random_state=0), 512, n_per_recording=2)
model, space = make_recipe("spectrum-lda"), search_space("spectrum-lda")
tune(model, windows, space, n_trials=10_000, timeout=120, storage=sys.argv[1], n_jobs=1)
"""


@pytest.fixture(scope="module")
def simulated():
    return cut_windows(make_recordings(loads=[0, 1], random_state=0), 512, n_per_recording=2)


def scores(windows, n_jobs):
    model = Pipeline(
        [
            ("noise", WhiteNoiseAugmenter(random_state=0)),
            ("denoiser", ADDenoiser()),
            ("network", WDCNNClassifier(max_epochs=1, random_state=0)),
        ]
    )
    # Unlike accuracy, the log loss moves with the last bit of any weight.
    scoring = make_noise_scorer(0, random_state=0, scoring="neg_log_loss")
    search = GridSearchCV(
        model, GRID, cv=LeaveOneLoadOut(), scoring=scoring, n_jobs=n_jobs, refit=False
    ).fit(windows.X, windows.y, groups=windows.meta["load"])
    result = evaluate(make_recipe("spectrum-lda"), windows, snr_db=0, n_jobs=n_jobs)
    return [*search.cv_results_["mean_test_score"], *result.scores["accuracy"]]


@pytest.fixture(scope="module")
def on_one_job(simulated):
    expected = scores(simulated, 1)
    assert np.isfinite(expected).all()
    assert len(set(expected[:8])) == 8
    return expected


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_two_jobs_give_the_scores_of_one(backend, simulated, on_one_job):
    with joblib.parallel_config(backend=backend):
        assert scores(simulated, 2) == on_one_job


def test_a_dask_cluster_gives_the_scores_of_one_job(simulated, on_one_job):
    distributed = pytest.importorskip("dask.distributed")
    cluster = distributed.LocalCluster(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, distributed.Client(cluster), joblib.parallel_config(backend="dask"):
        assert scores(simulated, 2) == on_one_job


def finished_trials(path):
    if not path.exists():
        return {}
    storage = optuna.storages.RDBStorage(f"sqlite:///{path}")
    return {
        trial.number: (trial.params, trial.value)
        for name in optuna.get_all_study_names(storage)
        for trial in optuna.load_study(study_name=name, storage=storage).trials
        if trial.state.name in ("COMPLETE", "PRUNED")
    }


def test_a_killed_search_loses_no_finished_trial(simulated, tmp_path):
    path = tmp_path / "study.db"
    search = subprocess.Popen([sys.executable, "-c", ENDLESS_SEARCH, path])
    try:
        while len(before := finished_trials(path)) < 3:
            assert search.poll() is None
            time.sleep(0.3)
    finally:
        search.kill()
        search.wait()

    n_trials = len(finished_trials(path)) + 2
    model, space = make_recipe("spectrum-lda"), search_space("spectrum-lda")
    study = tune(model, simulated, space, n_trials=n_trials, storage=path).study
    after = {t.number: (t.params, t.value) for t in study.trials if t.state.name != "FAIL"}
    assert all(trial.state.is_finished() for trial in study.trials)
    assert len(after) == len(finished_trials(path)) == n_trials
    assert all(after[number] == trial for number, trial in before.items())
