"""Turn a ``random_state`` into generators that do not repeat each other."""

from enum import IntEnum

import numpy as np
from sklearn.utils import check_random_state

Seed = int | np.random.RandomState | None


class Stream(IntEnum):
    """One seed gives each purpose its own numbers, so test noise is never training noise."""

    TRAINING = 1
    TESTING = 2


def make_generator(random_state: Seed, stream: Stream) -> np.random.Generator:
    """Return the generator of `stream` for a scikit-learn ``random_state``."""
    return np.random.default_rng([check_random_state(random_state).randint(2**31), stream])
