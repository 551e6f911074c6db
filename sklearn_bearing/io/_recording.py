"""One continuous measurement."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sklearn_bearing._utils.arrays import Array, as_float


@dataclass(eq=False)
class Recording:
    """A vibration signal with its sampling rate and what is known about it.

    Parameters
    ----------
    signal : ndarray of shape (n_channels, n_times) or (n_times,)
        The samples, in any units. Stored as channels by times, in float32 or float64.
    fs : float
        Sampling rate in Hz.
    channels : tuple of str, optional
        One name per channel. The default is ``"0"``, ``"1"`` and so on.
    meta : dict, optional
        What is known: ``recording`` (a unique name), ``label``, ``fault`` (the type, without
        its size), ``load``, ``rpm``, ``bearing_id``, and any keys of your own.
    tachometer : ndarray of shape (n_times,), optional
        A pulse train sampled with the signal.
    pulses_per_turn : int, default=1
        Tachometer pulses per turn of the shaft.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_bearing.io import Recording
    >>> recording = Recording(np.zeros(6000), fs=12_000, meta={"label": "normal"})
    >>> recording.signal.shape, recording.duration
    ((1, 6000), 0.5)
    """

    signal: Array
    fs: float
    channels: tuple[str, ...] = ()
    meta: dict[str, Any] = field(default_factory=dict)
    tachometer: Array | None = None
    pulses_per_turn: int = 1

    def __post_init__(self) -> None:
        self.signal = np.atleast_2d(as_float(self.signal))
        if self.signal.ndim != 2:
            raise ValueError(f"signal must be channels by times, not {self.signal.shape}.")
        if self.fs is None or not 0 < self.fs < np.inf:
            raise ValueError(f"fs must be a positive number of Hz, not {self.fs}.")
        self.fs = float(self.fs)
        n_channels, n_times = self.signal.shape
        self.channels = tuple(self.channels) or tuple(map(str, range(n_channels)))
        if len(self.channels) != n_channels:
            raise ValueError(f"{len(self.channels)} channel names for {n_channels} channels.")
        if self.tachometer is not None and np.shape(self.tachometer) != (n_times,):
            raise ValueError(
                f"The tachometer has shape {np.shape(self.tachometer)}, "
                f"but the signal has {n_times} samples."
            )

    @property
    def duration(self) -> float:
        """Length in seconds."""
        return self.signal.shape[1] / self.fs
