import numpy as np
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import sklearn_bearing
from sklearn_bearing import (
    BandNetClassifier,
    SVMClassifier,
    VMDSVMClassifier,
    WGWOAVMDSVMClassifier,
)
from sklearn_bearing.augmentation import add_noise
from sklearn_bearing.classifiers import NetworkClassifier, TorchClassifier

NETWORKS = [
    each
    for each in (getattr(sklearn_bearing, name) for name in sklearn_bearing.__all__)
    if issubclass(each, NetworkClassifier) and each is not TorchClassifier
]


@pytest.mark.parametrize("network", NETWORKS)
@pytest.mark.parametrize("shape", [(1,), (2053,), (3, 77)])
def test_any_window_shape_works_and_windows_do_not_affect_each_other(network, shape):
    X = np.random.default_rng(0).normal(size=(6, *shape))
    X[0] = 0
    model = network(max_epochs=1, random_state=0).fit(X, [0, 1, 2] * 2)
    alone = np.vstack([model.predict_proba(X[[row]]) for row in range(6)])
    np.testing.assert_allclose(model.predict_proba(X), alone, atol=1e-4, equal_nan=False)


@pytest.fixture(scope="module")
def bandnet(tones):
    return BandNetClassifier(max_epochs=30, random_state=0).fit(*tones())


@pytest.mark.parametrize(("gain", "offset"), [(0.5, 0), (1e3, 0), (1e-9, 0), (1, 50), (1e-4, 1)])
def test_bandnet_ignores_gain_and_offset(bandnet, tones, gain, offset):
    X = add_noise(tones(seed=1)[0], -8, 0)
    expected = bandnet.predict_proba(X)
    np.testing.assert_allclose(bandnet.predict_proba(gain * X + offset), expected, atol=1e-3)


def test_one_bandnet_serves_clean_and_noisy_windows(bandnet, tones):
    X, y = tones(seed=1)
    assert bandnet.score(X, y) == 1
    assert bandnet.score(add_noise(X, -6, 0), y) > 0.95


@pytest.mark.parametrize("n_classes", [2, 3, 5])
@pytest.mark.parametrize("gamma", ["auto", 0.7])
def test_the_svm_predicts_as_scikit_learns_does(n_classes, gamma):
    rng = np.random.default_rng(0)
    y = np.arange(300) % n_classes
    X = (rng.normal(size=(300, 4)) + 1.5 * rng.normal(size=(n_classes, 4))[y]) * [1, 10, 100, 0.1]
    reference = make_pipeline(StandardScaler(), SVC(C=10, gamma=gamma)).fit(X[:150], y[:150])
    ours = SVMClassifier(gamma=gamma).fit(X[:150], y[:150])
    # The two break ties between the pairwise votes differently.
    votes = reference.decision_function(X).reshape(300, -1).max(axis=1).round()
    clear = X if n_classes == 2 else X[votes == n_classes - 1]
    assert len(clear) > 280
    np.testing.assert_array_equal(ours.predict(clear), reference.predict(clear))


def test_the_wgwoa_search_follows_its_seed(tones):
    def chosen(seed):
        model = WGWOAVMDSVMClassifier(3, 1, random_state=seed).fit(*tones(6))
        return model.vmd_.n_modes, model.vmd_.alpha, model.svm_.C, model.svm_.gamma

    assert chosen(0) == chosen(0) != chosen(1)


def test_the_svm_weighs_classes_as_scikit_learns_does():
    X, y = np.random.default_rng(0).normal(size=(200, 2)), np.repeat(["normal", "outer"], [170, 30])
    for class_weight in ["balanced", {"outer": 20}]:
        svc = SVC(C=10, gamma="auto", class_weight=class_weight)
        expected = make_pipeline(StandardScaler(), svc).fit(X, y).predict(X)
        assert (expected == "outer").sum() > 40
        ours = SVMClassifier(class_weight=class_weight).fit(X, y)
        np.testing.assert_array_equal(ours.predict(X), expected)


@pytest.mark.parametrize(
    "model", [VMDSVMClassifier(C=1), WGWOAVMDSVMClassifier(3, 0, random_state=0)]
)
def test_the_vmd_svms_weigh_classes_by_label(model):
    X, y = np.random.default_rng(0).normal(size=(2, 40, 32)), ["normal", "outer"] * 20
    model.set_params(class_weight={"normal": 1e-3}).fit(X[0], y)
    assert (model.predict(X[1]) == "outer").mean() > 0.9
