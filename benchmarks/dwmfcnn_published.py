"""VMD-AD-DWMFCNN on T1 to T3: ours, as published, and with the paper's modes for each class."""

from dataclasses import replace

import numpy as np
import pandas as pd
from _runs import command_line, load_tasks, mean_and_spread, run
from _tables import write_table
from sklearn.base import clone

from sklearn_bearing.recipes import make_recipe

# The paper states the first two, and cites a source for the rest. Those are arbitrary here.
MODES_BY_CLASS = {
    "ball-007": 9,
    "outer-021": 7,
    "ball-014": 10,
    "ball-021": 6,
    "inner-007": 7,
    "inner-014": 8,
    "inner-021": 9,
    "normal": 10,
    "outer-007": 6,
    "outer-014": 8,
}


def denoise(denoiser, windows):
    return denoiser.fit_transform(windows.X)


def denoise_by_class(denoiser, windows):
    """Read each window's label to choose its number of modes, as no real use could."""
    X = np.empty_like(windows.X)
    for label, n_modes in MODES_BY_CLASS.items():
        rows = windows.y == label
        X[rows] = clone(denoiser).set_params(n_modes=n_modes).fit_transform(windows.X[rows])
    return X


FORMS = {
    "ours": (False, denoise),
    "as published": (True, denoise),
    "as published, modes by class (leaks)": (True, denoise_by_class),
}

arguments = command_line(__doc__).parse_args()
windows, folds = load_tasks(arguments.data)
tables = []
for form, (as_published, apply) in FORMS.items():
    recipe = make_recipe("vmd-ad-dwmfcnn", as_published=as_published)
    denoised = replace(windows, X=apply(recipe["denoiser"], windows))
    tables.append(run({form: recipe["classifier"]}, denoised, folds, arguments))
scores = pd.concat(tables)
scores["task"] = scores["fold"].map({0: "T1", 1: "T2", 2: "T3"})
write_table("dwmfcnn-published", mean_and_spread(scores, ["model"], "task"))
