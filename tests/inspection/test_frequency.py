"""Importance on simulated faults whose resonances are known."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.fft import rfft
from scipy.signal import butter, sosfilt

from sklearn_bearing.classifiers import BandNetClassifier
from sklearn_bearing.inspection import frequency_importance
from sklearn_bearing.plotting import FrequencyImportanceDisplay

FS = 8000


def faults(resonances, seed=0):
    """Give half the windows impacts that ring in bands of 300 Hz, under white noise."""
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(60, 512)), np.repeat(["normal", "outer"], 30)
    impacts = (np.arange(512) + rng.integers(64, size=(30, 1))) % 64 == 0
    for hz in resonances:
        ringing = sosfilt(butter(4, [hz - 150, hz + 150], "band", fs=FS, output="sos"), impacts)
        X[30:] += ringing / ringing.std()
    return X, y


class Voter:
    """Sees a fault if any one of three bands is loud, and has no probabilities."""

    def predict(self, X):
        power = np.square(np.abs(rfft(X)[:, :256])).reshape(len(X), 8, -1).mean(axis=-1)
        is_loud = power[:, [1, 4, 6]] > 3 * np.median(power, axis=1, keepdims=True)
        return np.where(is_loud.any(axis=1), "outer", "normal")


def test_bands_that_vote_alike_share_the_credit():
    X, y = faults([750, 2250, 3250])
    gains = 10 ** np.random.default_rng(0).uniform(-2, 2, size=(60, 1))
    found = frequency_importance(Voter(), X * gains, y, FS, n_bands=8, random_state=0)
    np.testing.assert_allclose(found.importance, np.isin(range(8), [1, 4, 6]) / 3, atol=0.12)
    assert found.importance.sum() == pytest.approx(1, abs=0.02)
    assert found.to_frame().loc[4, ["low_hz", "high_hz"]].tolist() == [2000, 2500]


def test_bandnet_reads_the_resonance():
    model = BandNetClassifier(8, max_epochs=6, augment=None, random_state=0).fit(*faults([2250]))
    X, y = faults([2250], seed=1)
    display = FrequencyImportanceDisplay.from_estimator(
        model, X, y, FS, by_class=True, ax=Figure().add_subplot(), n_bands=8, random_state=0
    )
    importance = display.result.importance
    assert display.result.frequencies[importance.argmax()] == 2250
    assert importance.max() > 0.7 * importance.sum()
    assert [text.get_text() for text in display.ax_.get_legend().texts] == ["normal", "outer"]


def test_mistakes_are_named():
    X, y = faults([750])
    with pytest.raises(ValueError, match="only one"):
        frequency_importance(Voter(), X[:5], y[:5], FS)
    with pytest.raises(ValueError, match="at most 8 bands"):
        frequency_importance(Voter(), X[:, :16], y, FS)
