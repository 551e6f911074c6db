"""Read a recording from a file of any supported format."""

import math
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

from sklearn_bearing._utils import sheets
from sklearn_bearing._utils.files import PathLike
from sklearn_bearing._utils.reading import reading
from sklearn_bearing.io._audio import read_audio
from sklearn_bearing.io._axes import separate_axes
from sklearn_bearing.io._channels import (
    check_lengths,
    choose,
    name_channels,
    stack,
    units_of,
    with_units,
)
from sklearn_bearing.io._contents import Column
from sklearn_bearing.io._limits import MAX_BYTES
from sklearn_bearing.io._matlab import read_matlab
from sklearn_bearing.io._names import Channel
from sklearn_bearing.io._numpy import read_numpy
from sklearn_bearing.io._parquet import read_parquet
from sklearn_bearing.io._recording import Recording
from sklearn_bearing.io._tdms import read_tdms
from sklearn_bearing.io._text import read_text, read_workbook
from sklearn_bearing.io._text_layout import TableOptions
from sklearn_bearing.io._times import time_from_name
from sklearn_bearing.io._timing import settle_timing
from sklearn_bearing.io._uff import read_uff
from sklearn_bearing.io._units import UnitsLike

_AUDIO = (".wav", ".w64", ".rf64", ".bwf", ".flac", ".aif", ".aiff")
_READERS: dict[str, Callable[[Path], list[Column]]] = {
    ".mat": read_matlab,
    ".tdms": read_tdms,
    **dict.fromkeys((".npy", ".npz"), read_numpy),
    **dict.fromkeys((".parquet", ".pq"), read_parquet),
    **dict.fromkeys((".uff", ".uff58", ".ufb", ".bunv", ".unv"), read_uff),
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
    r"""Read a waveform from text, xlsx, MATLAB, WAV, FLAC, NumPy, Parquet, TDMS or UFF 58.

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
    units : str or sequence of str, optional
        ``"g"``, ``"m/s2"``, ``"mm/s"``, ``"in/s"``, ``"V"`` or another of :func:`unit_quantity`,
        for all channels or for each. A channel whose unit the file states is converted, or
        refused if that is of another quantity.
    scale : float, optional
        Units per stored number, such as 10 g per volt. It voids any unit that the file states.
    clock : {"check", "ignore"}, default="check"
        ``"ignore"`` trusts `fs` alone, over the file's own rate, times and gaps.
    sep : str, optional
        What parts the cells of a text file: a mark, ``"tab"`` or ``"space"``.
    decimal : {".", ","}, optional
        The decimal mark of a text file.
    skip_rows : int, optional
        Lines at the top of a text file or sheet to leave unread.
    stretch : int or "longest", optional
        Which unbroken stretch to read, numbered from 0, of a file with gaps or changes of rate.
        With ``"longest"``, a warning says what was left out.

    Returns
    -------
    Recording
        In the file's units; integer audio is scaled to the range -1 to 1.
        ``meta["recording"]`` is the file's name. ``time`` is the one that the file states, in UTC
        if it has a zone, or else the one in its name.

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
    _check_options(fs, scale, clock, stretch)
    table = TableOptions(sep, decimal, skip_rows or 0)
    with reading(path, max_bytes=MAX_BYTES) as file:
        columns = with_units(name_channels(_read_channels(file, table)))
        pulses = [] if tachometer is None else choose(columns, [tachometer])
        chosen = choose(
            columns if channel is not None else [c for c in columns if c not in pulses], channel
        )
        check_lengths(chosen + pulses)
        samples, rate, time = settle_timing(chosen + pulses, fs, clock, stretch)
        signal = stack(chosen, samples)
        recording = Recording(
            signal if scale is None else signal * float(scale),
            rate.fs,
            tuple(column.name for column in chosen),
            {"recording": file.name},
            stack(pulses, samples)[0] if pulses else None,
            pulses_per_turn,
            units=units_of(chosen, units) if scale is None else units,
            time=time or time_from_name(file),
            fs_source=rate.source,
        ).in_units(units)
    if stretch == "longest" and (n_left_out := len(chosen[0].values) - signal.shape[1]):
        warnings.warn(
            f"{file}: samples {samples.start + 1} to {samples.stop} are its longest unbroken "
            f"stretch. The other {n_left_out} were left out.",
            stacklevel=2,
        )
    return recording


def _check_options(
    fs: float | None, scale: float | None, clock: str, stretch: int | str | None
) -> None:
    if fs is not None and not 0 < fs < math.inf:
        raise ValueError(f"fs must be a positive number of Hz, not {fs}.")
    if scale is not None and not 0 < scale < math.inf:
        raise ValueError(f"scale must be a positive number, not {scale}.")
    if clock not in ("check", "ignore"):
        raise ValueError(f"clock must be 'check' or 'ignore', not {clock!r}.")
    if clock == "ignore" and fs is None:
        raise ValueError("To ignore a file's clock, give its sampling rate as fs (--fs).")
    if stretch not in (None, "longest") and not str(stretch).isdecimal():
        raise ValueError(f"stretch must be 'longest' or a number from 0, not {stretch!r}.")


def _read_channels(file: Path, table: TableOptions) -> list[Column]:
    suffix = file.suffix.lower()
    if suffix in _AUDIO:
        # Tracks are never axes, and stay undecoded until they are chosen.
        return read_audio(file)
    if suffix in _READERS:
        return separate_axes(_READERS[suffix](file))
    read_table = read_workbook if suffix in sheets.SUFFIXES else read_text
    return separate_axes(read_table(file, table))
