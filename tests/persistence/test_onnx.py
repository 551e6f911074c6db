import json

import numpy as np
import pytest
import torch
from click.testing import CliRunner
from sklearn.dummy import DummyClassifier
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline

from sklearn_bearing import classifiers
from sklearn_bearing.augmentation import Augmenter, NoiseAugmenter, add_noise
from sklearn_bearing.cli._main import main
from sklearn_bearing.datasets import cut_windows, make_recordings
from sklearn_bearing.persistence import export_onnx, load_model
from sklearn_bearing.recipes import make_recipe
from sklearn_bearing.workflows import train

pytest.importorskip("torch", minversion="2.13")
pytest.importorskip("onnxscript")
onnxruntime = pytest.importorskip("onnxruntime")

X = (50 + 1e-2 * np.random.default_rng(0).normal(size=(12, 2, 300))).astype(np.float32)
LABELS = ["inner", "outer"] * 6


def assert_same_answers(path, model, windows):
    session = onnxruntime.InferenceSession(path)
    for batch in [windows[:1], windows[1:8]]:
        [probabilities] = session.run(None, {"windows": batch})
        np.testing.assert_allclose(
            probabilities, model.predict_proba(batch), atol=1e-3, equal_nan=False
        )
    assert np.ptp(probabilities, axis=0).max() > 0.01
    return {k: json.loads(v) for k, v in session.get_modelmeta().custom_metadata_map.items()}


def test_the_command_exports_the_default_model_and_says_what_stays_behind(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    recordings = make_recordings(severities=[3], loads=[0], duration=0.4, random_state=0)
    train(recordings, output="m.model", length=512)
    result = CliRunner().invoke(main, "export m.model --output m.onnx")
    assert (result.exit_code, result.stdout) == (0, "Wrote m.onnx\n")
    assert "does not refuse unfamiliar recordings" in result.stderr

    noisy = add_noise(cut_windows(recordings, length=512).X, -10, 0).astype(np.float32)
    about = assert_same_answers("m.onnx", load_model("m.model"), noisy)
    assert (about["classes"], about["fs"]) == (load_model("m.model").classes_.tolist(), 12_000)
    assert b"_templates.py" not in (tmp_path / "m.onnx").read_bytes()

    # Past the check of the output, which lets an earlier export be replaced and nothing else.
    assert "No such file" in CliRunner().invoke(main, "export gone --output m.onnx").stderr
    assert "not be replaced" in CliRunner().invoke(main, "export gone --output m.model").stderr


# Between them, these and the default hold every layer that is our own.
@pytest.mark.parametrize("name", ["FPWM", "DWMFCNN", "MCCNN"])
def test_a_network_behind_an_augmenter_exports_for_any_batch_size(name, tmp_path):
    network = getattr(classifiers, f"{name}Classifier")(max_epochs=5, augment=None, random_state=0)
    model = make_pipeline(NoiseAugmenter(random_state=0), network).fit(X, LABELS)
    export_onnx(model, tmp_path / "m.onnx")
    assert assert_same_answers(tmp_path / "m.onnx", model, X) == {"classes": ["inner", "outer"]}


def test_overwhelming_evidence_and_silence_stay_finite(tmp_path):
    clicks = np.arange(2048) % np.resize([37, 53], (12, 1)) == 0
    windows = add_noise(clicks.astype(np.float32), 30, 0)
    model = classifiers.TemplateClassifier().fit(windows, LABELS)
    assert model.templates_(torch.tensor(windows[:1, None]))[0].max() > 100  # exp would overflow
    windows[1] = 0
    export_onnx(model, tmp_path / "m.onnx")
    assert_same_answers(tmp_path / "m.onnx", model, windows)


class Doubled(Augmenter):
    def _change(self, X, rng):
        return 2 * X

    def _transform(self, X):
        return 2 * X


class OneBatchSize(torch.nn.Linear):
    def __init__(self, n_channels, n_times, n_classes):
        super().__init__(n_channels * n_times, n_classes)

    def forward(self, x):
        return super().forward(x.reshape(len(x), -1))


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (make_recipe("spectrum-lda", augment="auto"), r"Step 'bands' \(BandPower\)"),
        (make_pipeline(DummyClassifier()), r"Step 'dummyclassifier' \(DummyClassifier\)"),
        (make_pipeline(Doubled(), classifiers.TemplateClassifier()), "Step 'doubled'"),
        (classifiers.TorchClassifier(OneBatchSize, max_epochs=1), "one batch size"),
    ],
)
def test_what_cannot_be_exported_is_named_and_no_file_is_left(model, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        export_onnx(model.fit(X, LABELS), tmp_path / "m.onnx")
    assert not list(tmp_path.iterdir())


def test_an_unfitted_model_is_refused(tmp_path):
    with pytest.raises(NotFittedError):
        export_onnx(make_recipe("wdcnn"), tmp_path / "m.onnx")
