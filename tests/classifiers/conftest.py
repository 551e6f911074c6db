import numpy as np
import pytest


@pytest.fixture(scope="package")
def tones():
    """Make windows of three noisy tones, sorted by class."""

    def make(n_per_class=30, n_times=256, seed=0):
        rng = np.random.default_rng(seed)
        frequency = np.repeat([0.05, 0.15, 0.35], n_per_class)[:, np.newaxis]
        X = np.sin(2 * np.pi * (frequency * np.arange(n_times) + rng.random(frequency.shape)))
        return X + 0.3 * rng.normal(size=X.shape), np.repeat(["low", "mid", "top"], n_per_class)

    return make
