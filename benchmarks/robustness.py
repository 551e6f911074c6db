"""One model for every load, speed, noise and gain: the default beside its rivals."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from _rivals import rivals, rivals_at_far_speeds
from _runs import command_line, cut, each_run, hold_out, load_tasks, mean_and_spread, remember
from _tables import write_table
from sklearn.base import clone

from sklearn_bearing.augmentation import NOISE_KINDS, add_noise
from sklearn_bearing.datasets import Windows, choose_length, load_cwru, load_manifest

LEVELS = ["clean", "-6 dB", "-10 dB"]
KINDS = [*NOISE_KINDS[1:], "one spike", "another rig"]
DEEP_LEVELS = ["-10 dB", "-15 dB", "-20 dB"]


class Test(NamedTuple):
    """Windows of a held-out load or speed, and the conditions to score them under."""

    fold: str
    X: np.ndarray
    y: np.ndarray
    conditions: list[str]
    recordings: np.ndarray | None = None


def changed(X, condition, seed, other_rig):
    match condition.split():
        case ["clean"]:
            return X
        case [snr_db, "dB"]:
            return add_noise(X, float(snr_db), seed)
        case [snr_db, "dB,", "one", "level"]:
            return add_noise(X, float(snr_db), seed, reference="set")
        case ["gain", "halved"]:
            return X / 2
        case ["one", "spike"]:
            places = np.random.default_rng(seed).integers(X.shape[-1], size=(len(X), 1))
            return X + 20 * X.std(axis=-1, keepdims=True) * (np.arange(X.shape[-1]) == places)
        case ["another", "rig"]:
            return add_noise(X, 0, seed, kind=other_rig)
    return add_noise(X, 0, seed, kind=condition)


def calibration_error(probabilities, right):
    """Return the gap between confidence and accuracy, averaged over ten bins of confidence."""
    confidence = probabilities.max(axis=1)
    return np.abs(np.bincount((confidence * 10).astype(int), right - confidence)).sum() / len(right)


def score(model, X, y, recordings):
    """Score each window, or else each recording by its mean probabilities, as predict does."""
    probabilities = model.predict_proba(X)
    if recordings is not None:
        probabilities = pd.DataFrame(probabilities).groupby(recordings).mean().to_numpy()
        y = pd.Series(y).groupby(recordings).first().to_numpy()
    right = model.classes_[probabilities.argmax(axis=1)] == y
    return {"accuracy": right.mean(), "calibration": calibration_error(probabilities, right)}


@remember
def probe(model, X, y, tests, seed, other_rig):
    """Fit once, and score each test under each of its conditions."""
    seeds = {name: seed for name in model.get_params() if name.endswith("random_state")}
    model = clone(model).set_params(**seeds).fit(X, y)
    return pd.DataFrame(
        {"fold": test.fold, "condition": condition, "by_recording": test.recordings is not None}
        | score(model, changed(test.X, condition, seed, other_rig), test.y, test.recordings)
        for test in tests
        for condition in test.conditions
    )


def compare(models, windows, folds, other_rig=None):
    """Probe every model on folds that are each (training rows, tests)."""
    models = {name: model for name, model in models.items() if name in arguments.models}
    tables = []
    for seed, name, model in each_run(models, arguments):
        for train, tests in folds:
            table = probe(model, windows.X[train], windows.y[train], tests, seed, other_rig)
            tables.append(table.assign(model=name, repeat=seed))
            print(name, seed, table["accuracy"].round(4).tolist(), flush=True)
    return pd.concat(tables)


def held_out(windows: Windows, column, value, conditions, by_recording=False):
    rows = (windows.meta[column] == value).to_numpy()
    recordings = windows.meta["recording"].to_numpy(str)[rows] if by_recording else None
    return Test(f"{value:g}", windows.X[rows], windows.y[rows], conditions, recordings)


def publish(name, scores, conditions, value="accuracy", digits=2):
    chosen = scores[scores["condition"].isin(conditions)]
    write_table(name, mean_and_spread(chosen, ["model"], "condition", value, digits))


def noise():
    windows, folds = load_tasks(arguments.data)
    # Overlapping windows would each bring fresh noise for the same samples.
    disjoint = cut(load_cwru(arguments.data / "cwru"))
    other_rig = cut(load_manifest(arguments.data / "uestc/manifest.csv"), fs=12_000).X
    white = [*LEVELS, "-6 dB, one level", "gain halved"]
    tests = [
        [
            held_out(windows, "load", load, white + KINDS),
            held_out(disjoint, "load", load, DEEP_LEVELS, by_recording=True),
        ]
        for load in (1, 2, 3)
    ]
    trains = [train for train, _ in folds]
    scores = compare(rivals(), windows, list(zip(trains, tests, strict=True)), other_rig)
    by_window, by_recording = scores[~scores["by_recording"]], scores[scores["by_recording"]]
    publish("noise", by_window, white)
    publish("noise-kinds", by_window, KINDS, digits=1)
    publish("by-recording", by_recording, DEEP_LEVELS, digits=0)
    worst = by_window.groupby(["model", "condition"])["accuracy"].mean().unstack()[KINDS]
    is_worst = by_window["condition"] == by_window["model"].map(worst.idxmin(axis=1))
    rows = by_window[by_window["condition"].isin([*LEVELS, "gain halved"])]
    return pd.concat(
        [
            rows.assign(task="CWRU, a load held out: " + rows["condition"]),
            by_window[is_worst].assign(task="The same, in the worst of seven other noises"),
        ]
    )


def pairs():
    windows, _ = load_tasks(arguments.data)
    tests = {load: held_out(windows, "load", load, ["clean"]) for load in range(4)}
    folds = [
        (
            windows.meta["load"] == a,
            [tests[b]._replace(fold=f"{a} to {b}") for b in tests if b != a],
        )
        for a in tests
    ]
    scores = compare(rivals(), windows, folds)
    groups = {
        "all twelve pairs": scores,
        "six pairs of 1-3 hp": scores[~scores["fold"].str.contains("0")],
        "0 to 3 hp": scores[scores["fold"] == "0 to 3"],
    }
    grouped = pd.concat([rows.assign(condition=name) for name, rows in groups.items()])
    publish("load-pairs", grouped, groups)
    return scores.assign(task="CWRU, from one load to another")


def each_speed(name, conditions, length=None):
    recordings = load_manifest(arguments.data / name.lower() / "manifest.csv")
    windows = cut(recordings, length=length or choose_length(recordings))
    rpms = windows.meta["rpm"].unique()
    folds = [
        (train, [held_out(windows, "rpm", rpm, conditions)])
        for rpm, (train, _) in zip(rpms, hold_out(windows, "rpm", rpms), strict=True)
    ]
    scores = compare(rivals_at_far_speeds(), windows, folds)
    task = f"{name}, a speed held out: " + scores["condition"]
    return scores.assign(task=task, condition=f"{name}, " + scores["condition"])


def speeds():
    both = pd.concat([each_speed(name, LEVELS[:2]) for name in ["UESTC", "HIT"]])
    short = each_speed("HIT", ["clean"], length=2048).assign(condition="HIT, clean, 2,048")
    scores = pd.concat([both, short])
    publish("speed-held-out", scores, scores["condition"])
    return both


def headline(scores):
    """Set the default beside the best form of WDCNN, whichever that is for each task."""
    means = 100 * scores.groupby(["task", "model"], sort=False)["accuracy"].mean()
    table = means.unstack(sort=False)
    columns = {
        "CombNet, the default": table["combnet"],
        "WDCNN at its best": table.filter(like="wdcnn").max(axis=1),
    }
    write_table("headline", pd.DataFrame(columns).map("{:.2f}".format).reset_index())


def calibration(scores):
    chosen = scores[scores["model"] == "combnet"]
    chosen = chosen[chosen["condition"].str.contains("clean|dB")]
    write_table("calibration", mean_and_spread(chosen, ["task"], "model", "calibration", digits=1))


TASKS = {"noise": noise, "pairs": pairs, "speeds": speeds}
parser = command_line(__doc__)
parser.add_argument("--tasks", nargs="+", choices=TASKS, default=list(TASKS))
NAMES = list(rivals_at_far_speeds())
parser.add_argument("--models", nargs="+", choices=NAMES, default=NAMES)
arguments = parser.parse_args()
results = [TASKS[task]() for task in arguments.tasks]
if "combnet" in arguments.models:
    headline(pd.concat(results))
    calibration(pd.concat(results))
