"""Time a grid search of 8 candidates and 4 folds over the fpwm pipeline."""

import argparse
import time
from pathlib import Path

import pandas as pd
from _tables import write_table
from sklearn.model_selection import GridSearchCV

from sklearn_bearing.datasets import cut_windows, load_cwru
from sklearn_bearing.model_selection import LeaveOneLoadOut, precompute
from sklearn_bearing.recipes import make_recipe

GRID = {"classifier__alpha": [2, 4, 6, 8], "classifier__beta": [0.2, 0.6]}
REFERENCE = {"modes__vmd__solver": "vmdpy", "modes__emd__solver": "pyemd"}


def make_model(**params):
    return make_recipe("fpwm", random_state=0).set_params(classifier__max_epochs=10, **params)


def time_search(name, model, windows, *, ahead, n_jobs=1):
    started = time.perf_counter()
    model, X = precompute(model, windows.X, searched=GRID) if ahead else (model, windows.X)
    search = GridSearchCV(model, GRID, cv=LeaveOneLoadOut(), n_jobs=n_jobs, refit=False)
    search.fit(X, windows.y, groups=windows.meta["load"])
    return {
        "Windows": len(windows),
        "Solvers": name,
        "Decomposed": "once, by precompute" if ahead else "for each fit",
        "Jobs": n_jobs,
        "Seconds": time.perf_counter() - started,
    }


def compared(rows):
    table = pd.DataFrame(rows)
    speed_up = table["Seconds"][0] / table["Seconds"]
    return table.assign(**{"Speed-up": speed_up}).round(1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    recordings = load_cwru(parser.parse_args().data / "cwru")
    # The reference solvers are too slow for more windows, and a second job needs more to pay.
    few, many = (cut_windows(recordings, n_per_recording=n) for n in (1, 10))
    for model in make_model(), make_model(**REFERENCE):
        model.fit(few.X, few.y)  # compiles and imports

    solvers = [
        time_search(name, model, few, ahead=ahead)
        for ahead in (False, True)
        for name, model in (("vmdpy, PyEMD", make_model(**REFERENCE)), ("ours", make_model()))
    ]
    write_table("search-speed", compared(solvers))
    jobs = [time_search("ours", make_model(), many, ahead=True, n_jobs=n) for n in (1, 2)]
    write_table("search-jobs", compared(jobs))
