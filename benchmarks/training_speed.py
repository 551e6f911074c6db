"""Time training and the papers' whole pipelines, beside plain torch in stock skorch."""

import time
import timeit

import _plain_networks as plain
import numpy as np
import pandas as pd
import torch
from _fit_times import race_fits
from _runs import command_line, load_tasks
from _tables import write_table
from sklearn.pipeline import make_pipeline

from sklearn_bearing import DWMFCNNClassifier, FPWMClassifier, WDCNNClassifier
from sklearn_bearing.recipes import DEFAULT_RECIPE, make_recipe

arguments = command_line(__doc__).parse_args()
windows, [(train, test), *_] = load_tasks(arguments.data)
X, y = windows.X[:, np.newaxis], np.unique(windows.y, return_inverse=True)[1]
# Trained as the baseline is.
ALIKE = {"batch_size": 128, "augment": None}


def compare(task, threads, theirs, ours, *data):
    torch.set_num_threads(threads)
    return {"task": task, "threads": threads} | race_fits(theirs, ours, arguments.repeats, *data)


rows, some, few, unseen = [], train[::9], train[::300], test[::300]
modes = make_recipe("fpwm")[:-1].fit_transform(X[some])
for warm_up in [make_recipe("vmd-ad-dwmfcnn"), plain.stock_net(plain.wdcnn, 1)]:
    warm_up.fit(X[few], y[few])  # compiles and imports

for name, network, classifier, inputs, epochs in [
    ("WDCNN", plain.wdcnn, WDCNNClassifier, X[some], 20),
    ("DWMFCNN", plain.dwmfcnn, DWMFCNNClassifier, X[some], 2),
    ("FPWM", plain.fpwm, FPWMClassifier, modes, 8),
]:
    for threads in (1, 2):
        ours = classifier(max_epochs=epochs, n_jobs=threads, **ALIKE)
        task = f"{name}: {len(some):,} windows, {epochs} epochs"
        rows.append(compare(task, threads, plain.stock_net(network, epochs), ours, inputs, y[some]))

for name, network, solvers in [
    ("vmd-ad-dwmfcnn", plain.dwmfcnn, {"denoiser__solver": "vmdpy"}),
    ("fpwm", plain.fpwm, {"modes__vmd__solver": "vmdpy", "modes__emd__solver": "pyemd"}),
]:
    theirs = make_pipeline(make_recipe(name).set_params(**solvers)[0], plain.stock_net(network, 20))
    ours = make_recipe(name)
    ours[-1].set_params(max_epochs=20, **ALIKE)
    task = f"{name}: fit {len(few)} windows for 20 epochs, predict {len(unseen)}"
    rows.append(compare(task, 1, theirs, ours, X[few], y[few], X[unseen]))
write_table("training-speed", pd.DataFrame(rows))

default = make_recipe(DEFAULT_RECIPE)
started = time.perf_counter()
default.fit(X[train], y[train])
fit_seconds = time.perf_counter() - started
calls = timeit.repeat(lambda: default.predict(X[:1]), number=1, repeat=2000)
times = {
    f"fit {len(train):,} windows": f"{fit_seconds:.0f} s",
    "predict one window (median)": f"{1e3 * np.median(calls):.2f} ms",
}
write_table("latency", pd.DataFrame(times.items(), columns=[DEFAULT_RECIPE, "one thread"]))
