"""The base of transformers that give each window one row of named features."""

from abc import abstractmethod

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from sklearn_bearing._utils.arrays import Array, float_type
from sklearn_bearing._utils.base import WindowTransformer
from sklearn_bearing._utils.blocks import map_blocks


class ChannelFeatures(WindowTransformer):
    """Compute the same features for each channel, and lay them side by side."""

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> Array:
        """Return the name of each output column, such as ``ch0_rms``.

        Parameters
        ----------
        input_features : None
            Ignored: the inputs are samples, and no feature belongs to one of them.

        Returns
        -------
        ndarray of str objects
        """
        check_is_fitted(self)
        channels = range(self.window_shape_[0])
        return np.array([f"ch{i}_{name}" for i in channels for name in self._names()], dtype=object)

    @abstractmethod
    def _names(self) -> list[str]:
        """Name the features of one channel."""

    @abstractmethod
    def _features(self, block: Array) -> Array:
        """Map ``(n, n_channels, n_times)`` to ``(n, n_channels, n_features)``."""

    def _transform(self, X: Array) -> Array:
        blocks = map_blocks(lambda block, _: self._features(block), X)
        return np.concatenate(blocks, dtype=float_type(X)).reshape(len(X), -1)


def centred(block: Array) -> Array:
    """Remove each signal's mean."""
    return block - block.mean(axis=-1, keepdims=True)


def ratio(numerator: Array, denominator: Array) -> Array:
    """Divide, giving zero where a flat signal leaves nothing to divide by."""
    return numerator / np.where(denominator > 0, denominator, np.inf)
