import io

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn.dummy import DummyClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sklearn_bearing.classifiers import WDCNNClassifier
from sklearn_bearing.datasets import cut_windows, make_recordings
from sklearn_bearing.decomposition import VMDTransformer
from sklearn_bearing.denoising import ADDenoiser
from sklearn_bearing.diagnosis import diagnose
from sklearn_bearing.model_selection import evaluate
from sklearn_bearing.plotting import (
    DenoisingDisplay,
    DiagnosisDisplay,
    EmbeddingDisplay,
    HistoryDisplay,
    ModesDisplay,
    NoiseCurveDisplay,
    plot_confusion,
)

AWKWARD = [r"$\broken{$", "_hidden"]
TONES = np.sin(2 * np.pi * np.outer([100, 300], np.arange(1000) / 1000))


@pytest.fixture
def figure():
    return Figure()


@pytest.fixture(scope="module")
def windows():
    recordings = make_recordings(faults=["normal", "outer"], severities=[3], random_state=0)
    windows = cut_windows(recordings, n_per_recording=3)
    windows.y = np.where(windows.y == "normal", *AWKWARD)
    return windows


def test_each_mode_stands_beside_its_spectrum(figure):
    signal = TONES[0] + 0.5 * TONES[1]
    display = ModesDisplay.from_estimator(VMDTransformer(2), signal, fs=1000, figure=figure)
    spectra = [ax.lines[0].get_xydata() for ax in display.axes_[1:, 1]]
    peaks = [spectrum[spectrum[:, 1].argmax()] for spectrum in spectra]
    np.testing.assert_allclose(peaks, [[100, 1], [300, 0.5]], rtol=0.02)


def test_several_channels_are_refused():
    with pytest.raises(ValueError, match="one channel"):
        ModesDisplay.from_estimator(VMDTransformer(2), TONES, fs=1000)


def test_denoising_shows_before_after_and_a_point_per_mode(figure):
    noisy = TONES[0] + np.random.default_rng(0).normal(size=1000)
    axes = DenoisingDisplay.from_estimator(ADDenoiser(4), noisy, fs=1000, figure=figure).axes_
    before, after = (line.get_ydata() for line in axes["waveform"].lines)
    assert np.var(after - TONES[0]) < 0.5 * np.var(before - TONES[0])
    assert axes["curve"].lines[0].get_xdata().tolist() == [1, 2, 3, 4]


def test_diagnosis_marks_fault_frequencies_and_keeps_the_peaks_of_a_long_waveform(figure):
    [pump] = make_recordings(faults=["outer"], severities=[3], loads=[0], random_state=0)
    diagnosis = diagnose(pump.signal, pump.fs, 1800, "6205")
    axes = DiagnosisDisplay(diagnosis, pump.signal, fs=pump.fs).plot(figure=figure).axes_
    drawn = axes["waveform"].lines[0].get_ydata()
    assert len(drawn) < pump.signal.size / 10
    assert (drawn.min(), drawn.max()) == (pump.signal.min(), pump.signal.max())
    [outer] = [c for c in axes["envelope"].collections if c.get_label().startswith("outer")]
    assert outer.get_segments()[0][0, 0] == pytest.approx(3.5848 * 30, rel=0.01)


def test_noise_curve_puts_clean_last_and_names_models_literally(figure):
    summary = pd.DataFrame(
        [(name, snr, p, p, p) for name in AWKWARD for snr, p in [(np.inf, 1), (0, 0.8), (-6, 0.5)]],
        columns=["model", "snr_db", "accuracy", "low", "high"],
    )
    ax = NoiseCurveDisplay(summary).plot(ax=figure.add_subplot()).ax_
    figure.savefig(io.BytesIO())
    assert ax.lines[0].get_ydata().tolist() == [50, 80, 100]
    assert len(ax.get_legend().get_texts()) == 2


def test_confusion_rows_are_shares_of_each_label(figure, windows):
    display = plot_confusion(evaluate(DummyClassifier(), windows), ax=figure.add_subplot())
    figure.savefig(io.BytesIO())
    assert display.confusion_matrix.tolist() == [[100, 0], [100, 0]]


def test_a_network_shows_its_history_and_any_layer(figure, windows):
    model = make_pipeline(StandardScaler(), WDCNNClassifier(max_epochs=2, random_state=0))
    model.fit(windows.X, windows.y)
    left, right = figure.subplots(1, 2)
    HistoryDisplay.from_estimator(model, ax=left)
    assert left.lines[0].get_ydata().tolist() == [row["train_loss"] for row in model[-1].history_]
    layer = model[-1].layer_names_[0]
    EmbeddingDisplay.from_estimator(
        model, windows.X, windows.y, layer=layer, max_windows=12, ax=right
    )
    figure.savefig(io.BytesIO())
    assert sum(len(cloud.get_offsets()) for cloud in right.collections) == 12


def test_validation_curves_are_drawn_where_there_are_any(figure):
    history = [{"epoch": 1, "train_loss": 1.0, "valid_loss": 2.0, "valid_accuracy": 0.5}]
    HistoryDisplay(history).plot(ax=figure.add_subplot())
    assert [line.get_ydata()[0] for ax in figure.axes for line in ax.lines] == [1, 2, 50]


def test_a_model_without_layers_is_refused(windows):
    with pytest.raises(ValueError, match="not a fitted network"):
        HistoryDisplay.from_estimator(DummyClassifier())
    with pytest.raises(ValueError, match="no layers"):
        EmbeddingDisplay.from_estimator(DummyClassifier(), windows.X, windows.y)
