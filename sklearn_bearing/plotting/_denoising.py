"""A signal before and after denoising."""

from typing import Self

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from sklearn.base import clone

from sklearn_bearing.decomposition import vmd
from sklearn_bearing.denoising import ADDenoiser, ad_curve
from sklearn_bearing.plotting._canvas import as_signal, draw_power, draw_waveform, figure_or_new


class DenoisingDisplay:
    """The waveform and spectrum before and after denoising, and the Anderson-Darling curve.

    Parameters
    ----------
    signal, denoised : array-like of shape (n_times,)
        Before and after.
    curve : array-like of shape (n_modes,)
        From :func:`~sklearn_bearing.denoising.ad_curve`.
    fs : float
        Sampling rate in Hz.
    clean : array-like of shape (n_times,), optional
        The signal before noise was added to it. It is drawn too, with the gain in SNR.

    Attributes
    ----------
    axes_ : dict of str to Axes
        ``"waveform"``, ``"spectrum"`` and ``"curve"``.
    figure_ : Figure

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_bearing.denoising import ADDenoiser
    >>> from sklearn_bearing.plotting import DenoisingDisplay
    >>> signal = np.sin(np.arange(512) / 4) + np.random.default_rng(0).normal(size=512)
    >>> DenoisingDisplay.from_estimator(ADDenoiser(4), signal, fs=12_000).curve.shape
    (4,)
    """

    def __init__(
        self,
        signal: ArrayLike,
        denoised: ArrayLike,
        curve: ArrayLike,
        *,
        fs: float,
        clean: ArrayLike | None = None,
    ) -> None:
        self.signal = as_signal(signal)
        self.denoised = as_signal(denoised)
        self.curve = np.asarray(curve)
        self.fs = fs
        self.clean = None if clean is None else as_signal(clean)
        if self.clean is not None and len(self.clean) != len(self.signal):
            raise ValueError(f"clean has {len(self.clean)} samples, and signal {len(self.signal)}.")

    @classmethod
    def from_estimator(
        cls,
        denoiser: ADDenoiser,
        signal: ArrayLike,
        *,
        fs: float,
        clean: ArrayLike | None = None,
        figure: Figure | None = None,
    ) -> Self:
        """Denoise one 1-D `signal` with a copy of `denoiser`, and draw the result."""
        signal = as_signal(signal)
        denoised = clone(denoiser).fit_transform(signal[np.newaxis])
        modes, _ = vmd(signal, denoiser.n_modes, alpha=denoiser.alpha, solver=denoiser.solver)
        return cls(signal, denoised, ad_curve(modes), fs=fs, clean=clean).plot(figure=figure)

    def plot(self, *, figure: Figure | None = None) -> Self:
        """Draw in `figure`, or in a new one."""
        figure = figure_or_new(figure, 8, 5)
        axes = figure.subplot_mosaic([["waveform", "waveform"], ["spectrum", "curve"]])
        traces = [(self.signal, "0.7", "before"), (self.denoised, "C0", "after")]
        if self.clean is not None:
            traces.append((self.clean, "C1", "clean"))
            before, after = (np.mean((x - self.clean) ** 2) for x in (self.signal, self.denoised))
            with np.errstate(divide="ignore"):  # no noise was added, or none is left
                gain = 10 * np.log10(before / after)
            axes["waveform"].set_title(f"SNR gain {gain:.1f} dB, RMSE {after**0.5:.3g}", loc="left")
        for signal, color, label in traces:
            draw_waveform(axes["waveform"], signal, self.fs, color=color, label=label)
            draw_power(axes["spectrum"], signal, self.fs, 256, color=color)
        axes["waveform"].set(xlabel="Time (s)", ylabel="Amplitude")
        axes["waveform"].legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=3, frameon=False)
        numbers = np.arange(1, len(self.curve) + 1)
        axes["curve"].plot(numbers, self.curve, "o-")
        axes["curve"].set(xlabel="Mode", ylabel="AD distance to the last", xticks=numbers)
        self.axes_, self.figure_ = axes, figure
        return self
