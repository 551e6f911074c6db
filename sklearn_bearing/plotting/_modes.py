"""A signal's modes beside their spectra."""

from typing import Self

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from scipy.signal import periodogram
from sklearn.base import BaseEstimator, clone

from sklearn_bearing.plotting._canvas import as_signal, draw_trace, draw_waveform, figure_or_new


class ModesDisplay:
    """A signal and its modes, a row each: the waveform, and its amplitude spectrum.

    Parameters
    ----------
    signal : array-like of shape (n_times,)
        The signal.
    modes : array-like of shape (n_modes, n_times)
        Its modes.
    fs : float
        Sampling rate in Hz.

    Attributes
    ----------
    axes_ : ndarray of Axes, of shape (n_modes + 1, 2)
    figure_ : Figure

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_bearing.decomposition import VMDTransformer
    >>> from sklearn_bearing.plotting import ModesDisplay
    >>> signal = np.sin(np.arange(512) / 8) + np.sin(np.arange(512))
    >>> ModesDisplay.from_estimator(VMDTransformer(2), signal, fs=12_000).axes_.shape
    (3, 2)
    """

    def __init__(self, signal: ArrayLike, modes: ArrayLike, *, fs: float) -> None:
        self.signal = as_signal(signal)
        self.modes = np.asarray(modes)
        self.fs = fs

    @classmethod
    def from_estimator(
        cls,
        transformer: BaseEstimator,
        signal: ArrayLike,
        *,
        fs: float,
        figure: Figure | None = None,
    ) -> Self:
        """Decompose one 1-D `signal` with a copy of `transformer`, and draw the result."""
        modes = clone(transformer).fit_transform(as_signal(signal)[np.newaxis])[0]
        return cls(signal, modes, fs=fs).plot(figure=figure)

    def plot(self, *, figure: Figure | None = None) -> Self:
        """Draw in `figure`, or in a new one."""
        rows = np.vstack([self.signal, self.modes])
        figure = figure_or_new(figure, 8, 0.8 + 0.95 * len(rows))
        axes = figure.subplots(len(rows), 2, sharex="col", squeeze=False)
        frequencies, power = periodogram(rows, self.fs, window="hann", scaling="spectrum")
        for number, (left, right) in enumerate(axes):
            color = "C0" if number else "0.3"
            draw_waveform(left, rows[number], self.fs, color=color)
            draw_trace(right, frequencies, np.sqrt(2 * power[number]), color=color)
            left.set_ylabel(f"Mode {number}" if number else "Signal")
        axes[-1, 0].set_xlabel("Time (s)")
        axes[-1, 1].set_xlabel("Frequency (Hz)")
        figure.align_ylabels()
        self.axes_, self.figure_ = axes, figure
        return self
