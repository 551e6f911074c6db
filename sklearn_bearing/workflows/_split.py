"""Turn the options that ``evaluate`` and ``tune`` share into what ``model_selection`` takes."""

import os
from pathlib import Path
from typing import Any

from sklearn_bearing._utils.files import PathLike
from sklearn_bearing.augmentation import NOISE_KINDS
from sklearn_bearing.datasets import Windows
from sklearn_bearing.io import Recording, read_recording
from sklearn_bearing.workflows._sources import match_column


def resolve_options(
    windows: Windows, hold_out: str | None, noise: Any, noise_fs: float | None
) -> dict[str, Any]:
    """Match the column in any case, and read noise that is given as a file."""
    if isinstance(noise, str | os.PathLike) and noise not in NOISE_KINDS:
        noise = _read_noise(noise, noise_fs)
    return {
        "hold_out": hold_out and match_column(hold_out, [*windows.meta, "time"]),
        "noise": noise,
    }


def _read_noise(path: PathLike, fs: float | None) -> Recording:
    if not Path(path).exists():
        raise ValueError(f"The noise {path} is neither a file nor one of {', '.join(NOISE_KINDS)}.")
    try:
        return read_recording(path, fs)
    except ValueError as error:
        raise ValueError(f"{error} (This is the noise, whose rate is --noise-fs.)") from error
