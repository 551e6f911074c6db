import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sklearn_bearing.datasets import cut_windows, load_cwru
from sklearn_bearing.decomposition import vmd
from sklearn_bearing.denoising import ADDenoiser, ad_curve, split_modes

T = np.arange(2048)


def noise(n_windows, n_times=2048):
    return np.random.default_rng(1).normal(size=(n_windows, n_times))


def gains(denoiser, clean, snr_db):
    added = noise(*clean.shape) * clean.std(axis=1, keepdims=True) * 10 ** (-snr_db / 20)
    left = denoiser.fit_transform(clean + added) - clean
    return 10 * np.log10((added**2).sum(axis=1) / (left**2).sum(axis=1))


@pytest.fixture(scope="module")
def faults(data_folder):
    recordings = load_cwru(data_folder / "cwru", loads=[1, 2, 3])
    return cut_windows([r for r in recordings if r.meta["fault"] != "normal"], n_per_recording=3)


@pytest.mark.parametrize(("snr_db", "least"), [(-4, 7.3), (0, 5.6), (6, 3.6), (20, 0)])
def test_gain_on_real_faults(faults, snr_db, least):
    assert gains(ADDenoiser(), faults.X, snr_db).mean() > least


def test_keep_or_zero_reaches_the_published_gain(faults):
    assert gains(ADDenoiser(shrink=False), faults.X[faults.y == "ball-014"], -4).mean() > 5.147


@pytest.mark.parametrize(
    ("false_alarm", "n_times"), [(0.1, 2048), (0.01, 2048), (0.001, 2048), (0.01, 256)]
)
def test_false_alarms_come_at_the_rate_asked(false_alarm, n_times):
    X = noise(300_000 // n_times, n_times)
    out = ADDenoiser(false_alarm=false_alarm, shrink=False).fit_transform(X)
    silent = np.mean(np.ptp(out.reshape(-1, 32), axis=1) == 0)
    assert 1 - silent ** (1 / 9) == pytest.approx(false_alarm, rel=0.35)


def test_a_resonance_in_the_highest_band_survives():
    impacts = np.exp(-(T % 150) / 20) * np.cos(2 * np.pi * 0.46 * T)
    clean = np.tile(impacts, (4, 1))
    assert gains(ADDenoiser(), clean, 0).mean() > 6
    assert gains(ADDenoiser(noise="last_modes", shrink=False), clean, 0).mean() < 3


def test_a_lone_impact_in_a_long_window_survives():
    X = noise(1, 1 << 17)
    impact = 8 * np.exp(-T[:100] / 30) * np.cos(T[:100])
    X[0, 5000:5100] += impact
    kept = [
        ADDenoiser(false_alarm=rate).fit_transform(X)[0, 5000:5100] @ impact / (impact @ impact)
        for rate in (0.01, 1e-300)
    ]
    assert kept[0] > 0.4 > kept[1]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("n_times", [100, 1000, 2053])
def test_a_clean_signal_passes_with_its_offset(n_times):
    X = 10 + np.cos(2 * np.pi * 0.1 * (np.arange(n_times)[np.newaxis] + 0.5))
    assert_allclose(ADDenoiser().fit_transform(X), X, atol=0.02)


def test_the_published_reading_keeps_signal_modes_and_drops_noise_modes():
    signal = 5 * np.sin(0.1 * T) + noise(1)[0]
    modes, _ = vmd(signal, 9)
    first_mixed, _ = split_modes(ad_curve(modes))
    denoiser = ADDenoiser(noise="last_modes", shrink=False, false_alarm=1e-300)
    expected = modes[:first_mixed].sum(axis=0) + signal.mean()
    assert_allclose(denoiser.fit_transform([signal])[0], expected, atol=1e-9)


def test_thresholds_owe_nothing_to_the_data():
    one, other = ADDenoiser().fit(noise(2)), ADDenoiser().fit([np.sin(T)])
    assert_array_equal(one.thresholds_, other.thresholds_)


@pytest.mark.parametrize(
    ("params", "name"),
    [
        ({"false_alarm": 0}, "false_alarm"),
        ({"false_alarm": 1}, "false_alarm"),
        ({"n_modes": 0}, "n_modes"),
        ({"n_modes": 1, "noise": "last_modes"}, "n_modes"),
        ({"slice_length": 1}, "slice_length"),
    ],
)
def test_a_bad_parameter_is_named(params, name):
    with pytest.raises(ValueError, match=name):
        ADDenoiser(**params).fit(noise(1))
