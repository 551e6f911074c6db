"""Find the labelled recordings that a command's DATA means."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sklearn_bearing import datasets
from sklearn_bearing._utils.files import PathLike
from sklearn_bearing.io import Recording

FOLDER_LOADERS = {"cwru": "load_cwru", "jnu": "load_jnu", "mfpt": "load_mfpt", "sq": "load_sq"}


@dataclass(frozen=True)
class Source:
    """Labelled recordings. A manifest's are read anew in each pass, one at a time."""

    metas: list[dict[str, Any]]
    readers: list[Callable[[], Recording]]

    def __len__(self) -> int:
        return len(self.readers)

    def __iter__(self) -> Iterator[Recording]:
        for meta, read in zip(self.metas, self.readers, strict=True):
            recording = read()
            yield replace(recording, meta=recording.meta | meta)


def open_source(
    data: PathLike | None = None,
    *,
    dataset: str | None = None,
    label: str = "label",
    where: Mapping[str, Sequence[object]] | None = None,
    files: Sequence[str] | None = None,
    **reading: Any,
) -> Source:
    """List the recordings of a manifest, a public set or the simulator, labelled by a column."""
    if data is not None and not Path(data).exists():
        raise FileNotFoundError(f"{data} does not exist.")
    if data is not None and dataset is None:
        rows = datasets.read_manifest(_manifest(Path(data)), check_files=True, **reading)
        metas, readers = [row.meta for row in rows], [row.read for row in rows]
    else:
        recordings = _load_set(data, dataset)
        metas, readers = [r.meta for r in recordings], [lambda r=r: r for r in recordings]
    return Source([_labelled(meta, label) for meta in metas], readers)


def _manifest(path: Path) -> Path:
    manifest = path / "manifest.csv" if path.is_dir() else path
    if not manifest.exists():
        raise ValueError(
            f"{path} is a folder with no manifest.csv. Give a table with the columns file "
            f"and label, or name the data set that it holds: {', '.join(FOLDER_LOADERS)}."
        )
    return manifest


def _load_set(folder: PathLike | None, dataset: str | None) -> list[Recording]:
    if dataset is None:
        return datasets.make_recordings(random_state=0)
    if folder is None:
        return datasets.fetch_recordings(dataset)
    if dataset.lower() not in FOLDER_LOADERS:
        raise ValueError(
            f"A folder cannot be read as the data set {dataset!r}. "
            f"Choose from: {', '.join(FOLDER_LOADERS)}."
        )
    if not Path(folder).is_dir():
        raise ValueError(f"{folder} is not a folder. A manifest needs no data set's name.")
    return getattr(datasets, FOLDER_LOADERS[dataset.lower()])(folder)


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
