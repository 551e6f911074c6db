import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import kurtosis

from sklearn_bearing.augmentation import NOISE_KINDS, NoiseAugmenter, add_noise

X = np.sin(0.3 * np.arange(4096)) * np.geomspace(0.1, 10, 60)[:, np.newaxis]
RAMP = np.arange(10_000.0) ** 2


def noise_of(kind):
    return (add_noise(X, 0, 0, kind=kind) - X) / X.std(axis=1, keepdims=True)


def power_of(kind):
    return np.abs(np.fft.rfft(noise_of(kind) * np.hanning(4096))[:, 1:]) ** 2


@given(
    st.sampled_from([*NOISE_KINDS[1:], NOISE_KINDS, RAMP]),
    st.integers(-20, 30),
    st.sampled_from([(4, 4096), (2, 2, 301), (4, 9)]),
)
def test_every_kind_comes_at_the_level_asked_for(kind, level, shape):
    clean = 5 + X.ravel()[: np.prod(shape)].reshape(shape)
    augmenter = NoiseAugmenter(kind, level, probability=1, random_state=0)
    for noisy in [add_noise(clean, level, 0, kind=kind), augmenter.fit_transform(clean)]:
        given_db = 10 * np.log10(clean.var(axis=-1) / (noisy - clean).var(axis=-1))
        np.testing.assert_allclose(given_db, level, atol=0.01)


@pytest.mark.parametrize("kind", NOISE_KINDS)
def test_noise_is_seeded_finite_and_of_the_windows_type(kind):
    for n_times in [1, 2, 100]:
        windows = X[:5, 1 : 1 + n_times].astype(np.float32)
        first, again, other = (add_noise(windows, 0, seed, kind=kind) for seed in (0, 0, 1))
        assert first.dtype == np.float32
        assert np.isfinite(first).all()
        np.testing.assert_array_equal(first, again)
    assert not np.array_equal(first, other)


def test_pink_noise_has_the_same_power_in_each_octave():
    octaves = np.add.reduceat(power_of("pink").mean(axis=0), 2 ** np.arange(5, 11))
    np.testing.assert_allclose(octaves, octaves.mean(), rtol=0.15)


def test_coloured_noise_peaks_elsewhere_in_each_window():
    bands = power_of("coloured").reshape(60, 16, -1).mean(axis=-1)
    assert np.median(bands.max(axis=1) / bands.min(axis=1)) > 20
    assert len(set(bands.argmax(axis=1))) > 10


def test_impulsive_noise_runs_from_one_spike_to_many():
    peakedness = kurtosis(noise_of("impulsive"), axis=1)
    assert 20 < peakedness.min() < 300
    assert peakedness.max() > 4000


def test_tones_hold_their_power_in_a_few_bins():
    power = np.sort(power_of("tones"))
    assert (power[:, -20:].sum(axis=1) > 0.99 * power.sum(axis=1)).all()


def test_a_neighbouring_machine_pulses_at_one_rate():
    def strongest_pulse(kind):
        pulses = np.abs(np.fft.rfft(noise_of(kind) ** 2))
        return np.median(pulses[:, 1:110].max(axis=1) / pulses[:, 0])

    assert strongest_pulse("machine") > 2 * strongest_pulse("coloured")


def test_each_window_gets_its_own_excerpt_of_recorded_noise():
    recorded = np.random.default_rng(0).normal(size=4200)
    starts = set()
    for row in noise_of(recorded):
        match = np.correlate(recorded, row) / 4096
        assert match.max() > 0.98
        starts.add(match.argmax())
    assert len(starts) > 30


@pytest.mark.parametrize(
    ("kind", "message"),
    [
        ("purple", "'purple'.*white, pink, coloured"),
        (["pink", "hum"], "'hum'"),
        (np.arange(100.0), "100 samples long, and a window is 4096"),
        (np.ones(5000), "constant"),
        (np.full(5000, np.nan), "recorded noise contains NaN"),
        (np.tile(RAMP, (1, 3, 1)), "1 channel"),
    ],
)
def test_noise_that_cannot_be_used_is_explained(kind, message):
    with pytest.raises(ValueError, match=message):
        add_noise(X, 0, kind=kind)
    with pytest.raises(ValueError, match=message):
        NoiseAugmenter(kind).fit(X)
