"""The IMS runs to failure, from the University of Cincinnati."""

from dataclasses import replace
from pathlib import Path

from sklearn_bearing._utils.files import PathLike
from sklearn_bearing.datasets._folders import find_files
from sklearn_bearing.io import Recording, read_recording

FS = 20_480
_CHANNELS = {
    4: tuple(f"bearing{number}" for number in "1234"),
    8: tuple(f"bearing{number}_{axis}" for number in "1234" for axis in "xy"),
}


def load_ims(folder: PathLike) -> list[Recording]:
    """Load the IMS snapshots: four bearings on one shaft, for a second every ten minutes.

    The publisher states 20 kHz and no unit. The bearings' lines fit 20,480 Hz, and g is the usual
    reading, so these are used.

    Parameters
    ----------
    folder : path
        Holds files that are named by their time, such as ``2004.02.12.10.32.39``, in it or below
        it. Each takes 0.66 MB of memory, or twice that in the first test.

    Returns
    -------
    list of Recording
        One per snapshot, in order of ``time``, with the channels ``"bearing1"`` to
        ``"bearing4"``; the first test has ``"bearing1_x"``, ``"bearing1_y"`` and so on. ``meta``
        holds ``recording``, ``machine`` (the file's folder), ``rpm`` and ``bearing``, but no
        label.

    Examples
    --------
    >>> from sklearn_bearing.datasets import load_ims
    >>> recordings = load_ims("data/ims/2nd_test")  # doctest: +SKIP
    >>> first_bearing = [recording.select("bearing1") for recording in recordings]  # doctest: +SKIP
    """
    pattern = r"\d{4}(\.\d\d){5}"
    found = find_files(folder, pattern, expected="IMS file, such as 2004.02.12.10.32.39")
    return [_read(path) for path in sorted(found, key=lambda path: path.name)]


def _read(path: Path) -> Recording:
    recording = read_recording(path, FS, units="g")
    if len(recording.channels) not in _CHANNELS:
        raise ValueError(f"{path}: has {len(recording.channels)} columns, not 4 or 8.")
    meta = {"machine": path.resolve().parent.name, "rpm": 2000.0, "bearing": "ZA-2115"}
    return replace(
        recording, channels=_CHANNELS[len(recording.channels)], meta=recording.meta | meta
    )
