"""Write format-1/: small models trained on simulated data, with their predictions inside.

Released files must keep loading, so do not run this to repair a failing test.
"""

from pathlib import Path

from sklearn_bearing.datasets import cut_windows, make_recordings
from sklearn_bearing.persistence import save_model
from sklearn_bearing.recipes import make_recipe

RECIPES = {
    "bandnet": {"classifier__n_units": 4, "classifier__max_epochs": 10},
    "fpwm": {},
    "vmd-ad-dwmfcnn": {},
    "vmd-svm": {},
    "wdcnn": {},
}

if __name__ == "__main__":
    recordings = make_recordings(faults=["normal", "outer"], severities=[3], random_state=0)
    windows = cut_windows(recordings, length=1024)
    X = windows.X[[0, -1]]
    for name, params in RECIPES.items():
        model = make_recipe(name, random_state=0).set_params(**params).fit(windows.X, windows.y)
        meta = {"X": X, "probabilities": model.predict_proba(X)}
        path = Path(__file__).parent / "format-1" / f"{name}.model"
        save_model(model, path, fs=windows.fs, meta=meta)
