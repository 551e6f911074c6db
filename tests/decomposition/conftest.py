import numpy as np
import pytest

from sklearn_bearing.datasets import cut_windows, load_cwru


@pytest.fixture(scope="session")
def real_windows(data_folder):
    return cut_windows(load_cwru(data_folder / "cwru", loads=[1]), n_per_recording=1).X


@pytest.fixture
def windows():
    rng = np.random.default_rng(0)
    t = np.arange(600)
    tones = sum(np.cos(2 * np.pi * f * t) for f in (0.03, 0.14, 0.26, 0.39))
    return tones + 0.3 * rng.normal(size=(4, 600))


@pytest.fixture(scope="session")
def relative_errors():
    def per_window(found, expected):
        return np.linalg.norm(found - expected, axis=(1, 2)) / np.linalg.norm(expected, axis=(1, 2))

    return per_window
