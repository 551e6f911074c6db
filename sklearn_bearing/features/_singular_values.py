"""Singular values of a decomposition, block by block."""

from numbers import Integral

import numpy as np

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing._utils.base import WindowTransformer
from sklearn_bearing._utils.blocks import map_blocks
from sklearn_bearing._utils.params import Interval


class SingularValues(WindowTransformer):
    """Cut the matrix of channels by times into blocks, and stack each block's singular values.

    The output has shape ``(n_windows, n_channels, n_blocks)``, largest value first, in the
    units of `X`. The last block is padded with zeros.

    Parameters
    ----------
    n_blocks : int, default=16
        Blocks along time.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_bearing import SingularValues
    >>> SingularValues(n_blocks=2).fit_transform(np.ones((1, 2, 4))).round(3)
    array([[[2., 2.],
            [0., 0.]]])
    """

    _parameter_constraints = {"n_blocks": [Interval(Integral, 1, None, closed="left")]}

    def __init__(self, n_blocks: int = 16) -> None:
        self.n_blocks = n_blocks

    def _transform(self, X: Array) -> Array:
        return np.concatenate(map_blocks(self._singular_values, X))

    def _singular_values(self, windows: Array, _: slice) -> Array:
        n_windows, n_channels, n_times = windows.shape
        # At least as wide as tall, so that every block has one value per channel.
        width = max(n_channels, -(-n_times // self.n_blocks))
        padded = np.pad(windows, ((0, 0), (0, 0), (0, width * self.n_blocks - n_times)))
        blocks = padded.reshape(n_windows, n_channels, self.n_blocks, width).swapaxes(1, 2)
        return np.linalg.svd(blocks, compute_uv=False).swapaxes(1, 2)
