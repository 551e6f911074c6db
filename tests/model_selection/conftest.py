from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.pipeline import Pipeline

from sklearn_bearing._utils.base import WindowTransformer

TONES = {"inner": 0.5, "normal": 1.0, "outer": 1.5}


@pytest.fixture
def windows():
    """Three tones, two bearings each, three loads; windows overlap by three quarters."""
    rng = np.random.default_rng(0)
    X, rows = [], []
    for label, tone in TONES.items():
        for bearing in (f"{label}-a", f"{label}-b"):
            for load in (0, 1, 2):
                signal = np.sin(tone * np.arange(368)) + 0.3 * rng.normal(size=368)
                for start in range(0, 305, 16):
                    X.append(signal[start : start + 64])
                    rows.append((f"{bearing}-{load}", label, bearing, load, start, start + 64))
    meta = pd.DataFrame(rows, columns=["recording", "label", "bearing_id", "load", "start", "stop"])
    meta["rpm"] = 1800.0 - 10 * meta["load"]
    return SimpleNamespace(X=np.array(X), y=meta["label"].to_numpy(), meta=meta)


@pytest.fixture
def transformed_rows():
    return []


@pytest.fixture
def model(transformed_rows):
    Spectrum.log = transformed_rows
    lda = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.1)
    return Pipeline([("spectrum", Spectrum()), ("classifier", lda)])


class Spectrum(WindowTransformer):
    log = []

    def __init__(self, power=1.0):
        self.power = power

    def _transform(self, X):
        self.log.append(len(X))
        return np.abs(np.fft.rfft(X)) ** self.power
