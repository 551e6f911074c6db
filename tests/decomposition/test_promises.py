"""What the decompositions, and the denoiser built on them, promise for any input."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

from sklearn_bearing.decomposition import (
    CEEMDANTransformer,
    ChannelUnion,
    EEMDTransformer,
    EMDTransformer,
    VMDTransformer,
    ceemdan,
    eemd,
    emd,
    vmd,
)
from sklearn_bearing.denoising import ADDenoiser

NATIVE = [
    VMDTransformer(include_residual=True),
    EMDTransformer(include_residual=True),
    EEMDTransformer(n_trials=3, include_residual=True, random_state=0),
    CEEMDANTransformer(n_trials=3, include_residual=True, random_state=0),
]
REFERENCES = [
    VMDTransformer(include_residual=True, solver="vmdpy"),
    EMDTransformer(include_residual=True, n_sifts=5, solver="pyemd"),
]
OURS = [*NATIVE, ADDenoiser(), ADDenoiser(shrink=False), ADDenoiser(noise="last_modes")]

T = np.arange(500)
AWKWARD = {
    "zeros": np.zeros(500),
    "constant": np.full(500, 0.1),
    "ramp": T / 7,
    "square": np.where(T % 50 < 25, 1.0, -1.0),
    "clipped": np.sin(T / 8).clip(-0.6, 0.6),
    "impulse": (T == 250) * 1.0,
    "nyquist": (-1.0) ** T,
}


def each(transformers):
    return pytest.mark.parametrize("transformer", transformers, ids=repr)


def run(transformer, X, **params):
    return clone(transformer).set_params(**params).fit_transform(X)


@each(OURS + REFERENCES)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.filterwarnings("ignore::RuntimeWarning:vmdpy")
@pytest.mark.parametrize("n_times", [1, 2, 5, 1023])
def test_length_is_kept(transformer, n_times):
    out = run(transformer, np.random.default_rng(0).normal(size=(1, n_times)))
    assert out.shape[-1] == n_times
    assert np.isfinite(out).all()


@each(OURS + REFERENCES)
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_one_bad_sample_is_refused(transformer, windows, bad):
    fitted = clone(transformer).fit(windows)
    windows[2, 17] = bad
    with pytest.raises(ValueError, match=r"NaN|infinity"):
        fitted.transform(windows)


@each(OURS + REFERENCES)
@pytest.mark.parametrize("factor", [1e-200, 1e-6, 1e-3, -1, 1e6, 1e200])
def test_units_do_not_matter(transformer, windows, factor):
    X = windows[:1]
    assert_allclose(run(transformer, factor * X) / factor, run(transformer, X), atol=1e-8)


@each(OURS)
@pytest.mark.parametrize("factor", [1e-30, 1, 1e30])
def test_float32_stays_float32_and_agrees_with_float64(transformer, windows, factor):
    out = run(transformer, (factor * windows).astype(np.float32))
    assert out.dtype == np.float32
    assert_allclose(out / factor, run(transformer, windows), atol=2e-4)


@each(NATIVE + REFERENCES)
def test_an_offset_goes_to_the_residual(transformer, windows):
    expected = run(transformer, windows[:1])
    expected[:, -1] += 10
    assert_allclose(run(transformer, windows[:1] + 10), expected, atol=1e-8)


@each(OURS)
def test_containers_and_integers_give_the_result_of_float64(transformer, windows):
    counts = (6000 * windows).astype(np.int16)
    frozen = counts.astype(np.float64)
    frozen.flags.writeable = False
    expected = run(transformer, frozen)
    for X in (counts, counts.tolist(), pd.DataFrame(counts), frozen.astype(">f8", order="F")):
        assert_array_equal(run(transformer, X), expected, strict=True)


@each(OURS + REFERENCES)
@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_awkward_signals_give_bounded_output(transformer, dtype):
    X = np.array(list(AWKWARD.values()), dtype)
    out = run(transformer, X)
    assert out.shape in {(len(X), 5, 500), X.shape}
    assert (np.abs(out).reshape(len(X), -1).max(axis=1) <= 3 * np.abs(X).max(axis=1)).all()


@each(NATIVE + REFERENCES)
def test_a_constant_has_no_modes(transformer):
    assert not run(transformer, [AWKWARD["constant"]])[0, :-1].any()


@each(OURS)
def test_a_window_depends_on_nothing_else(transformer):
    X = np.random.default_rng(0).normal(size=(20, 2, 2048)) * np.logspace(-3, 3, 20)[:, None, None]
    before = X.copy()
    out = run(transformer, X)
    assert_array_equal(X, before)
    assert_array_equal(run(transformer, X, n_jobs=2), out)
    second_channel = out[17].reshape(2, -1)[1]
    assert_allclose(run(transformer, X[17:18, 1]).ravel(), second_channel, atol=1e-9)


@each(NATIVE)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@given(signal=arrays(np.int8, st.integers(1, 80), fill=st.nothing()))
def test_modes_and_residual_add_up_to_the_input(transformer, signal):
    assert_allclose(run(transformer, [signal]).sum(axis=1)[0], signal, atol=1e-9)


def memory_beyond_output(transformer, X):
    run(transformer, X[:1, :4096])
    tracemalloc.start()
    out = run(transformer, X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.isfinite(out).all()
    return peak - out.nbytes


@each(
    [
        VMDTransformer(2),
        ADDenoiser(2),
        ChannelUnion([("vmd", VMDTransformer(1)), ("emd", EMDTransformer(1, n_sifts=1))]),
    ]
)
def test_a_memory_map_is_not_copied_whole(transformer, tmp_path):
    np.save(tmp_path / "X.npy", np.random.default_rng(0).integers(-99, 99, (600, 4096), np.int16))
    X = np.load(tmp_path / "X.npy", mmap_mode="r")
    as_float64 = 8 * X.size
    assert memory_beyond_output(transformer, X) < as_float64 / 3


@each([VMDTransformer(), EMDTransformer()])
@pytest.mark.filterwarnings("error")
def test_a_million_samples_need_little_memory(transformer):
    X = np.random.default_rng(0).normal(size=(1, 1_000_000))
    assert memory_beyond_output(transformer, X) < 150e6


@pytest.mark.parametrize(
    ("function", "name", "value"),
    [
        (vmd, "tau", 5),
        (vmd, "alpha", -1),
        (vmd, "n_modes", 0),
        (vmd, "max_iter", 0),
        (vmd, "solver", "pyemd"),
        (emd, "n_modes", 0),
        (emd, "n_sifts", 0),
        (eemd, "n_trials", 0),
        (ceemdan, "noise_level", -1),
        (vmd, "alpha", [2000]),
    ],
)
def test_a_bad_parameter_is_named(function, name, value):
    with pytest.raises(ValueError, match=f"'{name}' parameter"):
        function(np.sin(T), **{name: value})


@pytest.mark.parametrize("function", [vmd, emd, eemd, ceemdan])
@pytest.mark.parametrize("signal", [[], [[1.0, 2.0]], 3.0])
def test_functions_take_one_signal(function, signal):
    with pytest.raises(ValueError, match="signal must be 1-D"):
        function(signal)


def test_a_parameter_that_equals_a_good_one_is_checked_by_its_own_type():
    emd(np.sin(T), n_modes=2)
    with pytest.raises(ValueError, match="'n_modes' parameter"):
        emd(np.sin(T), n_modes=2.0)


@pytest.mark.parametrize("function", [vmd, emd, eemd, ceemdan])
def test_functions_refuse_a_bad_sample(function):
    with pytest.raises(ValueError, match="NaN"):
        function([0.0, np.nan, 1.0])
