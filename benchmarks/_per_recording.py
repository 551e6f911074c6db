"""The FPWM paper's protocol: each recording is a class, with noise in training and test alike."""

from dataclasses import replace

import numpy as np
import pandas as pd
from _runs import cut, mean_and_spread, noise_label, run
from sklearn.model_selection import train_test_split

from sklearn_bearing.augmentation import add_noise

TEST_SHARE = 0.3


def splits(windows):
    at_random = train_test_split(
        np.arange(len(windows.y)), test_size=TEST_SHARE, stratify=windows.y, random_state=0
    )
    meta = windows.meta
    border = (1 - TEST_SHARE) * meta.groupby("recording")["stop"].transform("max")
    by_time = np.flatnonzero(meta["stop"] <= border), np.flatnonzero(meta["start"] >= border)
    return {"at random (leaks)": tuple(at_random), "by time": by_time}


def classify_recordings(models, recordings, levels, arguments, *, step, only_random=False):
    """Tabulate accuracy by model, split and noise level, with one model for each level."""
    tables = []
    for snr_db in levels:
        # Noise goes on whole recordings, which the paper decomposes before it cuts them.
        noisy = [
            replace(recording, signal=add_noise(recording.signal, snr_db, seed))
            for seed, recording in enumerate(recordings)
        ]
        windows = cut(noisy, step=step)
        windows = replace(windows, y=windows.meta["recording"].to_numpy(str))
        folds = splits(windows)
        if only_random:
            del folds["by time"]
        scores = run(models, windows, list(folds.values()), arguments)
        split = scores["fold"].map(dict(enumerate(folds)))
        tables.append(scores.assign(split=split, noise=noise_label(snr_db)))
    return mean_and_spread(pd.concat(tables), ["split", "model"], "noise")
