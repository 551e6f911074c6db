import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.dummy import DummyClassifier
from sklearn.metrics import roc_auc_score

from sklearn_bearing.classifiers import OpenSetClassifier
from sklearn_bearing.datasets import cut_windows, make_recordings
from sklearn_bearing.model_selection import LeaveOneClassOut, evaluate, fit_on, tune
from sklearn_bearing.persistence import load_model, save_model
from sklearn_bearing.recipes import make_recipe

COUNTS = ["recordings_right", "recordings_wrong", "recordings_refused", "faults_called_normal"]


@pytest.fixture(scope="module")
def simulated():
    recordings = make_recordings(severities=[3], loads=[0, 1, 2], random_state=0)
    return cut_windows(recordings, n_per_recording=6)


def test_a_plain_model_refuses_nothing_and_its_missed_faults_are_counted(windows):
    always_normal = DummyClassifier(strategy="constant", constant="normal")
    result = evaluate(always_normal, windows)
    assert result.summary().loc[0, COUNTS].tolist() == [6, 12, 0, 12]
    assert result.scores[COUNTS].to_numpy().tolist() == [[2, 4, 0, 4]] * 3


def test_a_name_gets_the_verdicts_of_the_model_that_is_fitted_whole(simulated, tmp_path):
    windows = simulated[:]
    held_out = (windows.meta["load"] == 0).to_numpy()
    windows.X[held_out & (windows.y == "normal")] *= 10
    result = evaluate({"lda": "spectrum-lda"}, windows, cv=[(~held_out, held_out)])
    shipped = fit_on(OpenSetClassifier(make_recipe("spectrum-lda")), windows[~held_out])
    save_model(result.estimators["lda"], tmp_path / "first.model", fs=windows.fs)

    for model in shipped, load_model(tmp_path / "first.model"):
        for row in result.recordings.itertuples():
            verdict = model.judge(windows[windows.meta["recording"] == row.recording].X)
            assert (row.outcome == "refused") == (verdict.label is None)
            assert row.closest == verdict.closest
            assert (row.novelty, row.level_db) == pytest.approx((verdict.novelty, verdict.level_db))
    assert result.recordings.set_index("label").loc["normal", "outcome"] == "refused"


def test_unknown_faults_are_tested_once_each_and_never_scored_as_windows(simulated):
    result = evaluate("spectrum-lda", simulated, cv=LeaveOneClassOut())
    assert (result.hold_out, result.scores["fold"][0]) == ("load", "ball / 0")
    assert result.estimators["spectrum-lda"].classes_.tolist() == ["inner", "normal", "outer"]
    assert "ball" not in set(result.predictions.query("fold == 'ball / 0'")["label"])

    verdicts, summary = result.recordings, result.summary().iloc[0]
    unknown = verdicts[~verdicts["known"]]
    assert summary["n_unknown"] == unknown["recording"].nunique() == 9
    assert summary["unknown_refused"] == (unknown["outcome"] == "refused").mean() > 0
    assert summary["auroc"] == pytest.approx(roc_auc_score(~verdicts["known"], verdicts["novelty"]))
    assert summary[COUNTS[:3]].sum() == 27
    assert result.unknown_faults()["left_out"].tolist() == ["ball", "inner", "outer"]


def test_a_fold_may_hold_nothing_but_the_unknown_class(model, windows):
    result = evaluate(
        model, windows, cv=LeaveOneClassOut(), hold_out="bearing_id", scoring="f1_micro"
    )
    assert result.scores["accuracy"].isna().sum() == 4
    assert result.summary().loc[0, ["accuracy", "unknown_refused"]].tolist() == [1, 0]
    assert "LinearDiscriminantAnalysis cannot refuse" in result.notes[0]


def test_the_healthy_label_is_found_or_named_or_missed_aloud(model, windows):
    names, windows.y = windows.y, np.unique(windows.y, return_inverse=True)[1]
    result = evaluate(model, windows, cv=LeaveOneClassOut())
    assert "No label reads as healthy" in result.notes[0]
    assert np.isnan(result.summary()["faults_called_normal"][0])
    assert evaluate(model, windows, cv=LeaveOneClassOut(normal=0)).normal == [0]
    windows.meta["fault"] = names
    result = evaluate(model, windows, cv=LeaveOneClassOut())
    assert result.unknown_faults()["left_out"].tolist() == [0, 2]


def test_leaving_classes_out_needs_three_and_is_no_objective(model, windows):
    with pytest.raises(ValueError, match="no right label"):
        tune(model, windows, {"classifier__shrinkage": [0.1]}, cv=LeaveOneClassOut())
    with pytest.raises(ValueError, match="labels are"):
        evaluate(model, windows, cv=LeaveOneClassOut(normal="fine"))
    windows.y = np.where(windows.y == "normal", "normal", "faulty")
    with pytest.raises(ValueError, match="three classes"):
        evaluate(model, windows, cv=LeaveOneClassOut())


@given(st.lists(st.tuples(st.sampled_from(["Healthy", "a", "b"]), st.integers(0, 2)), min_size=1))
def test_no_fold_trains_on_its_class_or_its_group(rows):
    y, groups = map(np.array, zip(*rows, ("a", 0), ("b", 1), strict=True))
    cv = LeaveOneClassOut()
    folds = list(cv.split(y, y, groups))
    assert len(folds) == cv.get_n_splits(y, y, groups) == 2 * len(set(groups))
    for left_out, (train, test) in zip(np.repeat(["a", "b"], len(folds) // 2), folds, strict=True):
        [group] = set(groups[test])
        assert train.tolist() == np.flatnonzero((y != left_out) & (groups != group)).tolist()
