import pickle
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from unittest.mock import Mock

import numpy as np
import pytest
from optuna.distributions import FloatDistribution

from sklearn_bearing.model_selection import evaluate, tune

SPACE = {"classifier__shrinkage": FloatDistribution(1e-3, 1.0, log=True)}


def test_first_trial_is_the_model_as_given(model, windows):
    result = tune(model, windows, SPACE, n_trials=1, snr_db=-10)
    assert result.best_params == {"classifier__shrinkage": 0.1}
    expected = evaluate(model, windows, snr_db=-10).summary()["balanced_accuracy"].mean()
    assert result.validation_score == pytest.approx(expected)
    assert "not a test score" in result.notes[0]


def test_poor_trials_are_pruned_after_a_fold(model, windows):
    windows.X = windows.X + 2 * np.random.default_rng(0).normal(size=windows.X.shape)
    result = tune(model, windows, {"spectrum__power": FloatDistribution(-2, 2)}, n_trials=10)
    pruned = [trial for trial in result.study.trials if trial.state.name == "PRUNED"]
    assert pruned
    assert all(len(trial.intermediate_values) < 3 for trial in pruned)
    assert result.best_params["spectrum__power"] > 0


def test_windows_are_transformed_once_per_setting(model, windows, transformed_rows):
    tune(model, windows, SPACE, n_trials=3)
    assert transformed_rows == [len(windows.X)]
    tune(model, windows, {"spectrum__power": FloatDistribution(0.5, 2)}, n_trials=3)
    assert transformed_rows == [len(windows.X)] * 4


def test_a_resumed_search_equals_an_unbroken_one(model, windows, tmp_path):
    storage = tmp_path / "100%? done.db"
    tune(model, windows, SPACE, n_trials=2, storage=storage)
    resumed = tune(model, windows, SPACE, n_trials=4, storage=storage)
    assert resumed.trials.equals(tune(model, windows, SPACE, n_trials=4).trials)
    assert list(tmp_path.iterdir()) == [storage]

    windows.X = windows.X * 2
    assert len(tune(model, windows, SPACE, n_trials=1, storage=storage).trials) == 1


def test_searches_that_start_together_share_one_study(model, windows, tmp_path):
    def search(_):
        return tune(model, windows, SPACE, n_trials=4, storage=tmp_path / "study.db")

    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(search, range(2))
    assert first.study.study_name == second.study.study_name
    assert 4 <= sum(trial.state.is_finished() for trial in first.study.trials) <= 5


def test_failed_trials_are_noted_and_do_not_end_the_search(model, windows):
    result = tune(model, windows, {"classifier__shrinkage": [0.1, 7.0, 8.0, 9.0]}, n_trials=4)
    assert result.best_params == {"classifier__shrinkage": 0.1}
    assert "of the trials failed" in result.notes[-1]


@pytest.mark.parametrize(
    ("space", "message"),
    [({}, "empty"), ({"lr": [1]}, "no parameter 'lr'"), ({"classifier__tol": [-1]}, "Every trial")],
)
def test_bad_spaces_are_refused(space, message, model, windows):
    with pytest.raises(ValueError, match=message):
        tune(model, windows, space, n_trials=2)


def test_another_kind_of_file_is_not_used_as_storage(model, windows, tmp_path):
    (tmp_path / "notes.txt").write_text("keep me")
    with pytest.raises(ValueError, match="not an SQLite file"):
        tune(model, windows, SPACE, storage=tmp_path / "notes.txt")


def test_a_study_resumes_after_an_upgrade_of_scikit_learn(model, windows, tmp_path, monkeypatch):
    before = tune(model, windows, SPACE, n_trials=1, storage=tmp_path / "study.db")
    monkeypatch.setattr("sklearn.base.__version__", "99.0")
    lda = type(model[-1])
    names = [name for name in lda._get_param_names() if name != "store_covariance"]
    monkeypatch.setattr(lda, "_get_param_names", lambda _: names)
    after = tune(model, windows, SPACE, n_trials=1, storage=tmp_path / "study.db")
    assert after.study.study_name == before.study.study_name

    others = [
        tune(model, windows, SPACE, n_trials=1, snr_db=0),
        tune(model, windows, SPACE, n_trials=1, snr_db=0, noise="pink"),
        tune(model, windows, {"classifier__shrinkage": FloatDistribution(0, 1)}, n_trials=1),
        tune(model.set_params(classifier__tol=0.1), windows, SPACE, n_trials=1),
    ]
    assert len({each.study.study_name for each in [before, *others]}) == 5


def test_a_result_pickles_and_outlives_its_storage(model, windows, tmp_path):
    result = tune(model, windows, SPACE, n_trials=2, storage=tmp_path / "study.db")
    pickled = pickle.dumps(result)
    (tmp_path / "study.db").unlink()
    copy = pickle.loads(pickled)
    assert copy.study.best_params == copy.best_params == result.best_params
    assert copy.trials.equals(result.trials)


def test_an_interrupted_trial_does_not_stay_running(model, windows, tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(type(model), "fit", Mock(side_effect=KeyboardInterrupt))
        tune(model, windows, SPACE, storage=tmp_path / "study.db")
    result = tune(model, windows, SPACE, n_trials=1, storage=tmp_path / "study.db")
    assert result.trials["state"].tolist() == ["fail", "complete"]


def test_another_database_is_left_alone_and_a_locked_one_is_named(model, windows, tmp_path):
    with closing(sqlite3.connect(tmp_path / "plant.db")) as database:
        database.execute("CREATE TABLE history (time)")
    with pytest.raises(OSError, match="not a database of trials"):
        tune(model, windows, SPACE, storage=tmp_path / "plant.db")

    tune(model, windows, SPACE, n_trials=1, storage=tmp_path / "study.db")
    read_only = f"sqlite:///file:{tmp_path}/study.db?mode=ro&uri=true"
    with pytest.raises(OSError, match=r"cannot keep the trials: .*readonly database\.$"):
        tune(model, windows, SPACE, n_trials=2, storage=read_only)
