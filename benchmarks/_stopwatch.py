"""Wall-clock timing for the speed tables."""

from collections.abc import Callable
from functools import partial
from timeit import Timer
from typing import Any, NamedTuple

import numpy as np

Contestant = tuple[Callable[[np.ndarray], Any], np.ndarray]


class Timing(NamedTuple):
    """What a call returned, and its time per window in each repeat."""

    result: np.ndarray
    ms: np.ndarray


def race(contestants: dict[str, Contestant], repeats: int = 5) -> dict[str, Timing]:
    """Time each ``function(X)`` in turn, so that a slow spell of the machine hits all alike.

    A quick one is called for at least 0.2 s, or a single pause would decide its time.
    """
    results = {name: function(X) for name, (function, X) in contestants.items()}
    ms = {name: [] for name in contestants}
    for _ in range(repeats):
        for name, (function, X) in contestants.items():
            n_calls, seconds = Timer(partial(function, X)).autorange()
            ms[name].append(1e3 * seconds / n_calls / len(X))
    return {name: Timing(np.asarray(results[name]), np.array(ms[name])) for name in contestants}


def speed_columns(timing: Timing, modewise: Timing) -> dict[str, str]:
    """Return the median time, and the median and range of the repeats' speeds over modewise."""
    speeds = modewise.ms / timing.ms
    spread = "" if timing is modewise else f" ({speeds.min():.3g}-{speeds.max():.3g})"
    return {
        "ms per window": f"{np.median(timing.ms):.3g}",
        "Speed, modewise = 1": f"{np.median(speeds):.3g}{spread}",
    }
