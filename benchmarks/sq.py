"""The VMD-AD paper's variable-speed task: run up and down, with whole runs held out.

Without ``--sq``, simulated runs stand in for the SQ set.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from _rivals import augmented
from _runs import command_line, cut, mean_and_spread, noise_label, run
from _tables import write_table

from sklearn_bearing.datasets import load_sq, make_recordings
from sklearn_bearing.recipes import DEFAULT_RECIPE, make_recipe

PAPER_METHODS = ["wgwoa-vmd-svm", "vmd-svd-cnn", "cnn-c", "wdcnn", "vmd-ad-dwmfcnn"]

parser = command_line(__doc__)
parser.add_argument("--sq", type=Path, help="folder of the real SQ records")
parser.add_argument("--epochs", type=int, default=100, help="the paper's is 100")
parser.add_argument("--table", choices=["noise", "severities"], default="severities")
arguments = parser.parse_args()


def task(severity):
    """Return the windows of one severity, and a fold that tests each class's last third of runs."""
    if arguments.sq:
        recordings = load_sq(arguments.sq, severities=[severity])
    else:
        rig = {"bearing": "6203", "profile": "run-up-down", "rpm": 3000, "fs": 25_600}
        faults = ["normal", "inner", "outer"]
        recordings = make_recordings(
            faults=faults,
            severities=[severity],
            loads=[0],
            n_runs=3,
            duration=15,
            random_state=0,
            **rig,
        )
    windows = cut(recordings)
    runs = windows.meta.drop_duplicates("recording")
    tested = runs["recording"][runs.groupby("fault")["recording"].rank(pct=True) > 0.67]
    test = windows.meta["recording"].isin(tested)
    folds = [(np.flatnonzero(~test), np.flatnonzero(test))]
    return replace(windows, y=windows.meta["fault"].to_numpy(str)), folds


def as_in_the_paper(model):
    if "classifier__max_epochs" in model.get_params():
        model.set_params(classifier__max_epochs=arguments.epochs, classifier__batch_size=64)
    return model


if arguments.table == "noise":
    names = [*PAPER_METHODS, "fpwm", "spectrum-lda", "minirocket"]
    models = {name: as_in_the_paper(augmented(name)) for name in names}
    models[DEFAULT_RECIPE] = make_recipe(DEFAULT_RECIPE)
    scores = run(models, *task(1), arguments, snr_db=range(-4, 11, 2))
    sweep = pd.concat(
        [
            scores.assign(noise=scores["snr_db"].map(noise_label)),
            scores[np.isfinite(scores["snr_db"])].assign(noise="mean in noise"),
        ]
    )
    write_table("sq-noise", mean_and_spread(sweep, ["model"], "noise", digits=1))
else:
    models = {name: as_in_the_paper(make_recipe(name)) for name in PAPER_METHODS}
    tables = [run(models, *task(s), arguments).assign(severity=f"D{s}") for s in (1, 2, 3)]
    write_table("sq-severities", mean_and_spread(pd.concat(tables), ["model"], "severity"))
