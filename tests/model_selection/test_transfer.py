import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sklearn_bearing.model_selection import (
    BlockedSplit,
    DomainPairs,
    LeaveOneBearingOut,
    LeaveOneLoadOut,
    check_leakage,
    evaluate,
)

GRID = {"classifier__shrinkage": [0.01, 0.9]}


class Adapter(ClassifierMixin, BaseEstimator):
    def fit(self, X, y, X_target=None):
        self.classes_, self.target_ = np.unique(y), X_target
        return self

    def predict(self, X):
        return np.full(len(X), self.classes_[0])


def test_pairs_are_named_and_score_as_in_scikit_learn(model, windows):
    windows.X = windows.X + 3 * np.random.default_rng(0).normal(size=windows.X.shape)
    result = evaluate(model, windows, cv=DomainPairs(), hold_out="rpm")
    assert result.scores["fold"].tolist()[:3] == ["1780 to 1790", "1780 to 1800", "1790 to 1780"]
    expected = cross_val_score(
        model, windows.X, windows.y, groups=windows.meta["rpm"], cv=DomainPairs()
    )
    np.testing.assert_allclose(result.scores["accuracy"], expected)
    assert evaluate(model, windows, cv=DomainPairs([(2, 0)])).scores["fold"].tolist() == ["2 to 0"]


@pytest.mark.parametrize("pairs", [[(0, 7)], [(1, 1)], (0, 1)])
def test_a_wrong_pair_is_named(pairs, model, windows):
    with pytest.raises(ValueError, match=r"two of \[0, 1, 2\]"):
        evaluate(model, windows, cv=DomainPairs(pairs))


def test_target_windows_share_no_samples_with_the_scored_ones(model, windows):
    result = evaluate({"adapter": Adapter(), "baseline": model}, windows, adapt=True)
    given = result.estimators["adapter"].target_
    target = np.flatnonzero(np.isin(windows.X[:, 0], given[:, 0]))
    scored = result.predictions.query("fold == 0").groupby("model")["window"].agg(list)
    assert scored["adapter"] == scored["baseline"]
    assert (len(target), len(scored["adapter"])) == (6 * 7, 6 * 10)
    assert set(windows.meta["load"][target]) == {0}
    assert check_leakage(windows, target, scored["adapter"]) == "shared recording"
    assert result.adapted
    assert "share no samples" in result.notes[0]
    assert result.notes[1] == "Adapted to the target: adapter. Not so: baseline."


def test_plain_models_are_put_inside_an_adapter(model, windows):
    result = evaluate({"plain": model}, windows, adapt=True)
    assert type(result.estimators["plain"]).__name__ == "DomainAdapter"
    assert result.summary()["accuracy"][0] == 1


def test_recordings_of_one_window_take_turns(windows):
    windows.meta["recording"] = np.arange(len(windows.X))
    result = evaluate(Adapter(), windows, adapt=True)
    assert len(result.estimators["Adapter"].target_) == len(result.predictions) / 3 == 60


def test_adaptation_that_cannot_work_is_explained(windows):
    with pytest.raises(ValueError, match=r"DomainAdapter\(pipeline\)"):
        evaluate(make_pipeline(StandardScaler(), Adapter()), windows, adapt=True)
    windows.meta["stop"] += 1000
    with pytest.raises(ValueError, match="too few windows to adapt to"):
        evaluate(Adapter(), windows, adapt=True)


@pytest.mark.parametrize(
    ("cv", "column"),
    [(LeaveOneLoadOut(), "load"), (GroupKFold(2), "load"), (LeaveOneBearingOut(), "bearing_id")],
)
def test_a_search_inside_a_model_gets_its_groups(cv, column, model, windows):
    windows.X = windows.X + 3 * np.random.default_rng(0).normal(size=windows.X.shape)
    search, train = GridSearchCV(model, GRID, cv=cv), windows.meta["load"] != 0
    result = evaluate(make_pipeline("passthrough", search), windows)
    search.fit(windows.X[train], windows.y[train], groups=windows.meta[column][train])
    inner = result.estimators["GridSearchCV"][-1]
    assert inner.cv_results_["mean_test_score"] == pytest.approx(
        search.cv_results_["mean_test_score"]
    )


def test_a_search_with_one_load_to_train_on_is_explained(model, windows):
    with pytest.raises(ValueError, match="cannot split its training windows"):
        evaluate(GridSearchCV(model, GRID, cv=LeaveOneLoadOut()), windows, cv=DomainPairs())
    by_time = GridSearchCV(model, GRID, cv=BlockedSplit(2))
    assert len(evaluate(by_time, windows, cv=DomainPairs([(0, 1)])).scores) == 1
