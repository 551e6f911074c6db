"""Wiener gains: along time within each band, and along frequency over the whole window."""

import numpy as np
import scipy.fft
from scipy.ndimage import uniform_filter1d

from sklearn_bearing._utils.arrays import Array

# A slice's own power is a rough figure, so it must pass this many times the noise to count.
SLICE_MARGIN = 3.0
SPECTRUM_MARGIN = 1.2
SMOOTHING_BINS = 25


def signal_share(power: Array, margin: float = 1.0) -> Array:
    """Return the share of `power`, in units of the noise's, that lies above `margin`."""
    return 1 - margin / np.maximum(power, margin)


def slice_gains(powers: Array, differs: Array) -> Array:
    """Return a Wiener gain per slice, from its power in units of the noise's.

    A slice is credited with its band's share of signal. One that `differs` from noise may claim
    its own share, so that a lone impact in an otherwise empty band survives.
    """
    band_share = signal_share(powers.mean(axis=-1, keepdims=True))
    snr = powers * np.maximum(band_share, differs * signal_share(powers, SLICE_MARGIN))
    return snr / (1 + snr)


def shrink_spectra(spectra: Array, floor: Array) -> Array:
    """Return signals with each frequency scaled by its neighbourhood's share of signal."""
    power = uniform_filter1d(spectra**2, SMOOTHING_BINS)
    power /= floor[:, np.newaxis].astype(spectra.dtype)
    return scipy.fft.idct(spectra * signal_share(power, SPECTRUM_MARGIN), norm="ortho")
