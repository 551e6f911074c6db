"""Cut recordings into windows."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
import pandas as pd

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing._utils.params import Interval, validate_params
from sklearn_bearing.datasets._cuts import Cut, Spacing, cut_by_angle, cut_by_time
from sklearn_bearing.io import Recording

DEFAULT_LENGTH = 2048
MAX_BYTES = 16 << 30
COLUMNS = ("recording", "start", "stop", "label", "load", "rpm", "bearing_id", "fault")


@dataclass(eq=False, repr=False)
class Windows:
    """Windows of equal length, with their labels and where each came from.

    Indexing with a mask, a slice or row numbers gives the `Windows` of those rows.

    Parameters
    ----------
    X : ndarray of shape (n_windows, n_times) or (n_windows, n_channels, n_times)
        The windows; 2-D where there is one channel.
    y : ndarray of shape (n_windows,)
        Each window's label.
    fs : float
        Sampling rate in Hz.
    meta : DataFrame
        A row per window: ``recording``, ``start`` and ``stop`` (in samples at `fs`), ``label``,
        ``load``, ``rpm``, ``bearing_id``, ``fault``, and the recordings' other keys. A
        recording's own ``start`` or ``stop`` becomes ``recording_start`` or ``recording_stop``.
    n_standstill : int, default=0
        How many windows were left out because the tachometer showed no rotation.
    samples_per_turn : int, optional
        Set where `X` is sampled by shaft angle. `fs` then describes ``start`` and ``stop`` only.

    Examples
    --------
    >>> from sklearn_bearing.datasets import cut_windows, make_recordings
    >>> windows = cut_windows(make_recordings(random_state=0))
    >>> windows[windows.y == "normal"].meta["fault"].unique().tolist()
    ['normal']
    """

    X: Array
    y: Array
    fs: float
    meta: pd.DataFrame
    n_standstill: int = 0
    samples_per_turn: int | None = None

    def __len__(self) -> int:
        return len(self.X)

    def __getitem__(self, rows: Any) -> Self:
        rows = np.atleast_1d(np.arange(len(self))[rows])
        meta = self.meta.iloc[rows].reset_index(drop=True)
        return replace(self, X=self.X[rows], y=self.y[rows], meta=meta)

    def __repr__(self) -> str:
        return f"<Windows of shape {self.X.shape} at {self.fs:g} Hz>"


@validate_params(
    {
        "length": [Interval(Integral, 1, None, closed="left")],
        "step": [Interval(Integral, 1, None, closed="left"), None],
        "n_per_recording": [Interval(Integral, 1, None, closed="left"), None],
        "fs": [Interval(Real, 0, None, closed="neither"), None],
        "samples_per_turn": [Interval(Integral, 1, None, closed="left"), None],
    },
    prefer_skip_nested_validation=True,
)
def cut_windows(
    recordings: Iterable[Recording] | Recording,
    length: int = DEFAULT_LENGTH,
    step: int | None = None,
    n_per_recording: int | None = None,
    fs: float | None = None,
    *,
    samples_per_turn: int | None = None,
) -> Windows:
    """Cut recordings into windows, at one sampling rate.

    Rows follow the order of `recordings`, and time within each. Where a recording has a
    tachometer, each window's ``rpm`` is measured, and windows at standstill are left out and
    counted. A request for over 16 GiB of windows is refused.

    Parameters
    ----------
    recordings : list of Recording
        Each with the same number of channels, and at least one window long.
    length : int, default=2048
        Samples per window. `choose_length` finds one that holds a turn of the shaft.
    step : int, optional
        Samples from one window's start to the next. The default is `length`.
    n_per_recording : int, optional
        Spread this many windows evenly over each recording, overlapping if they must.
        With `step`, keep at most this many, from the start.
    fs : float, optional
        Low-pass and resample to this rate in Hz. The default is the recordings' lowest.
    samples_per_turn : int, optional
        Sample by shaft angle, so that a fault repeats after the same number of samples at any
        speed. Each recording needs a tachometer, or else a constant ``rpm`` in its `meta`.

    Returns
    -------
    Windows
        In float32 if every recording is, and else in float64.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_bearing.datasets import cut_windows
    >>> from sklearn_bearing.io import Recording
    >>> recording = Recording(np.ones(48_000), fs=48_000, meta={"label": "normal"})
    >>> cut_windows([recording], length=4000, fs=12_000).meta["start"].tolist()
    [0, 4000, 8000]
    """
    recordings = _listed(recordings)
    names = _names(recordings)
    fs = _common_rate(recordings, fs)
    spacing = Spacing(int(length), step, n_per_recording)
    n_channels = len(recordings[0].signal)
    dtype = np.result_type(*{recording.signal.dtype for recording in recordings})
    room = MAX_BYTES // (n_channels * spacing.length * dtype.itemsize)

    cuts = []
    for name, recording in zip(names, recordings, strict=True):
        try:
            _check_signal(recording, n_channels)
            if samples_per_turn is None:
                cuts.append(cut_by_time(recording, fs, spacing, room))
            else:
                cuts.append(cut_by_angle(recording, fs, spacing, room, samples_per_turn))
        except ValueError as error:
            raise ValueError(f"Cannot cut {name} into windows. {error}") from error
        room -= len(cuts[-1].start)

    meta = _describe(recordings, names, cuts)
    if meta.empty:
        raise ValueError(f"The tachometer shows standstill in every window of {', '.join(names)}.")
    X = np.empty((len(meta), n_channels, spacing.length), dtype=dtype)
    for row, window in enumerate(window for cut in cuts for window in cut.windows):
        X[row] = window
    return Windows(
        X=X[:, 0] if n_channels == 1 else X,
        y=np.repeat([r.meta.get("label") for r in recordings], [len(cut.start) for cut in cuts]),
        fs=fs,
        meta=meta,
        n_standstill=sum(cut.n_standstill for cut in cuts),
        samples_per_turn=samples_per_turn,
    )


def choose_length(recordings: Iterable[Recording] | Recording, fs: float | None = None) -> int:
    """Choose a window length that holds a turn of the slowest shaft.

    Parameters
    ----------
    recordings : list of Recording
        Those without a positive ``rpm`` in their `meta` have no say.
    fs : float, optional
        The windows' rate in Hz. The default is the recordings' lowest.

    Returns
    -------
    int
        2048, or the next power of two that holds one turn.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_bearing.datasets import choose_length
    >>> from sklearn_bearing.io import Recording
    >>> choose_length([Recording(np.ones(51_200), fs=51_200, meta={"rpm": 600})])
    8192
    """
    recordings = _listed(recordings)
    speeds = pd.to_numeric([recording.meta.get("rpm") for recording in recordings], errors="coerce")
    turn = 60 * _common_rate(recordings, fs) / speeds[speeds > 0].astype(float).min(initial=np.inf)
    return 2 ** int(np.ceil(np.log2(max(turn, DEFAULT_LENGTH))))


def _listed(recordings: Iterable[Recording] | Recording) -> list[Recording]:
    listed = [recordings] if isinstance(recordings, Recording) else list(recordings)
    if not listed or not all(isinstance(recording, Recording) for recording in listed):
        raise ValueError("recordings must be a list of at least one Recording.")
    return listed


def _common_rate(recordings: list[Recording], fs: float | None) -> float:
    return min(recording.fs for recording in recordings) if fs is None else float(fs)


def _names(recordings: list[Recording]) -> list[str]:
    names = [str(r.meta.get("recording", f"recording-{i}")) for i, r in enumerate(recordings)]
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise ValueError(
            f"{count} recordings are named {name}. Splits tell recordings apart by "
            "meta['recording'], so give each a name of its own."
        )
    return names


def _check_signal(recording: Recording, n_channels: int) -> None:
    if len(recording.signal) != n_channels:
        raise ValueError(
            f"It has {len(recording.signal)} channels, but the first recording has {n_channels}."
        )
    if not np.isfinite(recording.signal).all():
        raise ValueError("It holds NaN or infinite samples.")


def _describe(recordings: list[Recording], names: list[str], cuts: list[Cut]) -> pd.DataFrame:
    known = pd.DataFrame([dict.fromkeys(COLUMNS[3:]) | r.meta for r in recordings])
    known = known.rename(columns={"start": "recording_start", "stop": "recording_stop"})
    meta = known.assign(recording=names).iloc[
        np.repeat(np.arange(len(cuts)), [len(cut.start) for cut in cuts])
    ]
    meta = meta.reset_index(drop=True).assign(
        start=np.concatenate([cut.start for cut in cuts]),
        stop=np.concatenate([cut.stop for cut in cuts]),
        rpm=np.concatenate([cut.rpm for cut in cuts]),
    )
    return meta[[*COLUMNS, *(key for key in meta if key not in COLUMNS)]]
