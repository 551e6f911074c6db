"""The FPWM paper's grid over alpha and beta, on CWRU's ten classes at one load."""

import pandas as pd
from _runs import command_line, cut, mean_and_spread, remember
from _tables import write_table
from sklearn.model_selection import GridSearchCV

from sklearn_bearing import BlockedSplit
from sklearn_bearing.datasets import load_cwru
from sklearn_bearing.model_selection import precompute
from sklearn_bearing.recipes import make_recipe


@remember
def search(X, y, recordings, grid, seed):
    model, modes = precompute(make_recipe("fpwm", seed), X, searched=grid)
    found = GridSearchCV(model, grid, cv=BlockedSplit(2), refit=False).fit(
        modes, y, groups=recordings
    )
    table = pd.DataFrame(found.cv_results_["params"]).set_axis(["alpha", "beta"], axis=1)
    return table.assign(accuracy=found.cv_results_["mean_test_score"], repeat=seed)


parser = command_line(__doc__)
parser.add_argument("--alphas", type=float, nargs="+", default=list(range(2, 10)))
parser.add_argument("--betas", type=float, nargs="+", default=[b / 10 for b in range(1, 11)])
arguments = parser.parse_args()

grid = {"classifier__alpha": arguments.alphas, "classifier__beta": arguments.betas}
tables = []
for load in [2, 3]:
    windows = cut(load_cwru(arguments.data / "cwru", loads=[load]))
    for seed in range(arguments.repeats):
        table = search(windows.X, windows.y, windows.meta["recording"].to_numpy(str), grid, seed)
        tables.append(table.assign(load=f"{load} hp", beta="beta " + table["beta"].astype(str)))
write_table("fpwm-grid", mean_and_spread(pd.concat(tables), ["load", "alpha"], "beta"))
