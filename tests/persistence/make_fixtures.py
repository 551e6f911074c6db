"""Write small models in the installed release's format, each with its answers inside.

Run it with the release that a format belongs to. It only adds files: released ones must keep
loading, so never replace one to repair a failing test.
"""

import json
import tempfile
import zipfile
from pathlib import Path

from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler
from sklearn.svm import SVC

from sklearn_bearing import (
    BandPower,
    EnvelopeClassifier,
    RandomApply,
    SpeedAugmenter,
    WhiteNoiseAugmenter,
)
from sklearn_bearing.datasets import cut_windows, make_recordings
from sklearn_bearing.persistence import read_model_file, save_model
from sklearn_bearing.recipes import list_recipes, make_recipe
from sklearn_bearing.workflows import train

SMALL = {"n_units": 4, "max_epochs": 10, "n_wolves": 4, "n_iter": 1, "size": 16}
RECORDINGS = make_recordings(faults=["normal", "outer"], severities=[3], random_state=0)


def small_recipe(name):
    model = make_recipe(name, random_state=0)
    keys = {key: key.rpartition("__")[2] for key in model.get_params()}
    return model.set_params(**{key: SMALL[last] for key, last in keys.items() if last in SMALL})


def scikit_learn_steps():
    noise = RandomApply(make_pipeline(SpeedAugmenter(), WhiteNoiseAugmenter()), random_state=0)
    union = make_union(PCA(3), RobustScaler(), LinearDiscriminantAnalysis())
    return {
        "logistic": make_pipeline(noise, BandPower(8), union, MinMaxScaler(), LogisticRegression()),
        "svc": make_pipeline(BandPower(8), StandardScaler(), SVC(probability=True, random_state=0)),
    }


if __name__ == "__main__":
    trained = Path(tempfile.mkdtemp(), "trained.model")
    train(RECORDINGS, model="spectrum-lda", output=trained)
    version = json.loads(zipfile.Path(trained, "header.json").read_text())["format_version"]
    folder = Path(__file__).parent / f"format-{version}"
    folder.mkdir(exist_ok=True)

    models = {name: small_recipe(name) for name in list_recipes()} | scikit_learn_steps()
    models["envelope"] = EnvelopeClassifier(fs=12_000, bearing="6205", rpm=1800)
    models["trained"] = None
    for name, model in models.items():
        if (path := folder / f"{name}.model").exists():
            continue
        length = {"envelope": 4096, "trained": 2048}.get(name, 256)
        windows = cut_windows(RECORDINGS, length, n_per_recording=8)
        X = windows.X[[0, -1]].astype("float32")
        if model is None:
            saved = read_model_file(trained)
            model, meta = saved.model, saved.meta
        else:
            model, meta = model.fit(windows.X, windows.y), {}
        meta |= {"X": X, "probabilities": model.predict_proba(X)}
        save_model(model, path, fs=windows.fs, meta=meta)
