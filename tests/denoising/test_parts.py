import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from sklearn_bearing.decomposition import VMDTransformer
from sklearn_bearing.denoising import ad_curve, split_modes
from sklearn_bearing.denoising._noise import noise_shares, to_spectra, white_level
from sklearn_bearing.denoising._slice_kernel import measure_slices, mix_bands


def textbook_statistic(cdf):
    cdf, n = np.sort(cdf), len(cdf)
    return -n - np.mean((2 * np.arange(1, n + 1) - 1) * (np.log(cdf) + np.log(1 - cdf[::-1])))


@pytest.mark.parametrize(("n_times", "length"), [(2100, 32), (50, 7), (5, 5)])
def test_slices_get_the_textbook_statistic(n_times, length):
    band = np.random.default_rng(0).normal(scale=3, size=n_times).round(1)
    statistics, powers = measure_slices(band[None, None], np.array([[4.0]]), length)
    starts = np.minimum(np.arange(0, n_times, length), n_times - length)
    slices = [band[start : start + length] / 2 for start in starts]
    expected = [textbook_statistic(stats.norm.cdf(z)) for z in slices]
    assert_allclose(statistics[0, 0], expected, rtol=0.01, atol=0.01)
    assert_allclose(powers[0, 0], np.mean(np.square(slices), axis=1))


def test_gains_are_held_or_interpolated_between_the_middles_of_slices():
    bands, gains = np.ones((1, 2, 22)), np.array([[[0, 1, 0.5], [2, 0, 0]]])
    total = gains[0].sum(axis=0)
    assert_allclose(mix_bands(bands, gains, 8, smooth=False)[0], total.repeat(8)[:22])
    smooth = np.interp(np.arange(22), [3.5, 11.5, 19.5], total)
    assert_allclose(mix_bands(bands, gains, 8, smooth=True)[0], smooth)


@pytest.mark.parametrize("n_times", [200, 2048])
def test_the_noise_floor_is_unbiased_and_ignores_tones(n_times):
    X = np.random.default_rng(0).normal(scale=2, size=(200, n_times))
    tone = 20 * np.cos(0.2 * np.pi * (np.arange(n_times) + 0.5))
    assert white_level(to_spectra(X + tone)).mean() == pytest.approx(4, rel=0.06)


def test_noise_shares_match_the_variances_of_noise_modes():
    X = np.random.default_rng(0).normal(size=(4, 30_000))
    bands, centres = VMDTransformer(include_residual=True).decompose(X)
    assert_allclose(noise_shares(centres, alpha=2000, n_times=30_000), bands.var(axis=2), rtol=0.08)


def test_the_curve_is_the_distance_to_the_last_modes_distribution():
    modes = np.random.default_rng(0).normal(size=(3, 20_000)) * [[0.5], [1.3], [1]]
    expected = [textbook_statistic(stats.norm.cdf(mode)) for mode in modes[:2]]
    curve = ad_curve(modes)
    assert_allclose(curve[:2], expected, rtol=0.15)
    assert abs(curve[2]) < 0.01
    assert_allclose(ad_curve(1e-6 * modes), curve)


@pytest.mark.parametrize(
    ("curve", "expected"), [([9, 2, 1.9, 0.2, 0], (1, 3)), ([9, 8, 0], (2, 2)), ([1, 0], (1, 1))]
)
def test_modes_are_parted_at_the_steepest_steps(curve, expected):
    assert split_modes(curve) == expected


def test_one_mode_cannot_be_parted():
    with pytest.raises(ValueError, match="n_modes >= 2"):
        split_modes([0.0])
