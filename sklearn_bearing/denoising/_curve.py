"""The Anderson-Darling curve of a window's modes, and the groups that it parts them into."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array

from sklearn_bearing._utils.arrays import Array


def ad_curve(modes: ArrayLike) -> Array:
    """Return each mode's Anderson-Darling distance to the last mode's empirical distribution.

    Parameters
    ----------
    modes : array-like of shape (n_modes, n_times)
        The modes of one signal by rising centre frequency, without the residual.

    Returns
    -------
    ndarray of shape (n_modes,)
        Distances, free of units. The last is the last mode's to itself, which is near zero.

    Examples
    --------
    >>> import numpy as np
    >>> modes = np.random.default_rng(0).normal(size=(3, 1000)) * [[5], [1], [1]]
    >>> ad_curve(modes) > 10
    array([ True, False, False])
    """
    ordered = np.sort(check_array(modes, input_name="modes"), axis=1)
    n_times = ordered.shape[1]
    below = np.searchsorted(ordered[-1], ordered, side="left")
    up_to = np.searchsorted(ordered[-1], ordered, side="right")
    # Mid-ranks, kept inside (0, 1): the plain empirical distribution would put 0 under a log.
    cdf = (below + up_to + 1) / (2 * n_times + 2)
    weights = 2 * np.arange(n_times) + 1
    return -n_times - (np.log(cdf) @ weights + np.log1p(-cdf) @ weights[::-1]) / n_times


def split_modes(curve: ArrayLike) -> tuple[int, int]:
    """Part modes into signal, mixed and noise at the two steepest steps of their curve.

    Parameters
    ----------
    curve : array-like of shape (n_modes,)
        From :func:`ad_curve`, for two modes or more.

    Returns
    -------
    first_mixed, first_noise : int
        Modes before `first_mixed` count as pure signal, and those from `first_noise` on as pure
        noise. The first mode is always signal and the last always noise.

    Examples
    --------
    >>> split_modes([900, 850, 300, 280, 20, 0])
    (2, 4)
    """
    distances = np.asarray(curve, dtype=float)
    if distances.ndim != 1 or len(distances) < 2:
        raise ValueError(
            f"Parting modes needs a curve with n_modes >= 2, but its shape is {distances.shape}."
        )
    steps = np.abs(np.diff(distances))
    first_mixed = int(steps.argmax()) + 1
    later = steps[first_mixed:]
    return first_mixed, first_mixed + (int(later.argmax()) + 1 if len(later) else 0)
