"""What the ``train`` command does."""

import errno
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sklearn_bearing._utils.files import PathLike
from sklearn_bearing.datasets import choose_length, cut_windows
from sklearn_bearing.io import Recording
from sklearn_bearing.persistence import save_model
from sklearn_bearing.workflows._data import LabelledData
from sklearn_bearing.workflows._familiarity import band_powers
from sklearn_bearing.workflows._params import make_models
from sklearn_bearing.workflows._sensor import sensor_faults


@dataclass(frozen=True)
class Training:
    """What :func:`train` wrote. It holds no score: only held-out data can give one.

    Attributes
    ----------
    model : str
        The recipe's name.
    output : str
        The model file.
    classes : list
        The labels that the model can give.
    n_recordings, n_windows : int
        What it was trained on.
    fs : float
        Sampling rate in Hz.
    length : int
        Samples per window.
    channels : tuple of str
        The channels' names.
    notes : list of str
        Cautions about the data.
    """

    model: str
    output: str
    classes: list[Any]
    n_recordings: int
    n_windows: int
    fs: float
    length: int
    channels: tuple[str, ...]
    notes: list[str]

    def to_dict(self) -> dict[str, Any]:
        """Return the attributes as plain values, ready for JSON."""
        return asdict(self)


def train(
    recordings: LabelledData | Sequence[Recording],
    *,
    model: str | None = None,
    output: PathLike,
    length: int | None = None,
    params: PathLike | None = None,
    seed: int | None = 0,
) -> Training:
    """Fit a recipe on all the data, and save it with what :func:`predict` needs.

    Parameters
    ----------
    recordings : LabelledData or list of Recording
        The result of :func:`load_data`, or labelled recordings to cut into windows that overlap
        by half.
    model : str, optional
        A recipe's name. The default is the one that `params` is for, or the default recipe.
    output : path
        The model file to write.
    length : int, optional
        Samples per window, for a list of recordings. The default holds a turn of the shaft.
    params : path, optional
        Tuned parameters, as :func:`tune_recipe` writes them.
    seed : int, default=0
        The recipe's ``random_state``.

    Returns
    -------
    Training

    Examples
    --------
    >>> import tempfile
    >>> from sklearn_bearing.datasets import make_recordings
    >>> from sklearn_bearing.workflows import train
    >>> recordings = make_recordings(faults=["normal", "outer"], severities=[3], random_state=0)
    >>> path = f"{tempfile.mkdtemp()}/pump.model"
    >>> train(recordings, model="spectrum-lda", output=path).n_recordings
    8
    """
    _check_output(Path(output))
    [(name, pipeline)] = make_models([model] if model else [], params, seed).items()
    data = recordings if isinstance(recordings, LabelledData) else _cut(recordings, length)
    windows = data.windows
    if length not in (None, windows.X.shape[-1]):
        raise ValueError(f"The windows are already cut: give length={length} to load_data.")
    if windows.meta["label"].isna().any() or windows.meta["label"].nunique() < 2:
        raise ValueError("Training needs a label on every recording, and two labels or more.")

    notes, references = list(data.notes), []
    for recording, rows in windows.meta.groupby("recording", sort=False).indices.items():
        X = windows.X[rows].reshape(len(rows), len(data.channels), -1)
        references.append(band_powers(X))
        joined = Recording(np.concatenate(X, axis=-1), windows.fs, data.channels)
        notes += [f"{recording}: {reason}" for reason in sensor_faults(joined).values()]

    pipeline.fit(windows.X, windows.y)
    meta = {"recipe": name, "band_powers": np.array(references)}
    save_model(pipeline, output, fs=windows.fs, channels=data.channels, meta=meta)
    return Training(
        model=name,
        output=str(output),
        classes=pipeline.classes_.tolist(),
        n_recordings=len(references),
        n_windows=len(windows),
        fs=windows.fs,
        length=windows.X.shape[-1],
        channels=data.channels,
        notes=notes,
    )


def _check_output(path: Path) -> None:
    """Fail before the training, not after it."""
    if path.is_dir():
        raise IsADirectoryError(errno.EISDIR, "Is a folder, not a file", str(path))
    if not path.resolve().parent.is_dir():
        raise FileNotFoundError(errno.ENOENT, "Its folder does not exist", str(path))


def _cut(recordings: Sequence[Recording], length: int | None) -> LabelledData:
    length = length or choose_length(recordings)
    windows = cut_windows(recordings, length, step=max(1, length // 2))
    return LabelledData(windows, recordings[0].channels, "recordings", [])
