"""Run accuracy benchmarks one model and seed at a time, so that they resume."""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from _tables import RESULTS
from joblib import Memory

from sklearn_bearing.datasets import cut_windows, load_cwru
from sklearn_bearing.model_selection import evaluate

# Keyed by the data and every parameter. Delete the folder after a change to the package.
remember = Memory(RESULTS / "runs", verbose=0).cache


def command_line(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="folder that holds cwru/, hit/ and uestc/")
    parser.add_argument("--repeats", type=int, default=3, help="seeds to average over")
    parser.add_argument("--repeated", nargs="+", help="give only these models more than one seed")
    return parser


def each_run(models, arguments):
    for seed in range(arguments.repeats):
        for name, model in models.items():
            if seed == 0 or arguments.repeated is None or name in arguments.repeated:
                yield seed, name, model


def cut(recordings, **options):
    """Cut float32 windows, which halve the memory and the time to decompose."""
    windows = cut_windows(recordings, **options)
    return replace(windows, X=windows.X.astype(np.float32))


def hold_out(windows, column, values):
    return [
        (np.flatnonzero(windows.meta[column] != v), np.flatnonzero(windows.meta[column] == v))
        for v in values
    ]


def load_tasks(data):
    """Return CWRU's ten classes, and the folds T1, T2 and T3."""
    windows = cut(load_cwru(data / "cwru"), n_per_recording=300)
    return windows, hold_out(windows, "load", [1, 2, 3])


@remember
def _scores(model, X, y, meta, folds, snr_db, seed):
    windows = argparse.Namespace(X=X, y=y, meta=pd.DataFrame(meta))
    return evaluate(model, windows, cv=folds, snr_db=snr_db, random_state=seed).scores


def run(models, windows, folds, arguments, snr_db=()):
    """Return `evaluate`'s table of scores for a dict of models."""
    meta = windows.meta[["recording", "start", "stop"]].to_dict("list")
    tables = []
    for seed, name, model in each_run(models, arguments):
        scores = _scores(model, windows.X, windows.y, meta, folds, list(snr_db), seed)
        print(name, seed, scores["accuracy"].round(4).tolist(), flush=True)
        tables.append(scores.assign(model=name, repeat=seed))
    return pd.concat(tables)


def mean_and_spread(scores, rows, columns, value="accuracy", digits=2):
    """Tabulate percentages: the mean and standard deviation over seeds of the mean over folds."""
    per_seed = 100 * scores.groupby([*rows, columns, "repeat"], sort=False)[value].mean()

    def cell(seeds):
        spread = f" ± {seeds.std():.{digits}f}" if len(seeds) > 1 else ""
        return f"{seeds.mean():.{digits}f}{spread}"

    cells = per_seed.groupby([*rows, columns], sort=False).agg(cell)
    return cells.unstack(sort=False).rename_axis(columns=None).reset_index()


def noise_label(snr_db):
    return "clean" if np.isinf(snr_db) else f"{snr_db:+.0f} dB"
