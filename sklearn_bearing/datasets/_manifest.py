"""Your own recordings, listed in a table."""

import os
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sklearn_bearing._utils.files import PathLike
from sklearn_bearing._utils.reading import reading
from sklearn_bearing.datasets._manifest_table import MAX_BYTES, read_table
from sklearn_bearing.datasets._manifest_values import typed_rows
from sklearn_bearing.io import Recording, read_recording


def load_manifest(
    path: PathLike,
    *,
    fs: float | None = None,
    channel: str | int | Sequence[str | int] | None = None,
) -> list[Recording]:
    r"""Load the recordings that a table lists, one per row.

    Parameters
    ----------
    path : path
        A CSV or xlsx table with the columns ``file`` (relative to the table) and ``label``.
        The columns ``fs``, ``channel``, ``tachometer`` and ``pulses_per_turn`` go to
        :func:`~sklearn_bearing.io.read_recording`. Headers may be in any case.
    fs : float, optional
        Sampling rate in Hz, for rows that give none.
    channel : str, int or a sequence of them, optional
        The channels to read, for rows that name none.

    Returns
    -------
    list of Recording
        ``meta`` holds ``recording`` (the file as listed), ``label`` as text, and the other filled
        cells, such as ``load``, ``rpm`` and ``bearing_id``, under lower-case names.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import numpy as np
    >>> from sklearn_bearing.datasets import load_manifest
    >>> folder = pathlib.Path(tempfile.mkdtemp())
    >>> np.save(folder / "pump.npy", np.sin(np.arange(4096)))
    >>> _ = (folder / "list.csv").write_text("File,Label,fs,RPM\npump.npy,normal,25600,1480\n")
    >>> load_manifest(folder / "list.csv")[0].meta
    {'recording': 'pump.npy', 'label': 'normal', 'rpm': 1480}
    """
    with reading(path, max_bytes=MAX_BYTES) as manifest:
        rows = typed_rows(*read_table(manifest))
        files = _locate(manifest, rows)
        recordings = []
        for line, row in rows.items():
            try:
                recordings.append(_read_row(files[line], row, fs, channel))
            except ValueError as error:
                raise ValueError(f"line {line}: {error}") from error
        return recordings


def _locate(manifest: Path, rows: dict[int, dict[str, Any]]) -> dict[int, Path]:
    """Find every file, and name every row, before the first is read."""
    files = {}
    lines_of: dict[Path, dict[str | None, int]] = {}
    for line, row in rows.items():
        listed = row.pop("file").replace("\\", "/")
        # macOS stores an accent in a file's name as a character of its own.
        spellings = [
            manifest.parent / unicodedata.normalize(form, listed) for form in ("NFC", "NFD")
        ]
        # Path.is_file raises on a name that is too long.
        file = next(filter(os.path.isfile, spellings), None)
        if file is None:
            raise FileNotFoundError(f"{manifest}: line {line}: there is no file {spellings[0]}.")
        same_file = lines_of.setdefault(file.resolve(), {})
        if (first := same_file.setdefault(row.get("channel"), line)) != line:
            raise ValueError(
                f"lines {first} and {line} both list {listed}, which would put the same samples "
                "on both sides of a split."
            )
        row["recording"] = f"{listed}:{row.get('channel')}" if len(same_file) > 1 else listed
        files[line] = file
    return files


def _read_row(file: Path, row: dict[str, Any], fs: float | None, channel: Any) -> Recording:
    recording = read_recording(
        file,
        row.pop("fs", fs),
        row.pop("channel", channel),
        tachometer=row.pop("tachometer", None),
        pulses_per_turn=row.pop("pulses_per_turn", 1),
    )
    recording.meta |= row
    return recording
