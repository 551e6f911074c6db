"""What the ``diagnose`` command does."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sklearn_bearing._utils.files import PathLike
from sklearn_bearing.diagnosis import Diagnosis, diagnose
from sklearn_bearing.geometry import Bearing, as_bearing
from sklearn_bearing.io import Recording, read_recording


@dataclass(frozen=True)
class FileDiagnosis:
    """The diagnosis of one file, or why it has none.

    Attributes
    ----------
    file : str
        The path as given.
    recording : Recording or None
        The channel that was diagnosed; None with an error, or if it was not kept.
    diagnosis : Diagnosis or None
        None with an error.
    error : str or None
        Why the file could not be used, with its name.
    """

    file: str
    recording: Recording | None = None
    diagnosis: Diagnosis | None = None
    error: str | None = None

    @property
    def fault(self) -> str | None:
        """The diagnosis's verdict, or None with an error."""
        return self.diagnosis.fault if self.diagnosis else None

    def to_dict(self) -> dict[str, Any]:
        """Return ``file``, ``fault``, ``error`` and the diagnosis's entries, ready for JSON."""
        evidence = self.diagnosis.to_dict() if self.diagnosis else {}
        return {"file": self.file, "fault": self.fault, **evidence, "error": self.error}


def diagnose_files(
    files: PathLike | Iterable[PathLike],
    *,
    rpm: float | None = None,
    bearing: Bearing | str,
    fs: float | None = None,
    channel: str | int | None = None,
    tachometer: str | int | None = None,
    pulses_per_turn: int = 1,
    keep_recordings: bool = True,
) -> list[FileDiagnosis]:
    """Diagnose each file from physics. A file that cannot be used does not stop the others.

    Parameters
    ----------
    files : path or list of path
        Recordings, in any format of :func:`~sklearn_bearing.io.read_recording`.
    rpm : float, optional
        The shaft's steady speed. Needed unless there is a `tachometer`.
    bearing : Bearing or str
        The bearing, or its name in the catalogue.
    fs : float, optional
        The files' sampling rate in Hz, where they do not state it.
    channel : str or int, optional
        The accelerometer's channel. By default each is diagnosed: the one with the strongest
        evidence gives the verdict, and the reason lists the others'.
    tachometer : str or int, optional
        The channel that holds the shaft's pulses.
    pulses_per_turn : int, default=1
        Tachometer pulses per turn of the shaft.
    keep_recordings : bool, default=True
        Keep each file's samples in its result, as a report needs. Without them, memory does
        not grow with the files' total size.

    Returns
    -------
    list of FileDiagnosis
        One per file, in order.

    Examples
    --------
    >>> import tempfile
    >>> import numpy as np
    >>> from sklearn_bearing.datasets import make_recordings
    >>> from sklearn_bearing.workflows import diagnose_files
    >>> [pump] = make_recordings(faults=["inner"], severities=[2], loads=[0], random_state=0)
    >>> path = f"{tempfile.mkdtemp()}/pump.npy"
    >>> np.save(path, pump.signal)
    >>> [result.fault for result in diagnose_files(path, rpm=1800, bearing="6205", fs=pump.fs)]
    ['inner']
    """
    bearing = as_bearing(bearing)
    if tachometer is None and not (rpm is not None and 0 < rpm < float("inf")):
        raise ValueError(f"A diagnosis needs a tachometer or a positive rpm, but rpm is {rpm}.")
    results = []
    for file in map(str, [files] if isinstance(files, str | os.PathLike) else files):
        try:
            recording = read_recording(
                file, fs, channel, tachometer=tachometer, pulses_per_turn=pulses_per_turn
            )
            recording, diagnosis = _diagnose_channels(file, recording, rpm, bearing)
        except OSError as error:
            results.append(FileDiagnosis(file, error=f"{file}: {error.strerror}."))
        except (ValueError, ImportError) as error:
            results.append(FileDiagnosis(file, error=str(error)))
        else:
            results.append(FileDiagnosis(file, recording if keep_recordings else None, diagnosis))
    return results


def _diagnose_channels(
    file: str, recording: Recording, rpm: float | None, bearing: Bearing
) -> tuple[Recording, Diagnosis]:
    """Return the channel with the strongest evidence, and its diagnosis."""
    options = {"tachometer": recording.tachometer, "pulses_per_turn": recording.pulses_per_turn}
    live = [row for row, samples in enumerate(recording.signal) if np.ptp(samples) != 0] or [0]
    try:
        found = {
            row: diagnose(recording.signal[row], recording.fs, rpm, bearing, **options)
            for row in live
        }
    except ValueError as error:
        raise ValueError(f"{file}: {error}") from error
    row = max(found, key=lambda r: (found[r].fault != "undetected", max(found[r].scores.values())))
    diagnosis, names = found[row], recording.channels
    if len(names) > 1:
        others = ", ".join(
            f"{name}: {found[other].fault if other in found else 'constant'}"
            for other, name in enumerate(names)
            if other != row
        )
        reason = f"{diagnosis.reason} This is channel {names[row]} ({others})."
        diagnosis = replace(diagnosis, reason=reason)
    return replace(recording, signal=recording.signal[row], channels=(names[row],)), diagnosis
