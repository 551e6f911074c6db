"""Turn a command's DATA into labelled windows."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import joblib
import numpy as np
import pandas as pd

from sklearn_bearing import datasets
from sklearn_bearing._utils.files import PathLike
from sklearn_bearing.datasets import Windows
from sklearn_bearing.io import Recording

FOLDER_LOADERS = {"cwru": "load_cwru", "jnu": "load_jnu", "mfpt": "load_mfpt", "sq": "load_sq"}
SIMULATED = (
    "No data was given, so these recordings are simulated. "
    "The scores say nothing about a real machine."
)
# The papers' protocol for CWRU: 300 windows of 2,048 from each of 40 recordings.
MOST_PER_RECORDING = 300
MOST_SAMPLES = 40 * MOST_PER_RECORDING * 2048
MOST_OVERLAP = 7 / 8


@dataclass(frozen=True, eq=False)
class LabelledData:
    """Windows, with where they came from.

    Attributes
    ----------
    windows : Windows
        Labelled windows at the recordings' lowest rate.
    channels : tuple of str
        The channel names of the first recording.
    source : str
        The path or data set's name as given, or ``"simulated recordings"``.
    notes : list of str
        What a reader of any result on these windows should know.
    """

    windows: Windows
    channels: tuple[str, ...]
    source: str
    notes: list[str]


def load_data(
    data: PathLike | None = None,
    *,
    dataset: str | None = None,
    label: str = "label",
    length: int | None = None,
    n_per_recording: int | None = None,
) -> LabelledData:
    """Read recordings as the commands do, and cut them into windows.

    Parameters
    ----------
    data : path, optional
        A manifest, a folder that holds ``manifest.csv``, or the folder of `dataset`. With
        neither `data` nor `dataset`, the recordings are simulated.
    dataset : str, optional
        ``"cwru"``, ``"jnu"``, ``"mfpt"`` or ``"sq"`` for a folder. Without `data`, any set that
        :func:`~sklearn_bearing.datasets.fetch_recordings` downloads.
    label : str, default="label"
        The column to learn, such as ``"fault"``.
    length : int, optional
        Samples per window. The default holds a turn of the slowest shaft.
    n_per_recording : int, optional
        The most windows to spread over each recording. The default is 300, or fewer to keep
        the whole set near 25 million samples. Windows never overlap by more than 7/8.

    Returns
    -------
    LabelledData

    Examples
    --------
    >>> from sklearn_bearing.workflows import load_data
    >>> data = load_data(n_per_recording=2)
    >>> data.source, data.windows.X.shape[1]
    ('simulated recordings', 2048)
    """
    recordings = _read(data, dataset)
    source = str(data or dataset or "simulated recordings")
    notes = [] if data or dataset else [SIMULATED]
    recordings = [_relabel(recording, label) for recording in recordings]

    fs = min(recording.fs for recording in recordings)
    one_turn = datasets.choose_length(recordings)
    length = length or one_turn
    if n_per_recording is None:
        affordable = MOST_SAMPLES // (length * sum(len(r.signal) for r in recordings))
        n_per_recording = min(max(affordable, 5), MOST_PER_RECORDING)
    windows = _cut(recordings, fs, length, n_per_recording)
    notes += _cautions(recordings, windows, one_turn)
    return LabelledData(windows, recordings[0].channels, source, notes)


def _read(data: PathLike | None, dataset: str | None) -> list[Recording]:
    if data is None:
        if dataset is None:
            return datasets.make_recordings(random_state=0)
        return datasets.fetch_recordings(dataset)
    path = Path(data)
    if not path.exists():
        raise FileNotFoundError(f"{path} does not exist.")
    if dataset is None:
        manifest = path / "manifest.csv" if path.is_dir() else path
        if not manifest.exists():
            raise ValueError(
                f"{path} is a folder with no manifest.csv. Give a table with the columns file "
                f"and label, or name the data set that it holds: {', '.join(FOLDER_LOADERS)}."
            )
        return datasets.load_manifest(manifest)
    if dataset.lower() not in FOLDER_LOADERS:
        raise ValueError(
            f"A folder cannot be read as the data set {dataset!r}. "
            f"Choose from: {', '.join(FOLDER_LOADERS)}."
        )
    if not path.is_dir():
        raise ValueError(f"{path} is not a folder. A manifest needs no data set's name.")
    return getattr(datasets, FOLDER_LOADERS[dataset.lower()])(path)


def match_column(name: str, columns: Iterable[object]) -> str:
    """Return the one of `columns` that is `name` in any case, or else `name`."""
    known = list(map(str, columns))
    return name if name in known else {c.lower(): c for c in known}.get(name.lower(), name)


def _relabel(recording: Recording, column: str) -> Recording:
    label = recording.meta.get(match_column(column, recording.meta))
    if pd.isna(label):
        filled = [key for key, value in recording.meta.items() if not pd.isna(value)]
        raise ValueError(
            f"{recording.meta['recording']} has no {column!r} to learn. "
            f"It has: {', '.join(filled)}."
        )
    # Classifiers take a number such as 0.007 for a regression target.
    is_class = isinstance(label, str | int | np.integer)
    return replace(recording, meta=recording.meta | {"label": label if is_class else str(label)})


def _cut(recordings: list[Recording], fs: float, length: int, most: int) -> Windows:
    """Cut each recording on its own, since short ones hold fewer than `most` windows."""
    least_step = max(1.0, length * (1 - MOST_OVERLAP))
    parts = []
    for recording in recordings:
        if len(recording.signal) != len(recordings[0].signal):
            raise ValueError(
                f"{recording.meta['recording']} has {len(recording.signal)} channels, but "
                f"{recordings[0].meta['recording']} has {len(recordings[0].signal)}. "
                "Choose among them with a `channel` column in the manifest."
            )
        room = 1 + max(0, int((recording.duration * fs - length) / least_step))
        parts.append(datasets.cut_windows([recording], length, None, min(room, most), fs))
    return Windows(
        X=np.concatenate([part.X for part in parts]),
        y=np.concatenate([part.y for part in parts]),
        fs=fs,
        meta=pd.concat([part.meta for part in parts], ignore_index=True).infer_objects(),
        n_standstill=sum(part.n_standstill for part in parts),
    )


def _cautions(recordings: list[Recording], windows: Windows, one_turn: int) -> list[str]:
    notes = []
    length, fs = windows.X.shape[-1], windows.fs
    speeds = pd.to_numeric(windows.meta["rpm"], errors="coerce")
    if speeds.isna().all():
        notes.append(
            f"No rpm is given, so the window length cannot be checked against the shaft: "
            f"{length} samples hold a whole turn only above {60 * fs / length:.0f} rpm."
        )
    elif length < one_turn and length * speeds.min() < 60 * fs:
        notes.append(
            f"A window of {length} samples is less than one turn of the shaft at "
            f"{speeds.min():.0f} rpm, so it may miss a fault's impacts. {one_turn} would hold one."
        )
    if n_faster := sum(recording.fs > fs for recording in recordings):
        notes.append(f"{n_faster} of the recordings were resampled to the lowest rate, {fs:g} Hz.")
    names = pd.Series([recording.meta["recording"] for recording in recordings])
    for _, copies in names.groupby(np.array([joblib.hash(r.signal) for r in recordings])):
        if len(copies) > 1:
            notes.append(
                f"{' and '.join(copies)} hold the same samples. Keep one: a copy on each side of "
                "a split inflates the score."
            )
    if windows.n_standstill:
        notes.append(f"{windows.n_standstill} windows at standstill were left out.")
    return notes
