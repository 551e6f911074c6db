"""Importance against frequency."""

from typing import Any, Self

from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from sklearn_bearing.inspection import FrequencyImportance, frequency_importance
from sklearn_bearing.plotting._canvas import axes_or_new, literal, markers


class FrequencyImportanceDisplay:
    """The frequencies that a model reads: bars for all classes together, and a line for each.

    Parameters
    ----------
    result : FrequencyImportance
        What `frequency_importance` returned.

    Attributes
    ----------
    ax_ : Axes
    figure_ : Figure

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_bearing.plotting import FrequencyImportanceDisplay
    >>> from sklearn_bearing.recipes import make_recipe
    >>> X, y = np.random.default_rng(0).normal(size=(8, 256)), ["inner", "outer"] * 4
    >>> model = make_recipe("spectrum-lda").fit(X, y)
    >>> display = FrequencyImportanceDisplay.from_estimator(model, X, y, fs=1000, n_draws=2)
    >>> display.ax_.get_xlabel()
    'Frequency (Hz)'
    """

    def __init__(self, result: FrequencyImportance) -> None:
        self.result = result

    @classmethod
    def from_estimator(
        cls,
        model: Any,
        X: ArrayLike,
        y: ArrayLike,
        fs: float,
        *,
        by_class: bool = False,
        ax: Axes | None = None,
        **options: Any,
    ) -> Self:
        """Measure a fitted model with `frequency_importance`, and draw the result.

        Parameters
        ----------
        model : classifier
            Fitted, and takes raw windows.
        X : array-like of shape (n_windows, n_times) or (n_windows, n_channels, n_times)
            Windows.
        y : array-like of shape (n_windows,)
            Their labels.
        fs : float
            Sampling rate in Hz.
        by_class : bool, default=False
            Whether to add a line for each class.
        ax : Axes, optional
            Where to draw. The default is a new figure.
        **options
            Passed to `frequency_importance`.

        Returns
        -------
        FrequencyImportanceDisplay
        """
        return cls(frequency_importance(model, X, y, fs, **options)).plot(by_class=by_class, ax=ax)

    def plot(self, *, by_class: bool = False, ax: Axes | None = None) -> Self:
        """Draw the bands, with error bars of two standard errors.

        Parameters
        ----------
        by_class : bool, default=False
            Whether to add a line for each class.
        ax : Axes, optional
            Where to draw. The default is a new figure.

        Returns
        -------
        self
        """
        ax, result = axes_or_new(ax), self.result
        width = result.edges[1] - result.edges[0]
        heights, errors = 100 * result.importance, 200 * result.standard_error
        ax.bar(result.frequencies, heights, 0.9 * width, yerr=errors, color="0.75", ecolor="0.3")
        if by_class:
            lines = [
                ax.plot(result.frequencies, 100 * row, marker=marker, markersize=3, lw=1)[0]
                for row, marker in zip(result.by_class, markers(), strict=False)
            ]
            ax.legend(lines, [literal(label) for label in result.classes])
        ax.set(xlabel="Frequency (Hz)", ylabel="Probability of the right class (points)")
        ax.set_xlim(result.edges[0], result.edges[-1])
        self.ax_, self.figure_ = ax, ax.figure
        return self
