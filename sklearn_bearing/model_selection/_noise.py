"""Bring the user's own noise to the windows' rate and layout."""

from typing import Any

import numpy as np

from sklearn_bearing._utils.arrays import with_channel_axis
from sklearn_bearing.augmentation import add_noise
from sklearn_bearing.datasets import Windows
from sklearn_bearing.io import Recording
from sklearn_bearing.spectral import resample


def check_noise(noise: Any, windows: Any) -> Any:
    """Return `noise` as the `kind` that ``add_noise`` takes, or fail before any fit."""
    if isinstance(noise, Recording):
        noise = _resampled(noise, windows)
    elif isinstance(noise, Windows):
        if noise.fs != windows.fs:
            raise ValueError(f"The noise is at {noise.fs:g} Hz: cut it with fs={windows.fs:g}.")
        noise = noise.X
    add_noise(windows.X[:1], 0, 0, kind=noise)
    return noise


def _resampled(noise: Recording, windows: Any) -> Any:
    _, n_channels, length = with_channel_axis(np.asarray(windows.X)).shape
    signal = resample(noise.signal, noise.fs, windows.fs)
    if signal.shape[1] < length:
        raise ValueError(f"The noise lasts {noise.duration:.3g} s, which is less than one window.")
    # Where the channels are not the windows' own, each of them is one more source of noise.
    return signal[np.newaxis] if len(signal) == n_channels else signal
