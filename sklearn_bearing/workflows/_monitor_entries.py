"""The files of a plant: which point each belongs to, and what the history keeps of it."""

import contextlib
import hashlib
import os
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from sklearn_bearing._utils.files import PathLike
from sklearn_bearing.datasets import ManifestRow, read_manifest
from sklearn_bearing.geometry import Bearing, as_bearing
from sklearn_bearing.io import Recording, split_time
from sklearn_bearing.monitoring import take_snapshot
from sklearn_bearing.workflows._batch import FILE_ERRORS, describe_error
from sklearn_bearing.workflows._diagnose_inputs import read_with_speed
from sklearn_bearing.workflows._monitor_history import Point, Record, encode

MANIFEST = "manifest.csv"
SETTINGS = ("rpm", "load", "bearing", "orders", "machine_class")
NO_RECORDINGS = {
    ".db",
    ".db-journal",
    ".sqlite",
    ".sqlite-journal",
    ".html",
    ".json",
    ".log",
    ".md",
}


@dataclass(frozen=True, eq=False, slots=True)
class Entry:
    """A listed file. With `splits_channels`, each of several channels is a point of its own."""

    point: Point
    file: str
    row: ManifestRow
    time: datetime | None
    splits_channels: bool = False

    @property
    def source(self) -> str:
        """A fingerprint of the file and its settings, for which it need not exist any more."""
        when: object = self.time
        if when is None:
            # Only the file can tell its time, so one that has changed is a new recording.
            with contextlib.suppress(OSError):
                when = self.row.path.stat().st_mtime_ns
        settings = [str(self.row.meta.get(name)) for name in SETTINGS]
        options = sorted(self.row.options.items())
        return _digest(ascii([*self.point, self.file, str(when), settings, options]).encode())

    @property
    def bearing(self) -> Bearing | None:
        """The bearing, by its orders if they are given."""
        given = self.row.meta.get("orders") or self.row.meta.get("bearing")
        return None if given is None else as_bearing(given)

    def read(self) -> dict[Point, Recording]:
        """Read the file, and return each point's part of it."""
        recording, speed = read_with_speed(self.row, self.row.meta.get("rpm"))
        if np.ndim(speed["rpm"]):
            recording.meta["rpm"], recording.tachometer = np.abs(speed["rpm"]).mean(), None
        if not self.splits_channels or len(recording.channels) == 1:
            return {self.point: recording}
        machine = "/".join(filter(None, self.point))
        return {
            Point(machine, f"channel {name}" if name.isdigit() else name): recording.select(row)
            for row, name in enumerate(recording.channels)
        }


def list_entries(
    data: PathLike, settings: dict[str, Any], reading: dict[str, Any], own: Mapping[str, Bearing]
) -> list[Entry]:
    """List a manifest's or a folder's files. `settings` and `reading` fill what rows leave out."""
    path = Path(data)
    settings = {name: value for name, value in settings.items() if value is not None}
    reading = {name: value for name, value in reading.items() if value is not None}
    if path.is_dir() and not (path / MANIFEST).is_file():
        return _list_folder(path, settings, reading)
    manifest = path / MANIFEST if path.is_dir() else path
    prefix = f"{manifest.parent}{os.sep}"
    entries = []
    for row in read_manifest(manifest, **reading):
        row.meta.update(settings | row.meta)
        if own and "bearing" in row.meta:
            # An unknown bearing is the error of its own rows alone, once they are read.
            with contextlib.suppress(ValueError):
                row.meta["bearing"] = as_bearing(row.meta["bearing"], own)
        file = str(row.path).removeprefix(prefix)
        names, named_time = ([], None) if row.time else _split_path(Path(file))
        point = Point(row.meta.get("machine", ""), row.meta.get("point") or _unnamed(row, names))
        entries.append(Entry(point, file, row, row.time or named_time))
    return entries


def measure_entry(entry: Entry, with_verdict: bool = False) -> list[Record] | str:
    """Read a file and return its rows for the history, or why it cannot be used."""
    try:
        return [_record(entry, *part, with_verdict) for part in entry.read().items()]
    except FILE_ERRORS as error:
        return describe_error(entry.row.path, error)


def _record(entry: Entry, point: Point, recording: Recording, with_verdict: bool) -> Record:
    bearing = entry.bearing
    snapshot = take_snapshot(
        recording,
        bearing=bearing,
        machine_class=entry.row.meta.get("machine_class"),
        with_verdict=with_verdict,
    )
    return Record(
        *point,
        time=recording.time.isoformat() if recording.time else None,
        file=entry.file,
        channel=str(entry.row.options.get("channel", "")),
        bearing=str(bearing) if bearing else None,
        source=entry.source,
        digest=_digest(recording.signal.tobytes()),
        has_verdict=with_verdict,
        indicators=encode(snapshot.channels),
    )


def _unnamed(row: ManifestRow, names: list[str]) -> str:
    """Name the point of a row that names none. Rows with a time are taken for one point."""
    channel = f"channel {row.options['channel']}" if "channel" in row.options else ""
    return " ".join(filter(None, ["/".join(names), channel])) or "point"


def _list_folder(folder: Path, settings: dict[str, Any], reading: dict[str, Any]) -> list[Entry]:
    files = sorted(
        path.relative_to(folder)
        for path in folder.rglob("*")
        if path.is_file() and path.suffix.lower() not in NO_RECORDINGS
    )
    entries = [
        _folder_entry(folder, file, settings, reading)
        for file in files
        if not any(part.startswith(".") for part in file.parts)
    ]
    timed = [entry for entry in entries if entry.time]
    if timed and (others := [entry.file for entry in entries if not entry.time]):
        message = f"Left out {len(others)} file(s) with no time in the name, such as {others[0]}."
        warnings.warn(message, stacklevel=2)
    return timed or entries


def _folder_entry(
    folder: Path, file: Path, settings: dict[str, Any], reading: dict[str, Any]
) -> Entry:
    """Name the point by what is left of the path without its times, and the machine by folders."""
    # A name in a foreign encoding must still be text that the history can hold.
    shown = Path(str(file).encode(errors="replace").decode())
    names, time = _split_path(shown)
    *machine, point = names or [folder.resolve().name]
    row = ManifestRow(folder / file, {"recording": str(file), **settings}, reading, time, 0)
    return Entry(Point("/".join(machine), point), shown.as_posix(), row, time, splits_channels=True)


def _split_path(file: Path) -> tuple[list[str], datetime | None]:
    """Return the names of a file's folders and its own, without their times, and the last time."""
    parts = [*map(split_time, file.relative_to(file.anchor).parent.parts), _split_name(file.name)]
    times = [time for _, time in parts if time]
    return [name for name, _ in parts if name], times[-1] if times else None


def _split_name(name: str) -> tuple[str, datetime | None]:
    stem, _, suffix = name.rpartition(".")
    # What follows the last dot of 2004.02.12.10.32.39 is no extension.
    return split_time(stem if stem and not suffix.isdigit() else name)


def _digest(content: bytes) -> str:
    return hashlib.blake2b(content, digest_size=12).hexdigest()
