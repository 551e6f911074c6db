import json
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.dummy import DummyClassifier
from sklearn.metrics import get_scorer
from sklearn.model_selection import cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from sklearn_bearing.model_selection import LeaveOneLoadOut, evaluate, format_tables
from sklearn_bearing.model_selection._comparison import holm


def test_probabilities_and_scorers_equal_scikit_learns(model, windows):
    windows.X = windows.X + 3 * np.random.default_rng(0).normal(size=windows.X.shape)
    result = evaluate(model, windows, scoring=["neg_log_loss", "accuracy"])
    split = {"groups": windows.meta["load"], "cv": LeaveOneLoadOut()}
    expected = cross_val_predict(model, windows.X, windows.y, method="predict_proba", **split)
    assert result.probabilities.columns.tolist() == ["inner", "normal", "outer"]
    np.testing.assert_allclose(result.probabilities, expected[result.predictions["window"]])
    losses = cross_val_score(model, windows.X, windows.y, scoring="neg_log_loss", **split)
    np.testing.assert_allclose(result.scores["neg_log_loss"], losses)
    assert result.summary()["neg_log_loss"][0] == pytest.approx(losses.mean())


def test_a_scorer_meets_the_noise_and_one_that_fails_loses_nothing_else(model, windows):
    no_probabilities = make_pipeline(model[0], LinearSVC())
    scoring = {"own": get_scorer("accuracy"), "loss": "neg_log_loss"}
    result = evaluate(no_probabilities, windows, snr_db=-15, scoring=scoring)
    assert result.scores["own"].equals(result.scores["accuracy"])
    assert result.scores["own"].min() < 1
    assert result.scores["loss"].isna().all()
    assert "loss is missing" in result.notes[-1]
    assert set(result.probabilities.to_numpy().flat) == {0, 1}


def test_comparison_counts_recordings_and_corrects_for_the_models(model, windows):
    guess = DummyClassifier(strategy="constant", constant="normal")
    models = {"guess": guess, "twin": guess, "lda": model}
    once, twice = (evaluate(models, windows, n_repeats=n) for n in (1, 2))
    table = once.compare("guess").set_index("model")
    assert table.loc["lda", ["n_better", "n_worse", "n_recordings"]].tolist() == [12, 0, 18]
    assert table["difference"].tolist() == pytest.approx([0, 2 / 3])
    # Twelve wins out of twelve, either way, in the first of two tests.
    assert table["p_value"].tolist() == pytest.approx([1, 2 * 2 * 0.5**12])
    assert twice.compare("guess").equals(once.compare("guess"))
    assert "Against guess, paired by recording" in format_tables(once)
    assert json.loads(json.dumps(once.to_dict()))["comparison"][1]["model"] == "lda"
    with pytest.raises(ValueError, match="'guess', 'twin', 'lda'"):
        once.compare("wdcnn")


@given(st.lists(st.floats(0, 1), min_size=1, max_size=8))
def test_holm_lies_between_no_correction_and_bonferronis(p_values):
    p = np.array(p_values)
    corrected = holm(p)
    assert (p <= corrected).all()
    assert (corrected <= len(p) * p).all()
    assert corrected[p.argmin()] == min(1, len(p) * p.min())
    assert (np.diff(corrected[np.argsort(p)]) >= 0).all()


def test_latex_gives_the_spread_over_seeds_and_none_for_one(model, windows):
    models = {"a_b & 5%": DummyClassifier(strategy="uniform"), "lda": model}
    result = evaluate(models, windows, snr_db=6, n_repeats=3)
    seeds = (
        100
        * result.scores.query("model != 'lda' and snr_db > 6").groupby("repeat")["accuracy"].mean()
    )
    lines = result.to_latex().splitlines()
    assert lines[2] == r"Model & clean & 6 dB \\"
    assert lines[4].startswith(rf"a\_b \& 5\% & {seeds.mean():.2f} $\pm$ {seeds.std():.2f} & ")
    assert lines[5].startswith(r"lda & \textbf{100.00} $\pm$ 0.00")

    one_seed = replace(result, scores=result.scores.query("repeat == 0"))
    by_fold = one_seed.to_latex("macro_f1", by="fold", digits=0)
    assert r"Model & 0 & 1 & 2 \\" in by_fold
    assert r"\pm" not in by_fold
    assert len(re.findall(r"textbf\{100\}", by_fold)) == 3
