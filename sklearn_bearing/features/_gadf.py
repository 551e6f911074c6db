"""The Gramian angular difference field."""

from numbers import Integral

import numpy as np

from sklearn_bearing._utils.arrays import Array, float_type, segment_means
from sklearn_bearing._utils.base import WindowTransformer
from sklearn_bearing._utils.blocks import map_blocks
from sklearn_bearing._utils.params import Interval
from sklearn_bearing.features._base import ratio


class GADF(WindowTransformer):
    """Turn each channel into the image ``sin(phi_i - phi_j)``, where ``phi = arccos x``.

    ``x`` is the channel scaled to [-1, 1] and shortened by segment means. The output has shape
    ``(n_windows, n_channels * size, size)``: the channels' images one above the other.

    Parameters
    ----------
    size : int, default=64
        Side of an image.
    segment : int or None, default=None
        Samples in each mean. None spreads the segments over the whole window, which averages
        away every frequency above ``size / 2`` cycles per window. A number keeps more of them,
        and uses only the first ``size * segment`` samples.

    Examples
    --------
    >>> from sklearn_bearing import GADF
    >>> GADF(size=3).fit_transform([[5.0, 6.0, 7.0]]).round(3)
    array([[[ 0.,  1.,  0.],
            [-1.,  0.,  1.],
            [ 0., -1.,  0.]]])
    """

    _parameter_constraints = {
        "size": [Interval(Integral, 2, None, closed="left")],
        "segment": [Interval(Integral, 1, None, closed="left"), None],
    }

    def __init__(self, size: int = 64, *, segment: int | None = None) -> None:
        self.size = size
        self.segment = segment

    def _transform(self, X: Array) -> Array:
        images = np.empty((len(X), self.window_shape_[0], self.size, self.size), float_type(X))

        def fill(block: Array, rows: slice) -> None:
            low, span = block.min(axis=-1, keepdims=True), np.ptp(block, axis=-1, keepdims=True)
            used = block if self.segment is None else block[..., : self.size * self.segment]
            cosine = segment_means(2 * ratio(used - low, span) - 1, self.size).clip(-1, 1)
            product = np.sqrt(1 - cosine**2)[..., np.newaxis] * cosine[..., np.newaxis, :]
            images[rows] = product - product.swapaxes(-1, -2) + 0.0

        map_blocks(fill, X)
        return images.reshape(len(X), -1, self.size)
