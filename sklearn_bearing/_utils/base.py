"""The base of transformers that treat each window on its own."""

from abc import ABC, abstractmethod
from typing import Any, Self

from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing._utils.params import check_params
from sklearn_bearing._utils.validation import check_windows


class WindowTransformer(TransformerMixin, BaseEstimator, ABC):
    """A transformer that learns nothing from the data but the shape of a window."""

    _parameter_constraints: dict[str, Any] = {}

    @property
    def is_windowwise(self) -> bool:
        """Whether a window's output depends on it alone, so it can be computed before a split."""
        return True

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Check the parameters and record the shape of a window.

        Parameters
        ----------
        X : array-like of shape (n_windows, n_times) or (n_windows, n_channels, n_times)
            Windows, in any units.
        y : None
            Ignored.

        Returns
        -------
        self
        """
        check_params(self)
        check_windows(self, X, reset=True)
        self._prepare()
        return self

    def transform(self, X: ArrayLike) -> Array:
        """Transform each window.

        Parameters
        ----------
        X : array-like of shape (n_windows, n_times) or (n_windows, n_channels, n_times)
            Windows of the shape seen in `fit`.

        Returns
        -------
        ndarray
            One entry per window, in the shape that the class describes.
        """
        check_is_fitted(self)
        return self._transform(check_windows(self, X, reset=False))

    def set_output(self, *, transform: str | None = None) -> Self:
        """Choose the container of named features. Windows, modes and images stay arrays.

        Parameters
        ----------
        transform : {"default", "pandas", "polars"}, optional
            As in scikit-learn. None changes nothing.

        Returns
        -------
        self
        """
        if hasattr(self, "get_feature_names_out"):
            super().set_output(transform=transform)
        return self

    def _prepare(self) -> None:
        """Set any fitted attributes that follow from the parameters and ``window_shape_``."""

    @abstractmethod
    def _transform(self, X: Array) -> Array:
        """Transform checked windows, which are 2-D or 3-D and of any numeric type."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
