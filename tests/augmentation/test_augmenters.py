import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import kstest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sklearn_bearing import RandomApply, SpeedAugmenter, WhiteNoiseAugmenter
from sklearn_bearing.augmentation import Augmenter, RippleAugmenter, add_noise

X = np.sin(0.3 * np.arange(4096)) * np.geomspace(0.1, 10, 200)[:, np.newaxis]
AUGMENTERS = [
    WhiteNoiseAugmenter,
    SpeedAugmenter,
    RippleAugmenter,
    lambda **o: RandomApply(SpeedAugmenter(), **o),
]


def snr_db(clean, noisy):
    return 10 * np.log10(clean.var(axis=-1) / (noisy - clean).var(axis=-1))


@given(st.integers(-20, 30), st.sampled_from([0, 5, 1000]), st.sampled_from([1e-6, 1, 1e6]))
def test_the_level_asked_for_is_given_whatever_the_offset_and_units(level, offset, unit):
    clean = (X[::40] + offset) * unit
    augmenter = WhiteNoiseAugmenter(level, probability=1, random_state=0)
    for noisy in [add_noise(clean, level, 0), augmenter.fit_transform(clean)]:
        np.testing.assert_allclose(snr_db(clean, noisy), level, atol=0.4)


def test_each_channel_gets_its_own_level():
    clean = X.reshape(2, 100, -1).swapaxes(0, 1)
    np.testing.assert_allclose(snr_db(clean, add_noise(clean, 3, 0)), 3, atol=0.5)


def test_one_level_for_the_set_hides_each_windows_amplitude():
    augmenter = WhiteNoiseAugmenter(0, probability=1, reference="set", random_state=0)
    for noisy in [add_noise(X, 0, 0, reference="set"), augmenter.fit_transform(X)]:
        np.testing.assert_allclose((noisy - X).std(axis=1), X.std(), rtol=0.05)


def test_training_noise_is_white_gaussian_and_not_the_test_noise():
    training = WhiteNoiseAugmenter(0, 1, random_state=0).fit_transform(X[:1])[0] - X[0]
    test = add_noise(X[0], 0, random_state=0) - X[0]
    assert kstest(training / X[0].std(), "norm").pvalue > 0.01
    assert abs(np.corrcoef(training[1:], training[:-1])[0, 1]) < 0.05
    assert abs(np.corrcoef(training, test)[0, 1]) < 0.05


def test_the_default_is_a_range_with_some_rows_left_clean():
    noisy = WhiteNoiseAugmenter(random_state=0).fit_transform(X)
    clean = (noisy == X).all(axis=1)
    assert 0.1 < clean.mean() < 0.3
    assert np.ptp(snr_db(X[~clean], noisy[~clean])) > 18


@pytest.mark.parametrize("make", AUGMENTERS)
def test_probability_zero_and_transform_are_the_identity(make):
    np.testing.assert_array_equal(make(probability=0).fit_transform(X), X)
    np.testing.assert_array_equal(make().fit(X).transform(X), X)


@pytest.mark.parametrize("make", AUGMENTERS)
@pytest.mark.parametrize("shape", [(200, 4096), (100, 2, 4096), (-1, 5)])
def test_draws_are_seeded_and_leave_the_input_alone(make, shape):
    windows = X.astype(np.float32).reshape(shape)[:100]
    windows.flags.writeable = False
    first, again, other = (make(random_state=seed).fit_transform(windows) for seed in (0, 0, 1))
    assert (first.shape, first.dtype) == (windows.shape, np.float32)
    np.testing.assert_array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("level", [(5, -5), (1, 2, 3), np.nan])
def test_a_bad_level_is_named(level):
    with pytest.raises(ValueError, match="snr_db"):
        WhiteNoiseAugmenter(level).fit(X)


def test_a_speed_change_moves_a_high_tone_without_dulling_it():
    tone = np.tile(np.sin(2 * np.pi * 0.35 * np.arange(2000)), (100, 1))
    changed = SpeedAugmenter(0.03, probability=1, random_state=0).fit_transform(tone)
    factors = np.abs(np.fft.rfft(changed)).argmax(axis=1) / 700
    assert 0.969 < factors.min() < 0.98 < 1.02 < factors.max() < 1.031
    np.testing.assert_allclose(changed.std(axis=1), tone.std(), rtol=0.02)


def test_random_apply_takes_only_augmenters():
    with pytest.raises(ValueError, match="StandardScaler"):
        RandomApply(make_pipeline(SpeedAugmenter(), StandardScaler())).fit(X)


def test_a_ripple_has_its_stated_size_and_spares_high_frequencies_and_the_offset():
    clean = 3 + np.random.default_rng(0).normal(size=(400, 1024))
    changed = RippleAugmenter(6, corner=0.05, probability=1, random_state=0).fit_transform(clean)
    gain_db = 20 * np.log10(np.abs(np.fft.rfft(changed) / np.fft.rfft(clean)))
    np.testing.assert_allclose(gain_db.std(axis=0)[[0, 3, 51, 400]], [0, 6, 3, 0.1], atol=0.5)


def test_a_subclass_needs_only_its_hook():
    class Louder(Augmenter):
        def __init__(self, gain=2.0):
            self.gain = gain

        def _change(self, X, rng):
            return X * np.full((len(X), 1, 1), self.gain)

    windows = X[:4].astype(np.float32)
    np.testing.assert_array_equal(Louder().fit_transform(windows), 2 * windows)
    drawn = RandomApply(Louder(3), 1).fit(windows).draw(windows, np.random.default_rng(0))
    np.testing.assert_array_equal(drawn, 3 * windows, strict=True)
