from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from sklearn_bearing import (
    GADF,
    BandPower,
    PermutationEntropy,
    SingularValues,
    SpectrumStatistics,
    TimeStatistics,
)

ROWS = [BandPower, PermutationEntropy, SpectrumStatistics, TimeStatistics]
X = np.random.default_rng(0).gamma(2, size=(3, 2, 240))


@pytest.mark.parametrize("transformer", [*ROWS, GADF, SingularValues])
@given(length=st.integers(1, 300), dtype=st.sampled_from([np.float32, np.float64]))
def test_output_is_finite_typed_and_of_each_window_alone(transformer, length, dtype):
    windows = np.random.default_rng(length).normal(size=(4, 2, length)).astype(dtype)
    windows[0], windows[1, 0] = 0, 7
    fitted = transformer().fit(windows)
    together = fitted.transform(windows)
    assert np.isfinite(together).all()
    assert together.dtype == dtype
    np.testing.assert_allclose(fitted.transform(windows[2:3]), together[2:3], rtol=1e-5)


@pytest.mark.parametrize("transformer", ROWS)
def test_names_follow_the_columns_channel_by_channel(transformer):
    table = transformer().set_output(transform="pandas").fit_transform(X)
    assert table.columns.is_unique
    np.testing.assert_allclose(table.filter(like="ch1_"), transformer().fit_transform(X[:, 1]))


@pytest.mark.parametrize(
    "transformer", [BandPower(relative=True), PermutationEntropy(), SpectrumStatistics(), GADF()]
)
@pytest.mark.parametrize("gain", [1e-6, 1e6])
def test_shape_features_ignore_the_units(transformer, gain):
    expected = transformer.fit_transform(X)
    np.testing.assert_allclose(transformer.transform(gain * X), expected, atol=1e-6)


def test_ten_times_the_amplitude_is_twenty_decibels():
    bands = BandPower(16).fit(X)
    np.testing.assert_allclose(bands.transform(10 * X) - bands.transform(X), 20)


def test_time_statistics_agree_with_scipy():
    row = TimeStatistics().set_output(transform="pandas").fit_transform(X[:, 0])
    size = np.abs(X[:, 0] - X[:, 0].mean(axis=1, keepdims=True))
    np.testing.assert_allclose(row["ch0_skewness"], stats.skew(X[:, 0], axis=1))
    np.testing.assert_allclose(row["ch0_kurtosis"], stats.kurtosis(X[:, 0], axis=1, fisher=False))
    np.testing.assert_allclose(row["ch0_impulse"], size.max(axis=1) / size.mean(axis=1))


@pytest.mark.parametrize(("order", "delay"), [(2, 1), (4, 1), (3, 5), (7, 2)])
def test_permutation_entropy_counts_orderings(order, delay):
    runs = np.lib.stride_tricks.sliding_window_view(X[0, 0], (order - 1) * delay + 1)[:, ::delay]
    counts = list(Counter(map(tuple, runs.argsort())).values())
    expected = stats.entropy(counts) / np.log(np.arange(1, order + 1)).sum()
    assert PermutationEntropy(order, delay=delay).fit_transform(X[0])[0, 0] == pytest.approx(
        expected
    )


def test_gadf_is_the_sine_of_angle_differences():
    x = X[0, 0]
    angle = np.arccos((2 * (x - x.min()) / np.ptp(x) - 1).reshape(24, 10).mean(axis=1))
    expected = np.sin(angle[:, np.newaxis] - angle)
    np.testing.assert_allclose(GADF(24).fit_transform(X)[0, :24], expected, atol=1e-12)


def test_singular_values_are_those_of_each_block():
    expected = np.linalg.svd(X[2, :, 60:120], compute_uv=False)
    np.testing.assert_allclose(SingularValues(4).fit_transform(X)[2, :, 1], expected)
