"""Find the labelled recordings that a command's DATA means."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sklearn_bearing import datasets
from sklearn_bearing._utils.files import PathLike
from sklearn_bearing._utils.where import Where, matching, wanted_values
from sklearn_bearing.datasets import ManifestRow
from sklearn_bearing.io import Recording

FOLDER_LOADERS = {"cwru": "load_cwru", "jnu": "load_jnu", "mfpt": "load_mfpt", "sq": "load_sq"}
_UNLABELLED = ("femto", "ims")


@dataclass(frozen=True)
class Source:
    """Labelled recordings. A manifest's are read anew in each pass, one at a time."""

    metas: list[dict[str, Any]]
    items: list[Recording | ManifestRow]

    def __len__(self) -> int:
        return len(self.items)

    def __iter__(self) -> Iterator[Recording]:
        first: tuple[str, ...] = ()
        for meta, item in zip(self.metas, self.items, strict=True):
            recording = item if isinstance(item, Recording) else item.read()
            first = first or recording.channels
            if isinstance(item, ManifestRow) and "channel" in item.options:
                recording = _as_same_sensors(recording, first)
            yield replace(recording, meta=recording.meta | meta)


def _as_same_sensors(recording: Recording, names: tuple[str, ...]) -> Recording:
    """Take a row's choice of channels as the word that they are the sensors of these names."""
    try:
        datasets.align_recording(recording, names)
    except ValueError:
        if len(names) == len(recording.channels):
            return replace(recording, channels=names)
    return recording


def open_source(
    data: PathLike | None = None,
    *,
    dataset: str | None = None,
    label: str = "label",
    where: Where | None = None,
    files: Sequence[str] | None = None,
    channel: Any = None,
    **reading: Any,
) -> Source:
    """List the recordings of a manifest, a public set or the simulator, labelled by a column."""
    if data is not None and not Path(data).exists():
        raise FileNotFoundError(f"{data} does not exist.")
    if files and (data or not dataset):
        raise ValueError("files (--files) chooses what to download. Use where (--where) instead.")
    items: Sequence[Recording | ManifestRow]
    if data and not dataset:
        manifest = _manifest(Path(data))
        items = datasets.read_manifest(manifest, check_files=True, channel=channel, **reading)
    elif given := [name for name, value in reading.items() if value not in (None, "check")]:
        raise ValueError(f"{given[0]} applies only to the files of a manifest.")
    else:
        names = _channel_names(channel)
        if dataset and not data:
            items = datasets.fetch_recordings(dataset, channel=names, where=where, files=files)
            where = None
        else:
            items = _load_set(data, dataset, names)
    kept = [items[at] for at in matching([item.meta for item in items], where)]
    return Source([_labelled(item.meta, label) for item in kept], kept)


def _channel_names(channel: Any) -> list[Any] | None:
    if channel is None:
        return None
    return channel.split(",") if isinstance(channel, str) else wanted_values(channel)


def _manifest(path: Path) -> Path:
    manifest = path / "manifest.csv" if path.is_dir() else path
    if not manifest.exists():
        raise ValueError(
            f"{path} is a folder with no manifest.csv. Give a table with the columns file "
            f"and label, or name the data set that it holds: {', '.join(FOLDER_LOADERS)}."
        )
    return manifest


def _load_set(
    folder: PathLike | None, dataset: str | None, channel: list[Any] | None
) -> list[Recording]:
    if folder is None or dataset is None:
        recordings = datasets.make_recordings(random_state=0)
    elif (name := dataset.lower().replace("sqv", "sq")) in _UNLABELLED:
        raise ValueError(f"{dataset} has no labels to learn: its runs to failure are for monitor.")
    elif name not in FOLDER_LOADERS:
        raise ValueError(
            f"A folder cannot be read as the data set {dataset!r}. "
            f"Choose from: {', '.join(FOLDER_LOADERS)}."
        )
    elif not Path(folder).is_dir():
        raise ValueError(f"{folder} is not a folder. A manifest needs no data set's name.")
    elif name == "cwru":
        return datasets.load_cwru(folder, channels=channel)
    else:
        recordings = getattr(datasets, FOLDER_LOADERS[name])(folder)
    return [recording.select(channel) for recording in recordings] if channel else recordings


def match_column(name: str, columns: Iterable[object]) -> str:
    """Return the one of `columns` that is `name` in any case, or else `name`."""
    known = list(map(str, columns))
    return name if name in known else {c.lower(): c for c in known}.get(name.lower(), name)


def _labelled(meta: dict[str, Any], column: str) -> dict[str, Any]:
    label = meta.get(match_column(column, meta))
    if pd.isna(label):
        filled = [key for key, value in meta.items() if not pd.isna(value)]
        raise ValueError(
            f"{meta['recording']} has no {column!r} to learn. It has: {', '.join(filled)}."
        )
    # Classifiers take a number such as 0.007 for a regression target.
    is_class = isinstance(label, str | int | np.integer)
    return meta | {"label": label if is_class else str(label)}
