"""A grey-wolf search with the whale algorithm's spiral move."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import OptimizeResult

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing._utils.random import Seed, Stream, make_generator


def wgwoa(
    function: Callable[[Array], float],
    bounds: Sequence[tuple[float, float]],
    *,
    n_wolves: int = 10,
    n_iter: int = 10,
    random_state: Seed = None,
) -> OptimizeResult:
    """Minimise a function within bounds by the whale and grey-wolf algorithm (WGWOA).

    In each round every wolf either closes in on the three best points found so far, or spirals
    around the best one.

    Parameters
    ----------
    function : callable
        Maps a point of shape (n_dimensions,) to its cost.
    bounds : sequence of (low, high)
        One pair for each dimension.
    n_wolves : int, default=10
        Points tried in each round; at least 3.
    n_iter : int, default=10
        Rounds after the random start.
    random_state : int, RandomState or None, default=None
        Seed of the search.

    Returns
    -------
    scipy.optimize.OptimizeResult
        The best point ``x``, its cost ``fun``, and the number of calls ``nfev``.

    Examples
    --------
    >>> from sklearn_bearing.optimize import wgwoa
    >>> bowl = lambda x: (x[0] - 1) ** 2 + (x[1] + 2) ** 2
    >>> wgwoa(bowl, [(-5, 5), (-5, 5)], n_iter=50, random_state=0).x.round(1)
    array([ 1., -2.])
    """
    low, high = np.asarray(bounds, dtype=float).T
    if n_wolves < 3 or np.any(low > high):
        raise ValueError("wgwoa needs n_wolves of 3 or more, and bounds given as (low, high).")
    rng = make_generator(random_state, Stream.TRAINING)
    # Steps scale with the distance from the origin, so the search runs in a centred box.
    centre, radius = (high + low) / 2, (high - low) / 2
    wolves = rng.uniform(-1, 1, (n_wolves, len(low)))
    leaders, costs = wolves[:0], np.empty(0)
    for reach in np.linspace(2, 0, n_iter + 1):
        costs = np.append(costs, [function(centre + radius * wolf) for wolf in wolves])
        best = np.argsort(costs, kind="stable")[:3]
        leaders, costs = np.vstack([leaders, wolves])[best], costs[best]
        wolves = _move(wolves, leaders, reach, rng).clip(-1, 1)
    return OptimizeResult(
        x=centre + radius * leaders[0], fun=float(costs[0]), nfev=n_wolves * (n_iter + 1)
    )


def _move(wolves: Array, leaders: Array, reach: float, rng: np.random.Generator) -> Array:
    prey, shape = leaders[:, np.newaxis], (len(leaders), *wolves.shape)
    distance = np.abs(rng.uniform(0, 2, shape) * prey - wolves)
    encircling = np.mean(prey - rng.uniform(-reach, reach, shape) * distance, axis=0)
    turn = rng.uniform(-1, 1, (len(wolves), 1))
    spiral = leaders[0] + np.abs(leaders[0] - wolves) * np.exp(turn) * np.cos(2 * np.pi * turn)
    return np.where(rng.random((len(wolves), 1)) < 0.5, encircling, spiral)
