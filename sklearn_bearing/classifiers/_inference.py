"""Run a torch model over windows."""

from collections.abc import Callable

import numpy as np
import torch
from sklearn.utils import gen_batches
from torch import Tensor

from sklearn_bearing._utils.arrays import Array, as_float, with_channel_axis

_BLOCK_SAMPLES = 1 << 18


def infer(function: Callable[[Array], Tensor], windows: Array) -> Array:
    """Apply `function` to blocks of shape ``(n, n_channels, n_times)``, and join its rows.

    torch rounds a row by its place in the batch. The windows therefore go in an order that
    their samples set, so that shuffling them changes no bit of the result.
    """
    windows = with_channel_axis(windows)
    order = np.lexsort(windows[:, 0, :4].T)
    batches = gen_batches(len(order), max(1, _BLOCK_SAMPLES // windows[0].size))
    with torch.inference_mode():
        outputs = [function(as_float(windows[order[rows]])).cpu().numpy() for rows in batches]
    return np.concatenate(outputs)[np.argsort(order)]
