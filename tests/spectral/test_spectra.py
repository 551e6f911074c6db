import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import hilbert, welch

from sklearn_bearing.spectral import (
    band_power,
    envelope_spectrum,
    noise_floor,
    power_spectrum,
    velocity_rms,
)

FS = 10_000
TIME = np.arange(2 * FS) / FS
NOISE = np.random.default_rng(0).normal(size=(2, 3, 4096))


def tone(hz):
    return np.sin(2 * np.pi * hz * TIME)


def test_power_spectrum_is_welchs():
    frequencies, power = power_spectrum(NOISE, FS, segment=512)
    expected_frequencies, density = welch(NOISE, FS, nperseg=512)
    np.testing.assert_allclose(frequencies, expected_frequencies)
    np.testing.assert_allclose(power, density * FS / 512)


def test_band_power_of_white_noise():
    assert band_power(3 * NOISE, 4, segment=256).mean() == pytest.approx(0.375 * 9 / 256, rel=0.05)


def test_bands_can_cover_part_of_the_spectrum():
    assert band_power(tone(1600), 4, between=(0.2, 0.4)).argmax() == 2


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(2, 4096), st.sampled_from([None, 2, 33, 512]), st.sampled_from([1e-9, 1, 1e9]))
def test_a_row_is_measured_alone_and_in_its_own_type(n_times, segment, gain):
    batch = NOISE[..., :n_times]
    for measure, exponent in ((power_spectrum, 2), (envelope_spectrum, 0)):
        _, together = measure((gain * batch).astype(np.float32), FS, segment=segment)
        _, alone = measure(batch[1, 2], FS, segment=segment)
        assert (together.dtype, alone.dtype) == (np.float32, np.float64)
        np.testing.assert_allclose(together[1, 2] / gain**exponent, alone, rtol=1e-3, atol=1e-4)


def test_memory_does_not_grow_with_the_record():
    record = np.zeros(1 << 23, np.int16)
    tracemalloc.start()
    power_spectrum(record, FS, segment=4096)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * record.size


def test_envelope_spectrum_is_that_of_the_analytic_signal():
    modulated = (1 + 0.5 * tone(40)) * tone(3000)
    frequencies, depth = envelope_spectrum(modulated + 5 * tone(100), FS, band=(2000, 4000))
    envelope = np.abs(hilbert(modulated)) ** 2
    expected = np.abs(np.fft.rfft(envelope)) / envelope.sum()
    assert frequencies[depth.argmax()] == 40
    np.testing.assert_allclose(depth[[80, 160]], expected[[80, 160]], rtol=1e-6)


@pytest.mark.parametrize("quantile", [0.2, 0.5])
def test_noise_floor_follows_the_colour_and_not_the_lines(quantile):
    colour = np.linspace(1, 10, 8192)
    power = colour * np.random.default_rng(0).gamma(4, 1 / 4, 8192)
    power[::100] = 1e6
    floor = noise_floor(power, 512, quantile=quantile, n_averages=4)
    np.testing.assert_allclose(floor[256:-256], colour[256:-256], rtol=0.15)


@pytest.mark.parametrize(
    ("units", "expected"),
    [("m/s2", 1000 / (100 * np.pi)), ("g", 9806.65 / (100 * np.pi)), ("mm/s", 1), ("in/s", 25.4)],
)
def test_velocity_counts_only_the_standards_band(units, expected):
    signal = np.sqrt(2) * tone(50) + tone(5) + tone(2000) + 10 + TIME
    assert velocity_rms(signal, FS, units=units) == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("rpm", [300, 600, 615])
def test_velocity_holds_a_slow_shafts_line(rpm):
    signal = np.sqrt(2) * tone(rpm / 60)
    assert velocity_rms(signal, FS, units="mm/s", rpm=rpm) == pytest.approx(1, rel=0.01)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: power_spectrum([], FS), "last axis"),
        (lambda: power_spectrum(TIME, 0), "fs"),
        (lambda: power_spectrum(TIME, FS, segment=0), "segment"),
        (lambda: band_power(TIME, 0), "n_bands"),
        (lambda: envelope_spectrum(TIME, FS, band=(6000, 7000)), "holds no bin"),
        (lambda: noise_floor(TIME, quantile=1), "quantile"),
        (lambda: velocity_rms(TIME, FS, units="V"), "not 'V'"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
