"""Train at one load or speed, adapt to another without its labels, and score there.

The first half of each target recording is adapted to, and the second half is scored.
"""

import pandas as pd
from _runs import command_line, cut, mean_and_spread, remember
from _tables import write_table
from sklearn.frozen import FrozenEstimator

from sklearn_bearing.adaptation import DomainAdapter, fine_tune
from sklearn_bearing.datasets import load_cwru, load_manifest
from sklearn_bearing.recipes import DEFAULT_RECIPE, make_recipe

FEW = "fine-tuned on 3 labelled windows a class"
METHODS = ["none", "auto", "adabn", "coral", "mmd", "dann", FEW]
# Only these get more than one seed.
QUICK = ["none", "auto", "adabn", FEW]


def cwru():
    return cut(load_cwru(arguments.data / "cwru"), n_per_recording=100), "load"


def hit(length, n_per_recording):
    recordings = load_manifest(arguments.data / "hit" / "manifest.csv")
    return cut(recordings, length=length, n_per_recording=n_per_recording), "rpm"


def adapt(model, method, source, X_target, y_target, seed):
    if method == "none":
        return model
    if method == FEW:
        few = pd.Series(y_target).groupby(y_target).sample(3, random_state=seed).index
        return fine_tune(model, X_target[few], y_target[few])
    adapter = DomainAdapter(FrozenEstimator(model), method, random_state=seed)
    return adapter.fit(*source, X_target=X_target)


def whole_target(model, methods, source, early, late, seed):
    for method in methods:
        adapted = adapt(model, method, source, *early, seed)
        yield {"method": method, "accuracy": adapted.score(*late)}


def one_class_targets(model, source, early, late, seed):
    (X_early, y_early), (X_late, y_late) = early, late
    for label in model.classes_:
        scored = X_late[y_late == label], y_late[y_late == label]
        before = model.score(*scored)
        for method in ["auto", "adabn"]:
            adapted = adapt(model, method, source, X_early[y_early == label], None, seed)
            yield {"method": method, "lost": before - adapted.score(*scored)}


@remember
def from_one_condition(recipe, source, targets, methods, seed):
    """Fit once, and adapt a copy to each target in each way."""
    model = recipe.fit(*source)
    whole, one_class = [], []
    for name, (early, late) in targets.items():
        rows = whole_target(model, methods, source, early, late, seed)
        whole += [row | {"pair": name, "repeat": seed} for row in rows]
        one_class += one_class_targets(model, source, early, late, seed)
    return pd.DataFrame(whole), pd.DataFrame(one_class)


def all_pairs(windows, column, seed):
    meta = windows.meta
    middle = meta.groupby("recording")["stop"].transform("max") / 2
    halves = meta["stop"] <= middle, meta["start"] >= middle
    at = {f"{value:g}": meta[column] == value for value in meta[column].unique()}

    def take(rows):
        return windows.X[rows], windows.y[rows]

    for a in at:
        targets = {f"{a} to {b}": [take(at[b] & half) for half in halves] for b in at if b != a}
        recipe = make_recipe(DEFAULT_RECIPE, random_state=seed)
        methods = METHODS if seed == 0 else QUICK
        whole, one_class = from_one_condition(recipe, take(at[a]), targets, methods, seed)
        print(seed, whole.pivot_table("accuracy", "pair", "method", sort=False), flush=True)
        yield whole, one_class


TASKS = {
    "CWRU": cwru,
    "HIT": lambda: hit(8192, 32),
    "HIT, short windows": lambda: hit(2048, 64),
}
arguments = command_line(__doc__).parse_args()
wholes, one_classes = [], []
for seed in range(arguments.repeats):
    for name, load in TASKS.items():
        for whole, one_class in all_pairs(*load(), seed):
            wholes.append(whole.assign(task=name))
            one_classes.append(one_class.assign(task=name))

write_table("transfer", mean_and_spread(pd.concat(wholes), ["method"], "task"))
lost = pd.concat(one_classes).groupby(["task", "method"], sort=False)["lost"]
table = (100 * lost.agg(["mean", "max"])).round(1).add_suffix(" points lost")
write_table("transfer-one-class", table.reset_index())
