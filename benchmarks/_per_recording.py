"""The FPWM paper's protocol: each recording is a class, with noise in training and test alike."""

from dataclasses import replace

import numpy as np
import pandas as pd
from _runs import cut, mean_and_spread, noise_label, run
from sklearn.model_selection import train_test_split

from sklearn_bearing.augmentation import add_noise

TEST_SHARE = 0.3
AT_RANDOM, BY_TIME = "at random (leaks)", "by time"


def splits(windows):
    at_random = train_test_split(
        np.arange(len(windows.y)), test_size=TEST_SHARE, stratify=windows.y, random_state=0
    )
    meta = windows.meta
    border = (1 - TEST_SHARE) * meta.groupby("recording")["stop"].transform("max")
    by_time = np.flatnonzero(meta["stop"] <= border), np.flatnonzero(meta["start"] >= border)
    return {AT_RANDOM: tuple(at_random), BY_TIME: by_time}


def noisy_windows(recordings, snr_db, step):
    """Add noise to whole recordings, as the paper does, and cut windows labelled by recording."""
    noisy = [
        replace(recording, signal=add_noise(recording.signal, snr_db, seed))
        for seed, recording in enumerate(recordings)
    ]
    windows = cut(noisy, step=step)
    return replace(windows, y=windows.meta["recording"].to_numpy(str))


def classify_recordings(models, recordings, levels, arguments, *, step):
    """Tabulate accuracy by model, split and noise level, with one model for each level."""
    tables = []
    for snr_db in levels:
        windows = noisy_windows(recordings, snr_db, step)
        folds = splits(windows)
        scores = run(models, windows, list(folds.values()), arguments)
        split = scores["fold"].map(dict(enumerate(folds)))
        tables.append(scores.assign(split=split, noise=noise_label(snr_db)))
    return mean_and_spread(pd.concat(tables), ["split", "model"], "noise")
