import numpy as np
import pytest
import sklearn
from packaging.version import Version
from sklearn import config_context
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from sklearn_bearing.classifiers import EnvelopeClassifier
from sklearn_bearing.datasets import cut_windows, make_recordings
from sklearn_bearing.diagnosis import EnvelopeFeatures
from sklearn_bearing.model_selection import LeaveOneBearingOut
from sklearn_bearing.persistence import load_model, save_model


def simulate(severities=(2, 3), **options):
    recordings = make_recordings(severities=severities, loads=[0], random_state=0, **options)
    return cut_windows(recordings, 8192)


@pytest.fixture(scope="module")
def seen():
    # Trained on severe faults alone, a model takes mild ones for healthy.
    return simulate(severities=(1, 2, 3))


@pytest.fixture(scope="module")
def model(seen):
    return EnvelopeClassifier(seen.fs, "6205", rpm=1800).fit(seen.X, seen.y)


def test_it_carries_over_to_another_machine_speed_and_gain(model):
    other = simulate(machine=3, rpm=2400)
    assert model.score(100 * other.X, other.y, rpm=other.meta["rpm"]) >= 0.9


@pytest.mark.parametrize(
    "estimator",
    [
        EnvelopeClassifier(12_000, "6205"),
        pytest.param(
            make_pipeline(EnvelopeFeatures(12_000, "6205"), LogisticRegression(max_iter=1000)),
            marks=pytest.mark.skipif(
                Version(sklearn.__version__) < Version("1.7"),
                reason="Its default scorer does not route metadata through a Pipeline.",
            ),
        ),
    ],
    ids=["classifier", "features"],
)
def test_rpm_is_routed_with_bearings_held_out(estimator):
    windows = simulate(faults=["inner", "outer"])
    params = {"rpm": windows.meta["rpm"], "groups": windows.meta["bearing_id"]}
    with config_context(enable_metadata_routing=True):
        scores = cross_val_score(
            estimator, windows.X, windows.y, cv=LeaveOneBearingOut(), params=params
        )
    assert scores.tolist() == [1] * 4


def test_without_physics_it_learns_one_machine(seen):
    assert (
        EnvelopeClassifier().fit(seen.X[::2], seen.y[::2]).score(seen.X[1::2], seen.y[1::2]) > 0.7
    )


@pytest.mark.parametrize(
    ("names", "options", "expected"),
    [
        (["Healthy", "ball", "outer"], {}, "Healthy"),
        (["gut", "ball", "outer"], {"normal_label": "gut"}, "gut"),
        ([0, 1, 2], {}, 0),
        (["inner", "ball", "outer"], {}, "undetected"),
    ],
)
def test_a_window_that_shows_nothing_gets_no_faults_name(seen, names, options, expected):
    # The second class mostly shows nothing, as real ball faults do, and outnumbers the first.
    silent = np.random.default_rng(0).standard_normal((9, 8192))
    X = np.vstack([silent[1:], seen.X[seen.y == "ball"][-1:], seen.X[seen.y == "outer"][-3:]])
    model = EnvelopeClassifier(seen.fs, "6205", rpm=1800, **options)
    model.fit(X, np.repeat(names, [3, 6, 3]))
    assert model.predict([silent[0], X[-1]]).tolist() == [expected, names[2]]
    assert model.predict_proba(silent[:1]).max() < 0.8


def test_it_survives_the_model_file(model, seen, tmp_path):
    save_model(model, tmp_path / "pump.model")
    loaded = load_model(tmp_path / "pump.model")
    np.testing.assert_array_equal(loaded.predict_proba(seen.X[:4]), model.predict_proba(seen.X[:4]))
