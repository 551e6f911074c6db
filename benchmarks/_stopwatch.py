"""Wall-clock timing for the speed tables."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np


def timed(function: Callable[[np.ndarray], Any], X: np.ndarray, repeats: int = 3):
    """Return ``function(X)`` and its best time per window in ms, after a call on one window."""
    function(X[:1])
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = function(X)
        seconds.append(time.perf_counter() - start)
    return np.asarray(result), 1e3 * min(seconds) / len(X)
