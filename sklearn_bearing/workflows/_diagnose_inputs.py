"""What the ``diagnose`` command reads: files or a manifest's rows, and their speed channels."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from sklearn_bearing._utils import sheets
from sklearn_bearing.datasets import ManifestRow, read_manifest
from sklearn_bearing.datasets._manifest_table import MAX_BYTES, read_table
from sklearn_bearing.io import Recording
from sklearn_bearing.spectral import track_shaft

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", *sheets.SUFFIXES)
HEADER_BYTES = 4096
# Neither takes an accelerometer's name, such as "DE 1500 rpm" or "high speed shaft".
SAYS_RPM = re.compile(r"^(?!.*\d\d).*(?<![a-z])(rpm|r/min|1/min)(?![a-z])", re.IGNORECASE)
SAYS_SPEED = re.compile(
    r"^((shaft|motor)\W?_?)?(speed|tach\w*|keyphasor)( *[(\[].*)?$", re.IGNORECASE
)


def list_rows(file: str, options: dict[str, Any]) -> list[tuple[str, ManifestRow]]:
    """List what a path stands for, each with its name: a manifest's rows, or itself alone."""
    path = Path(file)
    if (path / "manifest.csv").is_file():
        path /= "manifest.csv"
    if _is_manifest(path):
        return [(str(row.path), row) for row in read_manifest(path, **options)]
    given = {name: value for name, value in options.items() if value is not None}
    return [(file, ManifestRow(path, {}, given, time=None, line=0))]


def _is_manifest(path: Path) -> bool:
    """Tell a table whose column ``file`` holds names from one that holds samples."""
    if path.suffix.lower() not in TABLE_SUFFIXES or path.stat().st_size > MAX_BYTES:
        return False
    with path.open("rb") as opened:
        header = opened.read(HEADER_BYTES).replace(b"\0", b"").lower()
    if path.suffix.lower() not in sheets.SUFFIXES and b"file" not in header:
        return False
    try:
        rows = list(read_table(path)[0].values())
    except ValueError:
        return False
    # A recorder's header may have a line "File name", but numbers follow it.
    return not rows or bool(re.search("[a-df-z]", rows[-1].get("file", "").lower()))


def read_with_speed(row: ManifestRow, rpm: Any) -> tuple[Recording, dict[str, Any]]:
    """Read a row's vibration, and return with it the arguments that tell `diagnose` its speed."""
    recording = row.read()
    if recording.tachometer is None:
        names = recording.channels
        if rpm is None and "channel" in row.options:
            names = replace(row, options=row.options | {"channel": None}).read().channels
        if len(names) > 1 and (name := next(filter(SAYS_RPM.search, names), None)):
            recording = replace(row, options=row.options | {"tachometer": name}).read()

    vibration = [name for name in recording.channels if not SAYS_SPEED.search(name)]
    if vibration and "channel" not in row.options:
        recording = recording.select(vibration)
    if recording.tachometer is None:
        return recording, {"rpm": rpm}
    if _is_speed_trace(recording):
        return recording, {"rpm": recording.tachometer}
    pulses = {"tachometer": recording.tachometer, "pulses_per_turn": recording.pulses_per_turn}
    return recording, {"rpm": rpm, **pulses}


def _is_speed_trace(recording: Recording) -> bool:
    """Tell a speed in rpm from pulses, which swing widely and at a steady pace."""
    channel = np.asarray(recording.tachometer)
    top = max(channel.max(), -channel.min())
    # A pickup gives at most 24 V, and stays there when the shaft stands still.
    if top <= 30:
        return False
    return bool(np.ptp(channel) < top / 4) or not track_shaft(channel, recording.fs)
