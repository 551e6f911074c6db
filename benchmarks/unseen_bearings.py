"""How well learnt models name the fault type of bearings that they were not trained on."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from _tables import write_table

from sklearn_bearing.classifiers import EnvelopeClassifier
from sklearn_bearing.datasets import cut_windows, load_cwru, load_manifest
from sklearn_bearing.recipes import make_recipe

FS = 12_000
# Every method judges the same 0.68 s: 20 turns of CWRU's shaft, and 7 of HIT's slowest.
LENGTH = 8192
# The networks read it in pieces of their usual length, and their probabilities are averaged.
PIECE = 2048
N_PIECES = LENGTH // PIECE


def envelope(train, test):
    model = EnvelopeClassifier(FS, "6205").fit(train.X, train.y, rpm=train.meta["rpm"])
    return model.predict(test.X, rpm=test.meta["rpm"])


def recipe(name):
    def predict(train, test):
        model = make_recipe(name, random_state=0)
        model.fit(train.X.reshape(-1, PIECE), np.repeat(train.y, N_PIECES))
        pieces = model.predict_proba(test.X.reshape(-1, PIECE))
        return model.classes_[pieces.reshape(len(test), N_PIECES, -1).mean(axis=1).argmax(axis=1)]

    return predict


def load(data):
    cwru = cut_windows(load_cwru(data / "cwru"), LENGTH, n_per_recording=14, fs=FS)
    cwru.y = cwru.meta["fault"].to_numpy(str)
    hit = cut_windows(load_manifest(data / "hit" / "manifest.csv"), LENGTH, fs=FS)
    hit.y = hit.meta["label"].str[0].map({"I": "inner", "O": "outer", "N": "normal"}).to_numpy(str)
    return cwru, hit


def shares(method, cwru, hit):
    # CWRU has one healthy bearing, which therefore stays in training.
    sizes = [cwru.meta["size"] == size for size in (7, 14, 21)]
    named = np.concatenate([method(cwru[~held], cwru[held]) for held in sizes])
    truth = np.concatenate([cwru[held].y for held in sizes])
    right = method(cwru, hit) == hit.y
    return {
        "Unseen size right": np.mean(named == truth),
        "Called normal": np.mean(named == "normal"),
        "HIT faulty right": right[hit.y != "normal"].mean(),
        "HIT healthy right": right[hit.y == "normal"].mean(),
    }


if __name__ == "__main__":
    windows = load(Path(sys.argv[1]))
    methods = {"envelope": envelope} | {name: recipe(name) for name in ("spectrum-lda", "wdcnn")}
    rows = [
        {"Recipe": f"`{name}`"} | {k: f"{v:.0%}" for k, v in shares(method, *windows).items()}
        for name, method in methods.items()
    ]
    write_table("unseen-bearings", pd.DataFrame(rows))
