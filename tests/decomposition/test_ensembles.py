import tracemalloc

import numpy as np
import PyEMD
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import ConvergenceWarning

from sklearn_bearing.decomposition import (
    CEEMDANTransformer,
    EEMDTransformer,
    _emd_kernel,
    _ensemble,
    ceemdan,
    eemd,
    emd,
)

PAIRS = [(EEMDTransformer, eemd), (CEEMDANTransformer, ceemdan)]
each_class = pytest.mark.parametrize("cls", [EEMDTransformer, CEEMDANTransformer])
each_function = pytest.mark.parametrize("function", [eemd, ceemdan])


@pytest.fixture
def white(windows):
    """Return the noise of four trials with seed 0."""
    draws = EEMDTransformer(n_trials=4, random_state=0).fit(windows).noise_[:, 0]
    return np.vstack([draws, -draws])


def test_eemd_is_that_of_pyemd_given_the_same_noise(windows, white):
    signal, draws = windows[0], iter(white)
    width = 0.2 * signal.std() / np.ptp(signal)  # PyEMD scales its noise by the range.
    reference = PyEMD.EEMD(trials=4, noise_width=width, parallel=False, FIXE=5)
    reference.generate_noise = lambda scale, size: scale * next(draws)
    found = eemd(signal, n_trials=4, n_sifts=5, random_state=0)
    assert_allclose(found, reference(signal, max_imf=4)[:4], atol=1e-9)


def test_ceemdan_is_that_of_pyemd_given_the_same_noise(windows, white):
    reference = PyEMD.CEEMDAN(trials=4, epsilon=0.2, parallel=False, FIXE=5)
    reference.generate_noise = lambda scale, size: white
    found = ceemdan(windows[0], n_trials=4, n_sifts=5, include_residual=True, random_state=0)
    assert_allclose(found, reference(windows[0], max_imf=4), atol=1e-9)


@each_function
def test_bursts_are_parted_from_a_tone_that_emd_mixes_with_them(function):
    t = np.arange(1000)
    tone = np.sin(t / 12)
    signal = tone + 0.3 * np.sin(1.5 * t) * (t % 250 > 190)

    def best_match(modes):
        return max(np.corrcoef(mode, tone)[0, 1] for mode in modes if mode.any())

    assert best_match(emd(signal, 6)) < 0.9
    assert best_match(function(signal, 6, n_trials=20, random_state=0)) > 0.98


@each_function
def test_without_noise_the_modes_are_those_of_emd(function, windows):
    assert_allclose(function(windows[0], n_trials=2, noise_level=0), emd(windows[0]), atol=1e-9)


@pytest.mark.parametrize(("cls", "function"), PAIRS)
def test_the_seed_decides_the_noise_and_fit_fixes_it(cls, function, windows):
    seeded = cls(n_trials=4, random_state=0).fit_transform(windows)
    assert_array_equal(function(windows[2], n_trials=4, random_state=0), seeded[2])
    assert not np.allclose(function(windows[2], n_trials=4, random_state=1), seeded[2], atol=0.01)
    unseeded = cls(n_trials=4).fit(windows)
    assert_array_equal(unseeded.transform(windows), unseeded.transform(windows))


@each_class
def test_noise_too_large_to_keep_gives_the_same_modes(cls, windows, monkeypatch):
    expected = cls(n_trials=6, random_state=0).fit_transform(windows)
    monkeypatch.setattr(_ensemble, "KEPT_SAMPLES", 0)
    monkeypatch.setattr(_ensemble, "GROUP_SAMPLES", 2 * windows.shape[1])
    transformer = cls(n_trials=6, random_state=0)
    assert_allclose(transformer.fit_transform(windows), expected, atol=1e-9)
    assert transformer.noise_ is None


@each_class
def test_memory_for_a_long_signal_does_not_grow_with_the_trials(cls, monkeypatch):
    monkeypatch.setattr(_ensemble, "KEPT_SAMPLES", 0)
    X = np.random.default_rng(0).normal(size=(1, 10_000))

    def peak(n_trials):
        tracemalloc.start()
        cls(n_trials=n_trials, n_sifts=1).fit_transform(X)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    peak(2)  # The kernels load.
    assert peak(60) < 1.2 * peak(4)


@each_class
def test_the_cap_gives_one_warning_with_the_count(cls, windows, monkeypatch):
    monkeypatch.setattr(_emd_kernel, "MAX_SIFTS", 1)
    windows[0] = 0
    with pytest.warns(ConvergenceWarning, match="3 of 4 signals") as caught:
        cls(n_trials=4, random_state=0).fit_transform(windows)
    assert len(caught) == 1
