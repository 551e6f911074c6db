"""The Jiangnan University bearing data."""

from sklearn_bearing._utils.files import PathLike
from sklearn_bearing.datasets._folders import find_files
from sklearn_bearing.io import Recording, read_recording

FS = 50_000
FAULTS = {"n": "normal", "ib": "inner", "ob": "outer", "tb": "ball"}


def load_jnu(folder: PathLike) -> list[Recording]:
    """Load the JNU records: healthy and three faults, at 600, 800 and 1,000 rpm, at 50 kHz.

    Parameters
    ----------
    folder : path
        Holds files such as ``ib600_2.csv`` and ``n600_3_2.csv``, in it or below it.

    Returns
    -------
    list of Recording
        ``meta`` holds ``recording``, ``rpm``, and the fault type as ``label``, ``fault`` and
        ``bearing_id``. The roller fault is called ``"ball"``.

    Examples
    --------
    >>> from sklearn_bearing.datasets import load_jnu
    >>> recordings = load_jnu("data/jnu")  # doctest: +SKIP
    """
    pattern = r"(n|ib|ob|tb)(600|800|1000)(_3)?_2\.csv"
    recordings = []
    for path, match in find_files(
        folder, pattern, expected="JNU file, such as ib600_2.csv"
    ).items():
        fault = FAULTS[match[1].lower()]
        recording = read_recording(path, FS)
        recording.meta = {
            "recording": path.stem,
            "label": fault,
            "fault": fault,
            "rpm": float(match[2]),
            "bearing_id": fault,
        }
        recordings.append(recording)
    return recordings
