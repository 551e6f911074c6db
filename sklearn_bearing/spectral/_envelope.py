"""The spectrum of a band's squared envelope, where repeated impacts show as lines."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft

from sklearn_bearing._utils.arrays import Array, float_type
from sklearn_bearing.spectral._power import (
    average_segments,
    check_segments,
    frequency_axis,
    periodogram,
)


def envelope_spectrum(
    signal: ArrayLike,
    fs: float,
    *,
    band: tuple[float, float] | None = None,
    segment: int | None = None,
) -> tuple[Array, Array]:
    """Measure how deeply a band's power pulses at each rate: the squared envelope spectrum.

    Parameters
    ----------
    signal : array-like of shape (..., n_times)
        The samples, in any units.
    fs : float
        Sampling rate in Hz.
    band : tuple of two floats, optional
        The band to demodulate, in Hz; by default all of it.
    segment : int, optional
        Samples per segment, as in `power_spectrum`.

    Returns
    -------
    frequencies : ndarray of shape (n_bins,)
        Rates of pulsing in Hz, from zero to the band's width, which none can pass.
    depth : ndarray of shape (..., n_bins)
        Shares of the squared envelope's mean: about 1 at the harmonics of bare impacts.
        Its square is a power spectrum, fit for `noise_floor`. float32 stays float32.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_bearing.spectral import envelope_spectrum
    >>> time = np.arange(12_000) / 12_000
    >>> ringing = np.exp(-800 * (time % (1 / 107))) * np.sin(2 * np.pi * 3000 * time)
    >>> frequencies, depth = envelope_spectrum(ringing, 12_000, band=(2000, 4000))
    >>> float(frequencies[depth.argmax()])
    107.0
    """
    samples, size = check_segments(signal, segment)
    frequencies = frequency_axis(size, fs)
    low, high = (0, fs / 2) if band is None else band
    inside = np.flatnonzero((frequencies > max(low, 0)) & (frequencies <= high))
    if not len(inside):
        raise ValueError(
            f"The band from {low:g} to {high:g} Hz holds no bin of a spectrum of {size} samples "
            f"at {fs:g} Hz."
        )

    def squared_depth(segments: Array) -> Array:
        bins = fft.rfft(segments)[..., inside]
        tiny = np.finfo(segments.dtype).tiny
        bins /= np.abs(bins).max(axis=-1, keepdims=True) + tiny
        envelope = squared_envelope(bins, 2 * len(inside))
        envelope /= envelope.mean(axis=-1, keepdims=True) + tiny
        # The taper halves a line's size.
        return 4 * periodogram(envelope)[..., : len(inside)]

    depth = np.sqrt(average_segments(squared_depth, samples, size))
    return frequencies[: len(inside)], depth.astype(float_type(samples))


def squared_envelope(bins: Array, n_samples: int) -> Array:
    """Return the squared envelope of a run of Fourier bins, at `n_samples` or a few more times.

    A band shifted to zero has the same envelope, and needs far fewer samples.
    """
    analytic = fft.ifft(bins, fft.next_fast_len(n_samples, real=True))
    return np.asarray(analytic.real**2 + analytic.imag**2)
