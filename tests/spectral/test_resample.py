import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import resample_poly

from sklearn_bearing.spectral import resample, resampled_length


def tone(hz, fs, n):
    return np.sin(2 * np.pi * hz * np.arange(n) / fs)


@pytest.mark.parametrize("rates", [(48_000, 12_000), (48_828, 12_000), (12_000, 25_600.5)])
def test_a_tone_keeps_its_frequency_phase_and_offset(rates):
    out = resample(1000 + tone(1000, rates[0], 20_000), *rates)
    np.testing.assert_allclose(
        out[200:-200] - 1000, tone(1000, rates[1], len(out))[200:-200], atol=2e-3
    )


def test_a_tone_above_the_new_nyquist_frequency_does_not_alias():
    assert np.abs(resample(tone(6700, 48_000, 20_000), 48_000, 12_000)[100:-100]).max() < 1e-3


def test_blocks_join_without_a_seam():
    signal = tone(700, 20_000, 2_200_000)
    difference = resample(signal, 20_000, 12_000) - resample_poly(signal, 3, 5)
    assert np.abs(difference[100:-100]).max() < 3e-3


def test_memory_stays_under_the_size_of_a_long_input():
    signal = np.ones(1 << 23, dtype=np.float32)
    tracemalloc.start()
    resample(signal, 48_000, 12_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < signal.nbytes


@given(st.integers(1, 300), st.integers(20, 90), st.integers(20, 90), st.sampled_from("fdh"))
def test_shape_and_type(n, fs, new_fs, dtype):
    out = resample(np.ones((2, n), dtype=dtype), fs, new_fs)
    assert out.shape == (2, resampled_length(n, fs, new_fs)) == (2, -(-n * new_fs // fs))
    assert out.dtype == (np.float32 if dtype == "f" else np.float64)
    np.testing.assert_allclose(out, 1)


@pytest.mark.parametrize(
    ("rates", "cause"),
    [((0, 1), "positive"), ((1, np.nan), "positive"), ((1, 1e6), "fold"), ((1, 1e4), "over")],
)
def test_impossible_rates_are_refused(rates, cause):
    with pytest.raises(ValueError, match=cause):
        resample(np.ones(1_000_000), *rates)
