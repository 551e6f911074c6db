"""The same models on CWRU's fault types under four splits: the size of each leak."""

import argparse
from dataclasses import replace
from pathlib import Path

import pandas as pd
from _tables import write_table
from sklearn.model_selection import StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from sklearn_bearing.augmentation import add_noise
from sklearn_bearing.datasets import cut_windows, load_cwru
from sklearn_bearing.model_selection import evaluate
from sklearn_bearing.recipes import make_recipe

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path)
folder = parser.parse_args().data / "cwru"

# There is one healthy bearing, which no split by bearing could score: every row leaves it out.
recordings = [r for r in load_cwru(folder) if r.meta["fault"] != "normal"]
# Noise goes into whole recordings, so that overlapping windows share it as they share a plant's.
noisy = [replace(r, signal=add_noise(r.signal, -6, seed)) for seed, r in enumerate(recordings)]

lda = make_recipe("spectrum-lda")
models = {"spectrum-lda": lda, "nearest spectrum": make_pipeline(lda[0], KNeighborsClassifier(1))}
splits = {
    "At random": {"cv": StratifiedKFold(5, shuffle=True, random_state=0)},
    "By time": {"hold_out": "time"},
    "By load": {"hold_out": "load"},
    "By bearing": {"hold_out": "bearing_id"},
}
rows = {name: {"Split": name} for name in splits}
for noise, source in ("clean", recordings), ("-6 dB", noisy):
    windows = cut_windows(source, length=2048, step=256, n_per_recording=100)
    windows.y = windows.meta["fault"].to_numpy()
    for name, split in splits.items():
        result = evaluate(models, windows, **split)
        rows[name]["Leakage grade"] = str(result.leakage)
        for row in result.summary().itertuples():
            rows[name][f"{row.model}, {noise}"] = f"{row.accuracy:.1%}"
write_table("leakage", pd.DataFrame(rows.values()))
