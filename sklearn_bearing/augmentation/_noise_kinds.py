"""The kinds of noise. Each draws float32 rows, and every row has a character of its own."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy.fft import next_fast_len, rfftfreq

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing.augmentation._backend import Backend, Values, backend_of

Shape = int | tuple[int, ...]


def white(n_rows: int, n_times: int, rng: Generator, backend: Backend) -> Values:
    """Draw Gaussian noise of unit variance."""
    return backend.normal((n_rows, n_times), rng)


def pink(n_rows: int, n_times: int, rng: Generator, backend: Backend) -> Values:
    """Draw Gaussian noise with the same power in every octave."""
    return _filtered(lambda frequencies: 1 / frequencies, n_rows, n_times, rng, backend)


def coloured(n_rows: int, n_times: int, rng: Generator, backend: Backend) -> Values:
    """Draw Gaussian noise that has passed through three random resonances."""

    def power(frequencies: Values) -> Values:
        centres = backend.put(_uniform(0, 0.5, (3, n_rows, 1), rng))
        widths = backend.put(_log_uniform(0.003, 0.1, (3, n_rows, 1), rng))
        heights = backend.put(_log_uniform(0.03, 1, (3, n_rows, 1), rng))
        return (heights / (1 + ((frequencies - centres) / widths) ** 2)).sum(axis=0)

    return _filtered(power, n_rows, n_times, rng, backend)


def impulsive(n_rows: int, n_times: int, rng: Generator, backend: Backend) -> Values:
    """Draw spikes with heavy-tailed heights: from a single one to one in every 16 samples."""
    counts = _log_uniform(1, max(2, n_times / 16), n_rows, rng).astype(int)
    rows = np.repeat(np.arange(n_rows), counts)
    # In NumPy: of two spikes that fall on one sample, a GPU would keep either.
    noise = np.zeros((n_rows, n_times), np.float32)
    noise[rows, rng.integers(n_times, size=len(rows))] = rng.standard_t(3, size=len(rows))
    return backend.put(noise)


def tones(n_rows: int, n_times: int, rng: Generator, backend: Backend) -> Values:
    """Draw four steady sinusoids of unequal strength, as from mains, gears or a drive."""
    frequencies = _uniform(0.002, 0.5, (4, n_rows, 1), rng)
    amplitudes = _log_uniform(0.1, 1, (4, n_rows, 1), rng)
    return _sinusoids(frequencies, amplitudes, n_times, rng, backend)


def machine(n_rows: int, n_times: int, rng: Generator, backend: Backend) -> Values:
    """Draw a simulated neighbour: resonances that ring in periodic bursts, and a shaft's hum."""
    xp, put = backend.xp, backend.put
    rate = _log_uniform(1 / 1000, 1 / 40, (n_rows, 1), rng)
    times = put(np.arange(n_times, dtype=np.float32))
    cycles = put(rate) * times + put(_uniform(0, 1, (n_rows, 1), rng))
    decay = put(_log_uniform(2, 20, (n_rows, 1), rng))
    envelope = xp.exp(decay * (xp.floor(cycles) - cycles)) + 0.05
    bursts = coloured(n_rows, n_times, rng, backend) * envelope

    shaft = rate / _uniform(3, 8, (n_rows, 1), rng)
    harmonics = np.arange(1, 4, dtype=np.float32).reshape(3, 1, 1)
    amplitudes = _uniform(0, 0.7, (3, n_rows, 1), rng)
    return unit_power(bursts) + _sinusoids(harmonics * shaft, amplitudes, n_times, rng, backend)


KINDS = {draw.__name__: draw for draw in (white, pink, coloured, impulsive, tones, machine)}


def unit_power(noise: Values) -> Values:
    """Remove each row's mean and bring it to a variance of one, in place. Silence stays."""
    xp = backend_of(noise).xp
    noise -= noise.mean(axis=-1, keepdims=True)
    rms = xp.sqrt(xp.linalg.vecdot(noise, noise)[..., None] / noise.shape[-1])
    noise /= xp.where(rms > 0, rms, 1)
    return noise


def _filtered(
    power: Callable[[Values], Values], n_rows: int, n_times: int, rng: Generator, backend: Backend
) -> Values:
    """Draw Gaussian noise whose power is a function of frequency, in cycles per sample."""
    n_fft = 2 * next_fast_len(-(-n_times // 2), real=True)
    frequencies = backend.put(rfftfreq(n_fft)[1:].astype(np.float32))
    spectrum = white(n_rows, n_fft + 2, rng, backend).view(backend.xp.complex64)
    spectrum[:, 0] = 0
    spectrum[:, 1:] *= backend.xp.sqrt(power(frequencies))
    # A real signal has no phase there, and a GPU's FFT need not ignore one.
    spectrum[:, -1].imag[:] = 0
    return backend.irfft(spectrum, n_fft)[:, :n_times]


def _sinusoids(
    frequencies: Array, amplitudes: Array, n_times: int, rng: Generator, backend: Backend
) -> Values:
    """Sum sinusoids over the first axis, each at a random phase."""
    xp, put = backend.xp, backend.put
    phases = _uniform(0, 2 * np.pi, frequencies.shape, rng)
    # float32 is many times faster, but would lose the phase along a whole recording.
    times = np.arange(n_times, dtype=np.float32 if n_times <= 2**14 else np.float64)
    waves = xp.sin(put(2 * np.pi * frequencies) * put(times) + put(phases))
    return (put(amplitudes) * put(waves, xp.float32)).sum(axis=0)


def _uniform(low: float, high: float, shape: Shape, rng: Generator) -> Array:
    return rng.uniform(low, high, shape).astype(np.float32)


def _log_uniform(low: float, high: float, shape: Shape, rng: Generator) -> Array:
    return np.exp(_uniform(np.log(low), np.log(high), shape, rng))
