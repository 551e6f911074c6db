import numpy as np
import pytest
import vmdpy
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import ConvergenceWarning

from sklearn_bearing.decomposition import VMDTransformer, _vmd, _vmd_kernel, vmd


def run_vmdpy(signal, n_modes, tau=0.0):
    modes, _, path = vmdpy.VMD(signal - signal.mean(), 2000, tau, n_modes, False, 1, 1e-16)
    order = path[-1].argsort()
    return modes[order], path[-1][order]


@pytest.mark.parametrize("n_times", [100, 600], ids=["plain", "quadrature"])
def test_modes_and_centres_are_those_of_vmdpy(windows, n_times):
    signal = windows[0, :n_times]
    modes, centres = vmd(signal, tol=1e-16)
    expected_modes, expected_centres = run_vmdpy(signal, 4)
    assert_allclose(centres, expected_centres, atol=1e-9)
    # vmdpy copies its last bin to the Nyquist frequency, which a mirrored signal lacks.
    assert_allclose(modes, expected_modes, atol=1e-3)


def test_dual_ascent_follows_vmdpy_round_for_round(windows):
    with pytest.warns(ConvergenceWarning):
        _, centres = vmd(windows[0], tau=0.1, tol=0, max_iter=498)
    assert_allclose(centres, run_vmdpy(windows[0], 4, tau=0.1)[1], atol=1e-9)


@pytest.mark.parametrize("tau", [0.5, 2])
def test_dual_ascent_leaves_almost_no_residual(windows, tau):
    modes, _ = vmd(windows[0], tau=tau, include_residual=True)
    assert modes[-1].std() < 0.01 * windows[0].std()


def test_real_windows_agree_with_converged_vmdpy(real_windows, relative_errors):
    X = real_windows[1::2]
    expected = np.array([run_vmdpy(window, 4)[0] for window in X])
    assert np.median(relative_errors(VMDTransformer().fit_transform(X), expected)) < 1e-3
    assert relative_errors(VMDTransformer(tol=1e-15).fit_transform(X), expected).max() < 2e-4


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("n_modes", [4, 9])
def test_quadrature_leads_where_the_plain_iteration_does(
    real_windows, relative_errors, monkeypatch, n_modes
):
    transformer = VMDTransformer(n_modes, tol=1e-15)
    quick = transformer.fit_transform(real_windows)
    monkeypatch.setattr(_vmd_kernel, "CELLS_PER_WIDTH", 1000)
    assert relative_errors(quick, transformer.fit_transform(real_windows)).max() < 1e-4


def test_the_vmdpy_solver_gives_our_modes(windows, relative_errors):
    ours, theirs = (VMDTransformer(solver=s).fit_transform(windows) for s in ("native", "vmdpy"))
    assert relative_errors(ours, theirs).max() < 1e-3


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("solver", ["native", "vmdpy"])
def test_modes_are_sorted_with_their_centres(solver):
    modes, centres = vmd(np.sin(np.arange(1000) / 8), 4, solver=solver)
    power = np.abs(np.fft.rfft(np.hstack([modes, modes[:, ::-1]]))) ** 2
    assert (np.diff(centres) >= 0).all()
    assert_allclose(power @ np.fft.rfftfreq(2000) / power.sum(axis=1), centres, rtol=1e-3)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_the_cap_gives_one_warning_with_the_count(n_jobs):
    X = np.random.default_rng(0).normal(size=(70, 2048))
    X[:5] = 0
    with pytest.warns(ConvergenceWarning, match="65 of 70 signals") as caught:
        VMDTransformer(max_iter=5, n_jobs=n_jobs).fit_transform(X)
    assert len(caught) == 1


@pytest.mark.filterwarnings("error")
def test_n_iter_is_the_least_cap_that_suffices(windows):
    n_iter = VMDTransformer().fit(windows).n_iter_
    vmd(windows[0], max_iter=n_iter)
    with pytest.warns(ConvergenceWarning):
        vmd(windows[0], max_iter=n_iter - 1)


def test_n_iter_follows_the_last_fit(windows):
    transformer = VMDTransformer()
    assert transformer.fit(windows).n_iter_ > 5
    assert transformer.fit(np.zeros((1, 600))).n_iter_ <= 2


def test_float32_stops_where_float64_does(real_windows, relative_errors):
    X = real_windows.astype(np.float32)
    single, double = (VMDTransformer().fit_transform(each) for each in (X, X.astype(np.float64)))
    assert np.median(relative_errors(single, double)) < 1e-6


def test_decompose_gives_each_channel_its_centres_and_fits_nothing(windows):
    transformer = VMDTransformer(3)
    modes, centres = transformer.decompose(windows.reshape(2, 2, -1))
    assert vars(transformer).keys() == transformer.get_params().keys()
    assert_array_equal(modes[1, 3:], vmd(windows[3], 3)[0])
    assert_array_equal(centres[1, 3:], vmd(windows[3], 3)[1])


def test_very_long_signals_are_inverted_mode_by_mode_to_the_same_result(windows, monkeypatch):
    expected = VMDTransformer().fit_transform(windows)
    monkeypatch.setattr(_vmd, "LONG_SIGNAL", 100)
    assert_allclose(VMDTransformer().fit_transform(windows), expected, atol=1e-12)


def test_recombine_restores_mean_and_units(windows):
    X = 50 * windows.reshape(2, 2, -1) + 7
    transformer = VMDTransformer(include_residual=True)
    assert_allclose(transformer.recombine(X, lambda _, modes, __: modes.sum(axis=1)), X)
