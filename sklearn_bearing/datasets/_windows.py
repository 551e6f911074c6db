"""Labelled windows, and where each came from."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sklearn_bearing._utils.arrays import Array, as_float
from sklearn_bearing._utils.validation import check_time_is_last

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
    channels : tuple of str, optional
        The channels' names.
    units : tuple of str, optional
        The channels' units, where the recordings state them.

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
    channels: tuple[str, ...] = ()
    units: tuple[str | None, ...] | None = None

    @classmethod
    def from_arrays(cls, X: ArrayLike, y: ArrayLike, fs: float, **columns: ArrayLike) -> Self:
        """Describe windows that were cut elsewhere.

        Parameters
        ----------
        X : array-like of shape (n_windows, n_times) or (n_windows, n_channels, n_times)
            The windows.
        y : array-like of shape (n_windows,)
            Their labels.
        fs : float
            Sampling rate in Hz.
        **columns
            Columns of `meta`, such as ``load`` or ``rpm``: a value per window, or one for all.
            Without ``recording``, windows that agree in label, load and bearing, or else in
            label and speed, count as one recording. Without ``start``, a recording's windows
            are taken to follow one another, so give it if they overlap: splits rely on it.

        Returns
        -------
        Windows

        Examples
        --------
        >>> import numpy as np
        >>> from sklearn_bearing.datasets import Windows
        >>> windows = Windows.from_arrays(np.eye(4, 100), list("aabb"), 12_000, load=[0, 0, 0, 1])
        >>> windows.meta[["recording", "start"]].values.tolist()
        [['a 0', 0], ['a 0', 100], ['b 0', 0], ['b 1', 0]]
        """
        windows, labels = as_float(X), np.asarray(y)
        if windows.ndim not in (2, 3) or windows.size == 0:
            raise ValueError(f"X must hold windows, in two or three axes, not {windows.shape}.")
        check_time_is_last(windows)
        if not 0 < fs < np.inf:
            raise ValueError(f"fs must be a positive number of Hz, not {fs}.")
        given = {name: np.asarray(values) for name, values in (columns | {"label": y}).items()}
        for name, values in given.items():
            if values.shape != (len(windows),) and (values.ndim or name == "label"):
                raise ValueError(f"{name} has shape {values.shape}, for {len(windows)} windows.")

        meta = pd.DataFrame({name: values[()] for name, values in given.items()})
        if "recording" not in meta:
            condition = "load" if "load" in meta else "rpm"
            parts = meta.filter(["label", condition, "bearing_id"]).map(str)
            meta["recording"] = list(map(" ".join, parts.to_numpy()))
        length = windows.shape[-1]
        if "start" not in meta:
            meta["start"] = meta.groupby("recording").cumcount() * length
        meta["stop"] = meta["start"] + length
        meta = meta.reindex(columns=[*COLUMNS, *(name for name in meta if name not in COLUMNS)])
        return cls(windows, labels, float(fs), meta)

    def __len__(self) -> int:
        return len(self.X)

    def __getitem__(self, rows: Any) -> Self:
        rows = np.atleast_1d(np.arange(len(self))[rows])
        meta = self.meta.iloc[rows].reset_index(drop=True)
        return replace(self, X=self.X[rows], y=self.y[rows], meta=meta)

    def __repr__(self) -> str:
        return f"<Windows of shape {self.X.shape} at {self.fs:g} Hz>"
