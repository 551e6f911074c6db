"""The evidence behind a diagnosis."""

from typing import Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from sklearn_bearing.diagnosis import Diagnosis
from sklearn_bearing.plotting._canvas import (
    as_signal,
    draw_power,
    draw_trace,
    draw_waveform,
    figure_or_new,
)

STYLES = {"inner": ("C3", "--"), "outer": ("C2", "-."), "ball": ("C4", ":"), "cage": ("C1", "-")}
N_HARMONICS = 3


class DiagnosisDisplay:
    """The waveform, the demodulated band, and the envelope spectrum with the fault frequencies.

    Parameters
    ----------
    diagnosis : Diagnosis
        From :func:`~sklearn_bearing.diagnosis.diagnose`.
    signal : array-like of shape (n_times,)
        The signal that was diagnosed.
    fs : float
        Sampling rate in Hz.

    Attributes
    ----------
    axes_ : dict of str to Axes
        ``"waveform"``, ``"band"`` and ``"envelope"``.
    figure_ : Figure

    Examples
    --------
    >>> from sklearn_bearing.datasets import make_recordings
    >>> from sklearn_bearing.diagnosis import diagnose
    >>> from sklearn_bearing.plotting import DiagnosisDisplay
    >>> [pump] = make_recordings(faults=["inner"], severities=[2], loads=[0], random_state=0)
    >>> diagnosis = diagnose(pump.signal, pump.fs, 1800, "6205")
    >>> list(DiagnosisDisplay(diagnosis, pump.signal, fs=pump.fs).plot().axes_)
    ['waveform', 'band', 'envelope']
    """

    def __init__(self, diagnosis: Diagnosis, signal: ArrayLike, *, fs: float) -> None:
        self.diagnosis = diagnosis
        self.signal = as_signal(signal)
        self.fs = fs

    def plot(self, *, figure: Figure | None = None) -> Self:
        """Draw in `figure`, or in a new one."""
        figure = figure_or_new(figure, 6.4, 7)
        axes = figure.subplot_mosaic(
            [["waveform"], ["band"], ["envelope"]], height_ratios=[2, 2, 3]
        )
        draw_waveform(axes["waveform"], self.signal, self.fs, color="0.3")
        axes["waveform"].set(xlabel="Time (s)", ylabel="Amplitude")
        low, high = self.diagnosis.band
        draw_power(axes["band"], self.signal, self.fs, 1024, color="0.3")
        axes["band"].axvspan(low, high, color="C0", alpha=0.2, linewidth=0)
        axes["band"].set_title(f"Demodulated band: {low:.0f} to {high:.0f} Hz", size="medium")
        self._draw_envelope(axes["envelope"])
        figure.align_ylabels()
        self.axes_, self.figure_ = axes, figure
        return self

    def _draw_envelope(self, ax: Axes) -> None:
        diagnosis = self.diagnosis
        faults = diagnosis.bearing.frequencies(diagnosis.rpm)
        top = (N_HARMONICS + 0.5) * max(faults.values())
        shown = diagnosis.frequencies <= top
        draw_trace(ax, diagnosis.frequencies[shown], diagnosis.spectrum[shown], color="0.15")
        for fault, frequency in faults.items():
            color, dashes = STYLES[fault]
            ax.vlines(
                frequency * np.arange(1, N_HARMONICS + 1),
                0,
                1,
                transform=ax.get_xaxis_transform(),
                colors=color,
                linestyles=dashes,  # type: ignore[arg-type]
                linewidth=1,
                alpha=0.7,
                zorder=1,
                label=f"{fault}, {frequency:.1f} Hz",
            )
        if peaks := [(p.frequency, p.depth) for p in diagnosis.peaks if p.frequency <= top]:
            ax.plot(*zip(*peaks, strict=True), "o", color="C0", fillstyle="none", label="evidence")
        ax.set(xlabel="Frequency (Hz)", ylabel="Squared envelope", xlim=(0, top), ylim=(0, None))
        ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, frameon=False)
