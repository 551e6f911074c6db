"""Turn the options that ``evaluate`` and ``tune`` share into what ``model_selection`` takes."""

import os
from pathlib import Path
from typing import Any

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing._utils.files import PathLike
from sklearn_bearing.augmentation import NOISE_KINDS
from sklearn_bearing.datasets import Windows
from sklearn_bearing.io import read_recording
from sklearn_bearing.spectral import resample
from sklearn_bearing.workflows._sources import match_column


def resolve_options(
    windows: Windows, hold_out: str | None, noise: Any, noise_fs: float | None
) -> dict[str, Any]:
    """Match the column in any case, and read noise that is given as a file."""
    if isinstance(noise, str | os.PathLike) and noise not in NOISE_KINDS:
        noise = _read_noise(noise, noise_fs, windows)
    return {
        "hold_out": hold_out and match_column(hold_out, [*windows.meta, "time"]),
        "noise": noise,
    }


def _read_noise(path: PathLike, fs: float | None, windows: Windows) -> Array:
    """Return a recording at the windows' rate, as ``add_noise`` takes it."""
    if not Path(path).exists():
        raise ValueError(f"The noise {path} is neither a file nor one of {', '.join(NOISE_KINDS)}.")
    try:
        recording = read_recording(path, fs)
    except ValueError as error:
        raise ValueError(f"{error} (This is the noise, whose rate is --noise-fs.)") from error
    signal = resample(recording.signal, recording.fs, windows.fs)
    if signal.shape[1] < windows.X.shape[-1]:
        raise ValueError(f"{path} lasts {recording.duration:.3g} s, which is less than one window.")
    # Where the channels are not the windows' own, each of them is one more source of noise.
    is_alike = windows.X.shape[1:-1] == (len(signal),)
    return signal[None] if is_alike else signal
