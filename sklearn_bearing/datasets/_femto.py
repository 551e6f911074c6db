"""The FEMTO-ST runs to failure, from the PRONOSTIA rig."""

import re
from datetime import datetime, timedelta
from pathlib import Path

from sklearn_bearing._utils.files import PathLike
from sklearn_bearing.datasets._folders import find_files
from sklearn_bearing.io import Recording, read_recording

FS = 25_600
_PERIOD = timedelta(seconds=10)
_NOMINAL_START = datetime(2011, 1, 1)
_ORDERS = "5.611,7.389,3.589,0.432"
# The speed in rpm and the load in N, by the first digit of a run's name.
_CONDITIONS = {"1": (1800.0, 4000.0), "2": (1650.0, 4200.0), "3": (1500.0, 5000.0)}


def load_femto(folder: PathLike) -> list[Recording]:
    """Load the FEMTO snapshots: 0.1 s of two axes, every 10 s until the bearing fails.

    Parameters
    ----------
    folder : path
        One run's folder, such as ``Bearing1_1`` with ``acc_00001.csv``, or any folder above it.
        Temperatures are skipped, and a snapshot that two sets hold is read once.

    Returns
    -------
    list of Recording
        By run and in order, in g, with the channels ``"horizontal"`` and ``"vertical"``. The files
        give no date, so each run's ``time`` counts from 1 January 2011. ``meta`` holds
        ``recording``, the run as ``point`` and ``bearing_id``, ``rpm``, ``load`` in N and the
        bearing's ``orders``, but no label.

    Examples
    --------
    >>> from sklearn_bearing.datasets import load_femto
    >>> recordings = load_femto("data/Learning_set/Bearing1_1")  # doctest: +SKIP
    """
    pattern = r"(Bearing([123])_\d)/acc_(\d+)\.csv"
    found = find_files(folder, pattern, expected="FEMTO file, such as Bearing1_1/acc_00001.csv")
    in_order = sorted(found, key=lambda path: (found[path][1], int(found[path][3])))
    return [_read(path, found[path]) for path in in_order]


def _read(path: Path, match: re.Match[str]) -> Recording:
    run, condition, number = match.groups()
    # The samples are the last two columns, whatever the four of the clock before them hold.
    signal = read_recording(path, FS, clock="ignore").signal[-2:].copy()
    if len(signal) != 2:
        raise ValueError(f"{path}: has one acceleration, not two.")
    rpm, load = _CONDITIONS[condition]
    meta = {
        "recording": f"{run}/{path.stem}",
        "point": run,
        "bearing_id": run,
        "rpm": rpm,
        "load": load,
        "orders": _ORDERS,
    }
    time = _NOMINAL_START + (int(number) - 1) * _PERIOD
    return Recording(signal, FS, ("horizontal", "vertical"), meta, units="g", time=time)
