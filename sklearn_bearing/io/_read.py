"""Read a recording from a file of any supported format."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path

from sklearn_bearing._utils.files import PathLike
from sklearn_bearing._utils.reading import reading
from sklearn_bearing.io._audio import read_audio
from sklearn_bearing.io._axes import separate_axes
from sklearn_bearing.io._channels import choose, name_channels, stack
from sklearn_bearing.io._contents import Column
from sklearn_bearing.io._limits import MAX_BYTES
from sklearn_bearing.io._matlab import read_matlab
from sklearn_bearing.io._names import Channel
from sklearn_bearing.io._numpy import read_numpy
from sklearn_bearing.io._parquet import read_parquet
from sklearn_bearing.io._rates import settle_rate
from sklearn_bearing.io._recording import Recording
from sklearn_bearing.io._tdms import read_tdms
from sklearn_bearing.io._text import read_text
from sklearn_bearing.io._times import time_from_name
from sklearn_bearing.io._uff import read_uff
from sklearn_bearing.io._units import UnitsLike, as_units, split_unit

READERS: dict[str, Callable[[Path], list[Column]]] = {
    ".flac": read_audio,
    ".mat": read_matlab,
    ".npy": read_numpy,
    ".npz": read_numpy,
    ".parquet": read_parquet,
    ".pq": read_parquet,
    ".tdms": read_tdms,
    ".uff": read_uff,
    ".uff58": read_uff,
    ".unv": read_uff,
    ".wav": read_audio,
}


def read_recording(
    path: PathLike,
    fs: float | None = None,
    channel: Channel | Sequence[Channel] | None = None,
    *,
    tachometer: Channel | None = None,
    pulses_per_turn: int = 1,
    units: UnitsLike = None,
    scale: float | None = None,
    clock: str = "check",
    sep: str | None = None,
    decimal: str | None = None,
    skip_rows: int | None = None,
    stretch: int | str | None = None,
) -> Recording:
    r"""Read a waveform from delimited text, MATLAB, WAV, FLAC, NumPy, Parquet, TDMS or UFF 58.

    Parameters
    ----------
    path : path
        The extension gives the format. Any other extension, or none, means text.
    fs : float, optional
        Sampling rate in Hz. It is needed where the file does not state one, and must agree with
        the file where it does.
    channel : str, int or a sequence of them, optional
        Channels by name, or by number from 0; ``"x,y"`` names two. Time, index and empty columns
        are not channels. The default is every channel but the tachometer.
    tachometer : str or int, optional
        The channel that holds the shaft's pulses.
    pulses_per_turn : int, default=1
        Tachometer pulses per turn of the shaft.

    Returns
    -------
    Recording
        In the file's units; integer audio is scaled to the range -1 to 1.
        ``meta["recording"]`` is the file's name.

    Raises
    ------
    ValueError
        With the file's name and the cause: no rate or a contradicted one, a gap in the clock,
        missing samples, a spectrum, a cut-off file, or one past the size limits.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from sklearn_bearing.io import read_recording
    >>> path = pathlib.Path(tempfile.mkdtemp()) / "pump.csv"
    >>> _ = path.write_text("time (ms);x;y\n0,0;0,1;3\n0,5;-0,2;1\n1,0;0,4;2\n")
    >>> recording = read_recording(path, channel="x")
    >>> recording.fs, recording.signal
    (2000.0, array([[ 0.1, -0.2,  0.4]]))
    """
    if fs is not None and not 0 < fs < math.inf:
        raise ValueError(f"fs must be a positive number of Hz, not {fs}.")
    with reading(path, max_bytes=MAX_BYTES) as file:
        reader = READERS.get(file.suffix.lower(), read_text)
        columns = reader(file)
        if reader is not read_audio:
            columns = separate_axes(columns, fs)
        columns = name_channels(columns)
        pulses = [] if tachometer is None else choose(columns, [tachometer])
        chosen = choose(
            columns if channel is not None else [c for c in columns if c not in pulses], channel
        )
        signal = stack(chosen)
        rate = settle_rate([rate for column in chosen + pulses for rate in column.rates], fs)
        stated = [None if scale else split_unit(column.name)[1] for column in chosen]
        given = as_units(units, len(chosen)) or stated
        return Recording(
            signal * scale if scale else signal,
            rate,
            tuple(column.name for column in chosen),
            {"recording": file.name},
            stack(pulses)[0] if pulses else None,
            pulses_per_turn,
            [own or other for own, other in zip(stated, given, strict=True)],
            time_from_name(file),
        ).in_units(units)
