import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import ConvergenceWarning

from sklearn_bearing.decomposition import EMDTransformer, _emd_kernel, emd


def count_sign_changes(x):
    return np.count_nonzero(np.diff(np.sign(x)))


def both_solvers(X, **params):
    return [EMDTransformer(solver=s, **params).fit_transform(X) for s in ("native", "pyemd")]


def test_fixed_sifts_give_the_imfs_of_pyemd(windows):
    assert_allclose(*both_solvers(windows, n_sifts=10), atol=1e-9)


@settings(max_examples=200)
@given(seed=st.integers(0, 10_000), n_times=st.integers(10, 60))
def test_one_sift_mirrors_the_ends_as_pyemd_does(seed, n_times):
    X = np.random.default_rng(seed).normal(size=(1, n_times)).cumsum(axis=1)
    # Three extrema far from an end get one mirror image fewer than in PyEMD.
    assume(count_sign_changes(np.diff(X[0])) != 3)
    assert_allclose(*both_solvers(X, n_modes=1, n_sifts=1), atol=1e-9)


def test_an_envelope_of_three_knots_is_a_natural_spline():
    X = [[0, 3, 2, 1, -1, -2, 0, 1, 2, 4, 1]]
    assert_allclose(*both_solvers(X, n_modes=1, n_sifts=1), atol=1e-9)


def test_a_flat_run_is_one_extremum_at_its_middle():
    t = np.arange(400)
    staircase = np.round(6 * np.sin(t / 7) + 3 * np.sin(t / 23))
    assert_allclose(*both_solvers([staircase], n_modes=1, n_sifts=1), atol=1e-9)


@pytest.mark.parametrize("n_sifts", [10, None])
def test_real_windows_agree_with_pyemd(real_windows, relative_errors, n_sifts):
    assert np.median(relative_errors(*both_solvers(real_windows, n_sifts=n_sifts))) < 1e-9


def test_the_default_rule_gives_imfs(windows):
    for imf in emd(windows[0]):
        n_extrema = count_sign_changes(np.diff(imf))
        assert n_extrema > 2
        assert abs(n_extrema - count_sign_changes(imf)) <= 1


@pytest.mark.parametrize("solver", ["native", "pyemd"])
@pytest.mark.parametrize("n_modes", [1, 2, 3])
def test_a_limit_gives_exactly_the_first_imfs(windows, solver, n_modes):
    expected = emd(windows[0], 5, solver=solver)[:n_modes]
    assert_array_equal(emd(windows[0], n_modes, solver=solver), expected, strict=True)


def test_missing_imfs_are_zero_rows():
    square = np.where(np.arange(500) % 50 < 25, 1.0, -1.0)
    imfs = emd(square, 4)
    assert_allclose(imfs[0], square)
    assert not imfs[1:].any()
    assert not emd(np.arange(500.0), 4).any()


def test_the_cap_gives_one_warning_with_the_count(windows, monkeypatch):
    monkeypatch.setattr(_emd_kernel, "MAX_SIFTS", 1)
    windows[0] = 0
    with pytest.warns(ConvergenceWarning, match="3 of 4 signals") as caught:
        EMDTransformer().fit_transform(windows)
    assert len(caught) == 1
