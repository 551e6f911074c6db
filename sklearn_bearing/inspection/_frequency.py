"""The share of a model's answers that each frequency band accounts for."""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.fft import irfft, rfft
from sklearn.utils import check_array, check_consistent_length, column_or_1d, gen_batches

from sklearn_bearing._utils.arrays import Array, as_float, with_channel_axis
from sklearn_bearing._utils.params import HasMethods, Interval, validate_params
from sklearn_bearing._utils.random import Seed, Stream, make_generator

_SAMPLES_PER_CALL = 1 << 21


@dataclass(frozen=True, eq=False)
class FrequencyImportance:
    """What `frequency_importance` found. Importance is probability of the right class.

    Parameters
    ----------
    edges : ndarray of shape (n_bands + 1,)
        Limits of the bands in Hz.
    classes : ndarray of shape (n_classes,)
        The labels of the windows.
    by_class : ndarray of shape (n_classes, n_bands)
        What each band adds to the probability that a class's windows get their own label.
    standard_error : ndarray of shape (n_bands,)
        Of `importance`, from the random draws.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_bearing.inspection import FrequencyImportance
    >>> edges, by_class = np.array([0, 50, 100]), np.array([[0.0, 1.0], [0.5, 0.5]])
    >>> found = FrequencyImportance(edges, np.array(["a", "b"]), by_class, np.zeros(2))
    >>> found.frequencies, found.importance
    (array([25., 75.]), array([0.25, 0.75]))
    """

    edges: Array
    classes: Array
    by_class: Array
    standard_error: Array

    @property
    def frequencies(self) -> Array:
        """The centre of each band in Hz."""
        return (self.edges[:-1] + self.edges[1:]) / 2

    @property
    def importance(self) -> Array:
        """The mean of ``by_class`` over the classes, of shape (n_bands,)."""
        return self.by_class.mean(axis=0)

    def to_frame(self) -> pd.DataFrame:
        """Return a row for each band: its limits, its importance and that for each class."""
        overall = pd.DataFrame(
            {
                "low_hz": self.edges[:-1],
                "high_hz": self.edges[1:],
                "importance": self.importance,
                "standard_error": self.standard_error,
            }
        )
        return pd.concat([overall, pd.DataFrame(self.by_class.T, columns=self.classes)], axis=1)


@validate_params(
    {
        "model": [HasMethods(["predict"])],
        "fs": [Interval(Real, 0, None, closed="neither")],
        "n_bands": [Interval(Integral, 1, 512, closed="both")],
        "n_draws": [Interval(Integral, 2, None, closed="left")],
        "random_state": ["random_state"],
    },
    prefer_skip_nested_validation=True,
)
def frequency_importance(
    model: Any,
    X: ArrayLike,
    y: ArrayLike,
    fs: float,
    *,
    n_bands: int = 32,
    n_draws: int = 50,
    random_state: Seed = None,
) -> FrequencyImportance:
    """Measure which frequencies a fitted classifier tells its classes apart by.

    A window is turned into one of another class, band by band in random order, and each band is
    credited with the fall in the right class's probability at its turn. The mean over orders is
    its Shapley value. Bands that say the same share the credit, whereas muting one at a time
    gives none to any. The other window is first brought to the same median spectral level, since
    a gain belongs to no frequency.

    Parameters
    ----------
    model : classifier
        Fitted, and takes raw windows. Without ``predict_proba``, its labels count as certain.
    X : array-like of shape (n_windows, n_times) or (n_windows, n_channels, n_times)
        Windows, best not those it was trained on. A band is swapped in all channels at once.
    y : array-like of shape (n_windows,)
        Their labels, of two classes or more.
    fs : float
        Sampling rate in Hz.
    n_bands : int, default=32
        Equal bands from zero to half of `fs`, at most 512.
    n_draws : int, default=50
        Pairs of windows for each class. Each costs ``n_bands + 1`` predictions.
    random_state : int, RandomState or None, default=None
        Seed of the pairs and orders.

    Returns
    -------
    FrequencyImportance

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_bearing.inspection import frequency_importance
    >>> from sklearn_bearing.recipes import make_recipe
    >>> X, y = np.random.default_rng(0).normal(size=(40, 256)), np.arange(40) % 2
    >>> X[y == 1] += np.sin(2 * np.pi * 320 * np.arange(256) / 1000)
    >>> model = make_recipe("spectrum-lda").fit(X, y)
    >>> found = frequency_importance(model, X, y, fs=1000, n_bands=10, n_draws=5, random_state=0)
    >>> round(found.frequencies[found.importance.argmax()], -1).item()
    320.0
    """
    windows, labels = check_array(X, allow_nd=True, input_name="X"), column_or_1d(y)
    check_consistent_length(windows, labels)
    classes = _check_classes(model, labels)
    n_times = windows.shape[-1]
    if n_bands > n_times // 2:
        raise ValueError(f"Windows of {n_times} samples have at most {n_times // 2} bands.")
    band_of_bin = np.minimum(np.arange(n_times // 2 + 1) * 2 * n_bands // n_times, n_bands - 1)
    rng = make_generator(random_state, Stream.TESTING)
    draws_per_call = max(1, _SAMPLES_PER_CALL // (windows[0].size * (n_bands + 1)))

    credits = np.empty((len(classes), n_draws, n_bands))
    for label, of_class in zip(classes, credits, strict=True):
        own = rng.choice(np.flatnonzero(labels == label), n_draws)
        other = rng.choice(np.flatnonzero(labels != label), n_draws)
        turns = rng.permuted(np.tile(np.arange(n_bands), (n_draws, 1)), axis=1)
        for draws in gen_batches(n_draws, draws_per_call):
            steps = _morph(
                windows[own[draws]], windows[other[draws]], turns[draws, band_of_bin], n_bands
            )
            right = _probability(model, steps.reshape(-1, *windows.shape[1:]), label)
            falls = -np.diff(right.reshape(-1, n_bands + 1), axis=1)
            of_class[draws] = np.take_along_axis(falls, turns[draws], axis=1)

    variance = credits.var(axis=1, ddof=1).mean(axis=0) / (n_draws * len(classes))
    edges = np.linspace(0, fs / 2, n_bands + 1)
    return FrequencyImportance(edges, classes, credits.mean(axis=1), np.sqrt(variance))


def _check_classes(model: Any, labels: Array) -> Array:
    classes = np.unique(labels)
    if len(classes) < 2:
        raise ValueError("Importance compares windows of different classes, but y holds only one.")
    known = np.asarray(getattr(model, "classes_", classes)).tolist()
    if unknown := [label for label in classes.tolist() if label not in known]:
        raise ValueError(f"y holds {unknown}, but the model knows only {known}.")
    return classes


def _morph(own: Array, other: Array, turn_of_bin: Array, n_bands: int) -> Array:
    """Return ``(n_draws, n_bands + 1, n_channels, n_times)``: step k has k bands of `other`."""
    start, end = (rfft(with_channel_axis(as_float(each))) for each in (own, other))
    own_level, other_level = (np.median(np.abs(each), -1, keepdims=True) for each in (start, end))
    is_measured = (own_level > 0) & (other_level > 0)
    end *= np.divide(own_level, other_level, out=np.ones_like(own_level), where=is_measured)
    end[..., 0] = start[..., 0]  # an offset is no frequency either
    is_swapped = turn_of_bin[:, np.newaxis] < np.arange(n_bands + 1)[:, np.newaxis]
    spectra = np.where(is_swapped[:, :, np.newaxis], end[:, np.newaxis], start[:, np.newaxis])
    return irfft(spectra, own.shape[-1])


def _probability(model: Any, X: Array, label: Any) -> Array:
    if not hasattr(model, "predict_proba"):
        return (model.predict(X) == label).astype(float)
    return model.predict_proba(X)[:, list(model.classes_).index(label)]
