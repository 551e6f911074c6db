"""One model for every load, speed, noise level and gain: BandNet beside its rivals."""

from copy import deepcopy

import numpy as np
import pandas as pd
from _rivals import rivals, wdcnn_without_level
from _runs import command_line, cut, each_run, hold_out, load_tasks, mean_and_spread, remember
from _tables import write_table
from sklearn.base import clone

from sklearn_bearing.augmentation import add_noise
from sklearn_bearing.datasets import choose_length, load_manifest
from sklearn_bearing.recipes import make_recipe

CONDITIONS = {
    "clean": lambda X, seed: X,
    "-6 dB": lambda X, seed: add_noise(X, -6, seed),
    "-10 dB": lambda X, seed: add_noise(X, -10, seed),
    "-6 dB, one level": lambda X, seed: add_noise(X, -6, seed, reference="set"),
    "gain halved": lambda X, seed: X / 2,
    "gain doubled": lambda X, seed: X * 2,
}


def calibration_error(probabilities, right):
    """Return the gap between confidence and accuracy, averaged over ten bins of confidence."""
    confidence = probabilities.max(axis=1)
    return np.abs(np.bincount((confidence * 10).astype(int), right - confidence)).sum() / len(right)


@remember
def probe(model, X, y, train, tests, conditions, seed, adapt=False):
    """Fit once, and score each named set of test rows under each condition."""
    seeds = {name: seed for name in model.get_params() if name.endswith("random_state")}
    model = clone(model).set_params(**seeds).fit(X[train], y[train])
    rows = []
    for fold, test in tests.items():
        for condition in conditions:
            changed = CONDITIONS[condition](X[test], seed)
            used = deepcopy(model[-1]).adapt(changed) if adapt else model
            row = {"fold": fold, "condition": condition, "repeat": seed}
            if hasattr(used, "predict_proba"):
                probabilities = used.predict_proba(changed)
                right = used.classes_[probabilities.argmax(axis=1)] == y[test]
                row["calibration_error"] = calibration_error(probabilities, right)
            else:
                right = used.predict(changed) == y[test]
            rows.append(row | {"accuracy": right.mean()})
    return pd.DataFrame(rows)


def compare(models, windows, folds, conditions):
    tables = []
    for seed, name, model in each_run(models, arguments):
        for train, tests in folds:
            adapt = "AdaBN" in name
            table = probe(model, windows.X, windows.y, train, tests, conditions, seed, adapt)
            tables.append(table.assign(model=name))
            print(name, seed, table["accuracy"].round(4).tolist(), flush=True)
    return pd.concat(tables)


def each_tested_once(folds):
    return [(train, {number: test}) for number, (train, test) in enumerate(folds)]


def noise():
    windows, folds = load_tasks(arguments.data)
    models = rivals() | {"wdcnn, level removed": wdcnn_without_level()}
    scores = compare(models, windows, each_tested_once(folds), list(CONDITIONS))
    write_table("noise", mean_and_spread(scores, ["model"], "condition"))
    in_noise = scores[scores["condition"].isin(["clean", "-6 dB", "-10 dB"])].dropna()
    write_table(
        "calibration", mean_and_spread(in_noise, ["model"], "condition", "calibration_error")
    )


def pairs():
    windows, _ = load_tasks(arguments.data)
    rows = {load: np.flatnonzero(windows.meta["load"] == load) for load in range(4)}
    folds = [(rows[a], {f"{a} to {b} hp": rows[b] for b in rows if b != a}) for a in rows]
    plain = {
        "spectrum-lda, not augmented": make_recipe("spectrum-lda"),
        "wdcnn, not augmented": make_recipe("wdcnn"),
        "wdcnn, not augmented, AdaBN": make_recipe("wdcnn"),
    }
    scores = compare(rivals() | plain, windows, folds, ["clean"])
    six = scores[~scores["fold"].str.contains("0")].assign(pairs="six pairs of 1-3 hp")
    both = pd.concat([six, scores.assign(pairs="all twelve pairs")])
    write_table("load-pairs", mean_and_spread(both, ["model"], "pairs"))
    ours = scores[scores["model"].isin(["bandnet", "wdcnn", "spectrum-lda, not augmented"])]
    write_table("each-load-pair", mean_and_spread(ours, ["fold"], "model"))


def speeds():
    for name in ["uestc", "hit"]:
        recordings = load_manifest(arguments.data / name / "manifest.csv")
        windows = cut(recordings, length=choose_length(recordings))
        folds = each_tested_once(hold_out(windows, "rpm", windows.meta["rpm"].unique()))
        models = rivals() | {"spectrum-lda, not augmented": make_recipe("spectrum-lda")}
        scores = compare(models, windows, folds, ["clean", "-6 dB", "gain halved", "gain doubled"])
        write_table(f"speed-held-out-{name}", mean_and_spread(scores, ["model"], "condition"))


TASKS = {"noise": noise, "pairs": pairs, "speeds": speeds}
parser = command_line(__doc__)
parser.add_argument("--tasks", nargs="+", choices=TASKS, default=TASKS)
arguments = parser.parse_args()
for task in arguments.tasks:
    TASKS[task]()
