from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy.io import savemat

from sklearn_bearing.io import read_recording

N = 3000
SIGNAL = np.random.default_rng(0).normal(size=N)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("clocks") / "logger.npz"

    def read(clocks, kept=slice(None), **options):
        np.savez(path, **{name: times[kept] for name, times in clocks.items()}, x=SIGNAL[kept])
        return read_recording(path, **options)

    return read


def late_stamps(fs, seed=0):
    lateness = np.random.default_rng(seed).uniform(0, 3, N)
    return np.floor(np.maximum.accumulate(np.arange(N) * 1e3 / fs + lateness))


@given(st.sampled_from([400, 833, 900, 1000, 1600]), st.integers(0, 99))
def test_late_stamps_are_not_lost_samples(read, fs, seed):
    recording = read({"t_ms": late_stamps(fs, seed)})
    assert recording.fs == pytest.approx(fs, rel=1e-3)
    assert_array_equal(recording.signal[0], SIGNAL)


@given(st.integers(100, 1400), st.integers(10, 200))
def test_lost_samples_show_through_late_stamps(read, at, lost):
    with pytest.raises(ValueError, match=r"has a gap.*--stretch.*--clock ignore"):
        read({"t_ms": late_stamps(900)}, np.r_[:at, at + lost : N])


@pytest.mark.parametrize("share", [0.02, 0.1, 0.3])
def test_frequent_losses_are_not_jitter(read, share):
    kept = np.random.default_rng(0).random(N) > share
    with pytest.raises(ValueError, match="has a gap"):
        read({"t_ms": np.arange(N)}, kept)


def test_pauses_between_blocks_are_not_jitter(read):
    with pytest.raises(ValueError, match="gap before sample 33"):
        read({"t_ms": np.arange(N) + np.arange(N) // 32 * 20})


def test_a_stretch_on_request(read):
    clocks = {"time": np.arange(N) + 900 * (np.arange(N) >= 9) + (np.arange(N) >= 2000)}
    with pytest.warns(UserWarning, match="samples 10 to 2000 .* other 1009 were left out"):
        assert_array_equal(read(clocks, fs=1000, stretch="longest").signal[0], SIGNAL[9:2000])
    assert_array_equal(read(clocks, fs=1000, stretch="2").signal[0], SIGNAL[2000:])
    with pytest.raises(ValueError, match="no stretch 3"):
        read(clocks, fs=1000, stretch=3)


def test_an_ignored_clock_is_no_channel_and_no_objection(read):
    clocks = {"datetime": late_stamps(900) + 40_000 * (np.arange(N) >= 1800)}
    recording = read(clocks, fs=900, clock="ignore")
    assert (recording.fs, recording.signal.shape) == (900, (1, N))


def test_two_clocks_of_a_phone(read):
    elapsed = np.arange(N) / 401.3
    clocks = {"time": 1.7e18 + elapsed * 1e9, "seconds_elapsed": elapsed}
    recording = read(clocks)
    assert (recording.fs, recording.channels) == (pytest.approx(401.3), ("x",))
    assert recording.time == datetime(2023, 11, 14, 22, 13, 20)
    with pytest.raises(ValueError, match=r"401\.3 Hz .* 400 Hz .*--clock ignore"):
        read(clocks, fs=400)


def test_a_unix_time_shows_its_unit_but_a_time_since_start_does_not(read):
    assert read({"timestamp": 1.7e12 + 2 * np.arange(N)}).fs == 500
    since_start = {"timestamp": 1.7e12 + 2e6 * np.arange(N)}
    assert read(since_start, fs=500).time is None
    with pytest.raises(ValueError, match="no stated unit"):
        read(since_start)


def test_a_rising_speed_is_no_clock(read):
    assert read({"n (rpm)": np.linspace(900, 1500, N)}, fs=1000).channels == ("n (rpm)", "x")


def test_a_rate_too_low_for_vibration_needs_the_users_word(tmp_path):
    savemat(path := tmp_path / "x.mat", {"data": SIGNAL, "fs": 24.93})
    with pytest.raises(ValueError, match=r"24\.93 Hz, too low.*--fs"):
        read_recording(path)
    assert [read_recording(path, fs).fs for fs in (51_200, 24.93)] == [51_200, 24.93]


@pytest.mark.parametrize(
    "index", [np.r_[:900, 1000 : N + 100], np.r_[:900, : N - 900], np.arange(N)[::-1].copy()]
)
def test_a_broken_parquet_index_is_refused(tmp_path, index):
    pytest.importorskip("pyarrow")
    pd.DataFrame({"x": SIGNAL}, index=index).to_parquet(path := tmp_path / "x.parquet")
    with pytest.raises(ValueError, match=r"'index' (has a gap|repeats or runs backwards)"):
        read_recording(path, 1000)
    assert read_recording(path, 1000, clock="ignore").signal.shape == (1, N)


@pytest.mark.parametrize(
    "options",
    [
        {"clock": "ignore"},
        {"clock": "trust"},
        {"scale": 0},
        {"stretch": -1},
        {"sep": "semicolon"},
        {"decimal": ";"},
        {"skip_rows": -1},
    ],
    ids=str,
)
def test_a_wrong_option_is_named(read, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        read({"t": np.arange(N) / 1000}, **options)
