import numpy as np
import pytest

from sklearn_bearing.datasets import load_sq
from sklearn_bearing.spectral import resample_to_angle, track_shaft

FS = 12_000
TIME = np.arange(4 * FS) / FS
TURNS = 10 * TIME + 5 * TIME**2
PULSES = (TURNS % 1 < 0.1) * 5.0
NOISE = np.random.default_rng(0).standard_normal(len(TIME))


@pytest.mark.parametrize(
    "tachometer",
    [
        PULSES,
        3 - PULSES,
        PULSES + 0.3 * NOISE,
        np.sin(2 * np.pi * TURNS),
        np.where(np.arange(len(TIME)) == 1200, 100, PULSES),
    ],
    ids=["clean", "inverted", "noisy", "sine", "spike"],
)
def test_speed_follows_a_run_up(tachometer):
    rotation = track_shaft(tachometer, FS)[-1]
    np.testing.assert_allclose(rotation.rpm([0.9, 2.9], [1.1, 3.1]), [1200, 2400], rtol=5e-3)


def test_several_pulses_per_turn():
    [rotation] = track_shaft(4 * TURNS % 1 < 0.5, FS, pulses_per_turn=4)
    assert rotation.rpm(0.9, 1.1) == pytest.approx(1200, rel=5e-3)


def test_a_slow_shaft_is_not_at_standstill():
    [rotation] = track_shaft(np.arange(60_000) % 4000 < 200, 1000)
    assert rotation.rpm(0, 60) == pytest.approx(15)


def test_a_lost_pulse_is_not_read_as_half_the_speed():
    before, after = track_shaft(np.where(TURNS // 1 == 50, 0, PULSES), FS)
    assert np.interp([before.times[-1], after.times[0]], TIME, TURNS).round().tolist() == [49, 51]


@pytest.mark.parametrize("idle", [0 * TIME, NOISE, np.sin(2000 * np.pi * TIME) + 0.4 * NOISE])
def test_an_idle_input_shows_no_rotation(idle):
    assert track_shaft(idle, FS) == []


def test_a_real_idle_tachometer_shows_no_rotation(data_folder):
    [recording] = load_sq(data_folder / "sq")
    assert track_shaft(recording.tachometer, recording.fs) == []


def test_an_order_becomes_a_tone_and_a_higher_one_does_not_alias():
    signal = np.sin(2 * np.pi * np.outer([5.5, 45], TURNS)).astype(np.float32)
    [rotation] = track_shaft(PULSES, FS)
    kept, dropped = resample_to_angle(signal, FS, rotation, samples_per_turn=64)
    expected = np.sin(2 * np.pi * 5.5 * (1 + np.arange(len(kept)) / 64))
    assert kept.dtype == np.float32
    assert np.std(kept - expected) < 0.05
    assert np.abs(dropped).max() < 0.01
