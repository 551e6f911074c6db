import numpy as np
import pytest

from sklearn_bearing.datasets import load_sq
from sklearn_bearing.spectral import resample_to_angle, track_shaft, track_speed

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


def wheel(angles):
    """Give a short pulse at each of these shares of a turn."""
    return ((TURNS[:, None] - angles) % 1 < 0.015).any(axis=1)


@pytest.mark.parametrize(
    ("tachometer", "per_turn"),
    [
        (np.where(TURNS // 1 % 7 == 3, 0, PULSES), 1),
        (np.where(np.abs(TURNS - 50.4) < 0.03, 5, PULSES), 1),
        (wheel(np.arange(17) / 18), 18),
        (wheel(np.arange(17) / 18), 17),
        (wheel(np.arange(12) / 12.8), 12),
        (wheel(np.arange(12) / 11.4), 12),
    ],
    ids=["lost", "spurious", "missing tooth", "teeth as counted", "wide joint", "narrow joint"],
)
def test_flawed_pulses_give_the_true_angle(tachometer, per_turn):
    [rotation] = track_shaft(tachometer, FS, pulses_per_turn=per_turn)
    assert np.ptp(np.interp(rotation.times, TIME, TURNS) - rotation.turns) < 0.04


def test_a_long_loss_of_pulses_ends_a_stretch():
    before, after = track_shaft(np.where(TURNS // 10 == 5, 0, PULSES), FS)
    assert np.interp([before.times[-1], after.times[0]], TIME, TURNS).round().tolist() == [49, 60]


def test_a_speed_channel_gives_the_angle_and_leaves_out_standstill():
    rpm = np.where(TIME < 3, 600 + 600 * TIME, 0)
    [rotation] = track_speed(-rpm, FS)
    np.testing.assert_allclose(np.interp(rotation.times, TIME, TURNS), rotation.turns, atol=0.01)
    assert 2.9 < rotation.times[-1] <= 3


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
