"""Write format-1.model, a tiny WDCNN trained on simulated data, with its predictions inside.

Released files must keep loading, so do not run this to repair a failing test.
"""

from pathlib import Path

from sklearn_bearing.datasets import cut_windows, make_recordings
from sklearn_bearing.persistence import save_model
from sklearn_bearing.recipes import make_recipe

if __name__ == "__main__":
    recordings = make_recordings(faults=["normal", "outer"], severities=[3], random_state=0)
    windows = cut_windows(recordings, length=1024)
    model = make_recipe("wdcnn", random_state=0).fit(windows.X, windows.y)
    X = windows.X[[0, -1]]
    meta = {"X": X, "probabilities": model.predict_proba(X)}
    save_model(model, Path(__file__).with_name("format-1.model"), fs=windows.fs, meta=meta)
