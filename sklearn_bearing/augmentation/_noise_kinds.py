"""The kinds of noise. Each draws float32 rows, and every row has a character of its own."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.random import Generator
from scipy.fft import irfft, next_fast_len, rfftfreq
from scipy.special import ndtri

from sklearn_bearing._utils.arrays import Array


def white(n_rows: int, n_times: int, rng: Generator) -> Array:
    """Draw Gaussian noise of unit variance."""
    # Four times faster than standard_normal, which would take most of a training step.
    return _normal_quantiles().take(rng.integers(2**16, size=(n_rows, n_times), dtype=np.uint16))


def pink(n_rows: int, n_times: int, rng: Generator) -> Array:
    """Draw Gaussian noise with the same power in every octave."""
    return _filtered(lambda frequencies: 1 / frequencies, n_rows, n_times, rng)


def coloured(n_rows: int, n_times: int, rng: Generator) -> Array:
    """Draw Gaussian noise that has passed through three random resonances."""

    def power(frequencies: Array) -> Array:
        centres = _uniform(0, 0.5, (3, n_rows, 1), rng)
        widths = _log_uniform(0.003, 0.1, (3, n_rows, 1), rng)
        heights = _log_uniform(0.03, 1, (3, n_rows, 1), rng)
        return (heights / (1 + ((frequencies - centres) / widths) ** 2)).sum(axis=0)

    return _filtered(power, n_rows, n_times, rng)


def impulsive(n_rows: int, n_times: int, rng: Generator) -> Array:
    """Draw spikes with heavy-tailed heights: from a single one to one in every 16 samples."""
    counts = _log_uniform(1, max(2, n_times / 16), n_rows, rng).astype(int)
    rows = np.repeat(np.arange(n_rows), counts)
    noise = np.zeros((n_rows, n_times), np.float32)
    noise[rows, rng.integers(n_times, size=len(rows))] = rng.standard_t(3, size=len(rows))
    return noise


def tones(n_rows: int, n_times: int, rng: Generator) -> Array:
    """Draw four steady sinusoids of unequal strength, as from mains, gears or a drive."""
    frequencies = _uniform(0.002, 0.5, (4, n_rows, 1), rng)
    amplitudes = _log_uniform(0.1, 1, (4, n_rows, 1), rng)
    return (amplitudes * _sinusoids(frequencies, n_times, rng)).sum(axis=0)


def machine(n_rows: int, n_times: int, rng: Generator) -> Array:
    """Draw a simulated neighbour: resonances that ring in periodic bursts, and a shaft's hum."""
    rate = _log_uniform(1 / 1000, 1 / 40, (n_rows, 1), rng)
    cycles = rate * np.arange(n_times, dtype=np.float32) + _uniform(0, 1, (n_rows, 1), rng)
    decay = _log_uniform(2, 20, (n_rows, 1), rng)
    bursts = coloured(n_rows, n_times, rng) * (np.exp(decay * (np.floor(cycles) - cycles)) + 0.05)

    shaft = rate / _uniform(3, 8, (n_rows, 1), rng)
    harmonics = np.arange(1, 4, dtype=np.float32).reshape(3, 1, 1)
    amplitudes = _uniform(0, 0.7, (3, n_rows, 1), rng)
    hum = (amplitudes * _sinusoids(harmonics * shaft, n_times, rng)).sum(axis=0)
    return unit_power(bursts) + hum


KINDS = {draw.__name__: draw for draw in (white, pink, coloured, impulsive, tones, machine)}


def unit_power(noise: Array) -> Array:
    """Remove each row's mean and bring it to a variance of one, in place. Silence stays."""
    noise -= noise.mean(axis=-1, keepdims=True)
    rms = np.sqrt(np.vecdot(noise, noise)[..., np.newaxis] / noise.shape[-1])
    noise /= np.where(rms > 0, rms, 1)
    return noise


def _filtered(power: Callable[[Array], Array], n_rows: int, n_times: int, rng: Generator) -> Array:
    """Draw Gaussian noise whose power is a function of frequency, in cycles per sample."""
    n_fft = 2 * next_fast_len(-(-n_times // 2), real=True)
    frequencies = rfftfreq(n_fft)[1:].astype(np.float32)
    spectrum = white(n_rows, n_fft + 2, rng).view(np.complex64)
    spectrum[:, 0] = 0
    spectrum[:, 1:] *= np.sqrt(power(frequencies))
    return irfft(spectrum, n_fft)[:, :n_times]


def _sinusoids(frequencies: Array, n_times: int, rng: Generator) -> Array:
    phases = _uniform(0, 2 * np.pi, frequencies.shape, rng)
    # float32 is many times faster, but would lose the phase along a whole recording.
    times: Array = np.arange(n_times, dtype=np.float32 if n_times <= 2**14 else np.float64)
    return np.sin(2 * np.pi * frequencies * times + phases).astype(np.float32, copy=False)


def _uniform(low: float, high: float, shape: int | tuple[int, ...], rng: Generator) -> Array:
    return rng.uniform(low, high, shape).astype(np.float32)


def _log_uniform(low: float, high: float, shape: int | tuple[int, ...], rng: Generator) -> Array:
    return np.exp(_uniform(np.log(low), np.log(high), shape, rng))


@cache
def _normal_quantiles() -> Array:
    return ndtri((np.arange(2**16) + 0.5) / 2**16).astype(np.float32)
