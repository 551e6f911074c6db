import numpy as np
import pytest
from scipy.signal import butter, sosfilt
from sklearn import config_context
from sklearn.dummy import DummyClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import LeaveOneGroupOut, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from sklearn_bearing import BandPower, OpenSetClassifier
from sklearn_bearing.augmentation import add_noise
from sklearn_bearing.datasets import cut_windows, make_recordings
from sklearn_bearing.recipes import make_recipe

WINDOWS = cut_windows(make_recordings(severities=[3], random_state=0), 1024)
SEEN = WINDOWS[(WINDOWS.meta["load"] != 2) & (WINDOWS.y != "ball")]


def new(label):
    return WINDOWS[(WINDOWS.meta["load"] == 2) & (WINDOWS.y == label)].X


def fit(estimator):
    return OpenSetClassifier(estimator).fit(SEEN.X, SEEN.y, SEEN.meta["recording"])


@pytest.mark.parametrize(
    "estimator", [make_recipe("spectrum-lda"), make_pipeline(BandPower(), SVC())]
)
def test_known_faults_are_labelled_and_an_unknown_one_is_refused(estimator):
    model = fit(estimator)
    labels = ["normal", "inner", "outer", "ball"]
    assert [model.judge(new(label)).label for label in labels] == [*labels[:3], None]
    assert set(model.predict(new("ball"))) <= set(labels[:3])


def test_a_classifier_that_calls_a_fault_normal_is_overruled():
    verdict = fit(DummyClassifier(strategy="constant", constant="normal")).judge(new("outer"))
    assert (verdict.label, verdict.closest, verdict.flags) == (None, "outer", ("uncertain",))
    assert verdict.novelty > 1


def test_a_near_tie_is_no_answer():
    model, X = fit(make_recipe("spectrum-lda")), new("normal")
    assert model.judge(X, probabilities=[[0, 0.55, 0.45]]).flags == ("uncertain",)
    assert model.judge(X, probabilities=[[0, 0.65, 0.35]]).label == "normal"


def test_a_frozen_classifier_is_not_fitted_again():
    fitted = make_recipe("spectrum-lda").fit(SEEN.X[::3], SEEN.y[::3])
    weights = fitted[-1].coef_.copy()
    np.testing.assert_array_equal(
        fit(FrozenEstimator(fitted)).estimator_.steps[-1][1].coef_, weights
    )


def test_groups_are_routed_to_it():
    with config_context(enable_metadata_routing=True):
        result = cross_validate(
            OpenSetClassifier(make_recipe("spectrum-lda")),
            SEEN.X,
            SEEN.y,
            cv=LeaveOneGroupOut(),
            params={"groups": SEEN.meta["load"]},
            return_estimator=True,
        )
    assert [len(model.novelty_.profiles_) for model in result["estimator"]] == [6] * 3


@pytest.mark.parametrize("fault", ["outer", "ball"])
def test_an_unknown_fault_too_mild_to_change_the_spectrum_is_not_called_normal(fault):
    seen = cut_windows(make_recordings(faults=["normal", "cage"], loads=[0, 1, 2], random_state=1))
    model = OpenSetClassifier(make_recipe("spectrum-lda"))
    model.fit(seen.X, seen.y, groups=seen.meta["recording"])
    healthy, mild = (
        model.judge(cut_windows(recording).X)
        for recording in make_recordings(
            faults=["normal", fault], severities=[1], loads=[3], random_state=1
        )
    )
    assert (healthy.label, mild.label) == ("normal", None)
    assert "repeat" in mild.reason


def test_white_noise_alone_is_no_reason_to_refuse():
    rng = np.random.default_rng(0)
    ringing = {
        label: sosfilt(butter(2, band, "bandpass", output="sos"), rng.normal(size=(20, 2048)))
        for label, band in {"low": (0.1, 0.2), "high": (0.5, 0.6), "unknown": (0.3, 0.4)}.items()
    }
    model = OpenSetClassifier(make_recipe("spectrum-lda", random_state=0, augment="auto"))
    model.fit(np.r_[ringing["low"], ringing["high"]], ["low"] * 20 + ["high"] * 20)
    for snr_db in (20, 0):
        noisy = [add_noise(X, snr_db, random_state=0) for X in ringing.values()]
        assert [model.judge(X).label for X in noisy] == ["low", "high", None]
    assert model.judge(ringing["low"].std() * rng.normal(size=(20, 2048))).label is None

    model.fit(np.r_[ringing["low"], ringing["high"]], ["normal"] * 20 + ["outer"] * 20)
    healthy, faulty = (add_noise(ringing[name], -6, random_state=0) for name in ("low", "high"))
    assert (model.judge(healthy).flags, model.judge(faulty).label) == (("level",), "outer")


def test_the_classifier_s_scores_are_passed_on():
    model, X = fit(make_recipe("spectrum-lda")), new("outer")
    np.testing.assert_array_equal(model.decision_function(X), model.estimator_.decision_function(X))
    assert not hasattr(OpenSetClassifier(DummyClassifier()), "decision_function")
