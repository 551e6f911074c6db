"""An evaluation's confusion matrix, in scikit-learn's own display."""

import numpy as np
from matplotlib.axes import Axes
from sklearn.metrics import ConfusionMatrixDisplay

from sklearn_bearing.model_selection import Evaluation
from sklearn_bearing.plotting._canvas import axes_or_new, literal

MOST_ANNOTATED = 20


def plot_confusion(
    evaluation: Evaluation,
    model: str | None = None,
    snr_db: float = np.inf,
    *,
    ax: Axes | None = None,
) -> ConfusionMatrixDisplay:
    """Draw what share of each true label went to each predicted label, in per cent.

    Parameters
    ----------
    evaluation : Evaluation
        From :func:`~sklearn_bearing.model_selection.evaluate`.
    model : str, optional
        The model's name. The default is the first.
    snr_db : float, default=inf
        One of the noise levels evaluated.
    ax : Axes, optional
        Where to draw. The default is a new figure.

    Returns
    -------
    sklearn.metrics.ConfusionMatrixDisplay

    Examples
    --------
    >>> from sklearn_bearing.plotting import plot_confusion
    >>> from sklearn_bearing.workflows import evaluate_recipes, load_data
    >>> result = evaluate_recipes(load_data(n_per_recording=4), ["spectrum-lda"])
    >>> plot_confusion(result).confusion_matrix.shape
    (4, 4)
    """
    counts = evaluation.confusion_matrix(model, snr_db)
    shares = 100 * counts.div(counts.sum(axis=1).clip(lower=1), axis=0)
    display = ConfusionMatrixDisplay(shares.to_numpy(), display_labels=[*map(literal, counts)])
    return display.plot(
        ax=axes_or_new(ax),
        cmap="Blues",
        colorbar=len(counts) > MOST_ANNOTATED,
        include_values=len(counts) <= MOST_ANNOTATED,
        values_format=".0f",
        xticks_rotation="vertical" if len(counts) > 4 else "horizontal",
        im_kw={"vmin": 0, "vmax": 100},
        text_kw={"fontsize": min(10, 120 / len(counts))},
    )
