"""The variable-speed SQ bearing data."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from sklearn_bearing._utils.files import PathLike
from sklearn_bearing.datasets._folders import find_files
from sklearn_bearing.io import Recording, read_recording

FAULTS = {"NC": "normal", "IF": "inner", "OF": "outer"}


def load_sq(folder: PathLike, *, severities: Collection[int] = (1, 2, 3)) -> list[Recording]:
    """Load the SQ run-up and run-down records, each with its tachometer.

    Parameters
    ----------
    folder : path
        Holds the folders ``NC``, ``IF_1`` to ``IF_3`` and ``OF_1`` to ``OF_3``. The copies in
        ``SpeedExtraction`` are skipped.
    severities : collection of int, default=(1, 2, 3)
        Which faults to load beside the healthy records, from mild to severe.

    Returns
    -------
    list of Recording
        In g, with a ``tachometer`` of one pulse a turn where its file is there. ``meta`` holds
        ``recording``, ``label`` (``"normal"``, ``"inner-1"``), ``fault``, ``severity`` and
        ``bearing_id``. The speed varies, so there is no ``rpm``.

    Examples
    --------
    >>> from sklearn_bearing.datasets import load_sq
    >>> recordings = load_sq("data/sq", severities=[1])  # doctest: +SKIP
    """
    pattern = r"(NC|[IO]F(?=_))(?:_([123]))?/(REC\d+)_ch2\.txt"
    found = find_files(folder, pattern, expected="SQ file, such as IF_1/REC3603_ch2.txt")
    recordings = []
    for path, match in found.items():
        fault, severity = FAULTS[match[1].upper()], int(match[2] or 0)
        if "SpeedExtraction" in path.relative_to(folder).parts or severity not in (0, *severities):
            continue
        label = f"{fault}-{severity}" if severity else fault
        recording = _with_tachometer(
            read_recording(path, units="g"), path.with_name(f"{match[3]}_ch3.txt")
        )
        recording.meta = {
            "recording": f"{path.parent.name}/{match[3]}",
            "label": label,
            "fault": fault,
            "severity": severity,
            "bearing_id": label,
        }
        recordings.append(recording)
    if not recordings:
        raise ValueError(f"{folder} holds no SQ record of the severities {list(severities)}.")
    return recordings


def _with_tachometer(recording: Recording, path: Path) -> Recording:
    if not path.exists():
        return recording
    pulses = read_recording(path, recording.fs).signal[0]
    try:
        return replace(recording, tachometer=pulses)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error
