"""Draw the two papers' kinds of figure into results/figures/.

Without ``--sq``, a simulated run stands in for the SQ set.
"""

from pathlib import Path

import numpy as np
from _runs import command_line, cut, hold_out, remember, run
from _tables import RESULTS
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV

from sklearn_bearing import BlockedSplit, plotting
from sklearn_bearing.augmentation import add_noise
from sklearn_bearing.datasets import load_cwru, load_sq, make_recordings
from sklearn_bearing.model_selection import precompute
from sklearn_bearing.recipes import make_recipe

TASKS = {0: "T1", 1: "T2", 2: "T3"}

parser = command_line(__doc__)
parser.add_argument("--models", nargs="+", default=["vmd-ad-dwmfcnn", "mc-cnn", "cnn"])
parser.add_argument("--windows", type=int, default=300, help="from each recording")
parser.add_argument("--alphas", type=float, nargs="+", default=list(range(2, 10)))
parser.add_argument("--betas", type=float, nargs="+", default=[b / 10 for b in range(1, 11)])
parser.add_argument("--sq", type=Path, help="folder of the real SQ records")
arguments = parser.parse_args()

windows = cut(load_cwru(arguments.data / "cwru"), n_per_recording=arguments.windows)
folds = hold_out(windows, "load", [1, 2, 3])
models = {name: make_recipe(name, as_published=True) for name in arguments.models}


def waveform_and_speed():
    if arguments.sq:
        recordings = load_sq(arguments.sq, severities=[1])
    else:
        rig = {"bearing": "6203", "profile": "run-up-down", "rpm": 3000, "fs": 25_600}
        recordings = make_recordings(
            faults=["inner"], severities=[1], loads=[0], duration=15, random_state=0, **rig
        )
    return plotting.SpeedDisplay.from_recording(recordings[0])


def denoised_against_clean():
    clean = windows.X[windows.y == "ball-014"][0]
    noisy = add_noise(clean, -4, random_state=0)
    denoiser = make_recipe("vmd-ad-dwmfcnn", as_published=True)["denoiser"]
    return plotting.DenoisingDisplay.from_estimator(denoiser, noisy, fs=windows.fs, clean=clean)


def accuracy_by_task():
    scores = run(models, windows, folds, arguments)
    scores["fold"] = scores["fold"].map(TASKS)
    return plotting.FoldAccuracyDisplay(scores, fold_meaning="Task").plot()


@remember
def history(model, X, y, seed):
    # Validation takes the last quarter of each class. It is only watched, and decides nothing.
    watched = {"classifier__validation_fraction": 0.25, "classifier__random_state": seed}
    return clone(model).set_params(**watched).fit(X, y)["classifier"].history_


def learning_curves():
    """Draw T1, with the held-out load last in each class, so that it is what validation sees."""
    rows = np.concatenate(folds[0])
    histories = {}
    for name, recipe in models.items():
        model, X = precompute(recipe, windows.X[rows])
        seeds = range(arguments.repeats)
        histories[name] = [history(model, X, windows.y[rows], seed) for seed in seeds]
    return plotting.MeanHistoryDisplay(histories).plot()


def alpha_and_beta():
    grid = {"classifier__alpha": arguments.alphas, "classifier__beta": arguments.betas}
    one_load = cut(load_cwru(arguments.data / "cwru", loads=[2]))
    model, modes = precompute(make_recipe("fpwm", 0), one_load.X, searched=grid)
    search = GridSearchCV(model, grid, cv=BlockedSplit(2), refit=False)
    search.fit(modes, one_load.y, groups=one_load.meta["recording"])
    return plotting.GridDisplay.from_search(search, *grid)


folder = RESULTS / "figures"
folder.mkdir(parents=True, exist_ok=True)
for draw in (
    waveform_and_speed,
    denoised_against_clean,
    accuracy_by_task,
    learning_curves,
    alpha_and_beta,
):
    path = folder / f"{draw.__name__.replace('_', '-')}.png"
    draw().figure_.savefig(path, dpi=150)
    print(path, flush=True)
