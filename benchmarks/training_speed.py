"""Time training, the papers' whole pipelines and BandNet, beside plain torch in stock skorch."""

import time
import timeit

import _plain_networks as plain
import numpy as np
import pandas as pd
import torch
from _runs import command_line, load_tasks
from _tables import write_table
from sklearn.pipeline import make_pipeline

from sklearn_bearing import DWMFCNNClassifier, FPWMClassifier, WDCNNClassifier
from sklearn_bearing.recipes import make_recipe

windows, [(train, test), *_] = load_tasks(command_line(__doc__).parse_args().data)
X, y = windows.X[:, np.newaxis], np.unique(windows.y, return_inverse=True)[1]


def seconds(model, X, y, X_test=None):
    started = time.perf_counter()
    model.fit(X, y)
    if X_test is not None:
        model.predict(X_test)
    return time.perf_counter() - started


def compare(task, threads, theirs, ours, *data):
    torch.set_num_threads(threads)
    baseline, own = seconds(theirs, *data), seconds(ours, *data)
    return {
        "task": task,
        "threads": threads,
        "baseline (s)": baseline,
        "ours (s)": own,
        "ratio": baseline / own,
    }


rows, some, few = [], train[::4], train[::90]
modes = make_recipe("fpwm")[:-1].fit_transform(X[some])
for ours in [
    make_recipe("vmd-ad-dwmfcnn"),
    make_recipe("bandnet"),
    plain.stock_net(plain.wdcnn(), 1),
]:
    ours.fit(X[few[::5]], y[few[::5]])  # compiles and imports

for name, network, classifier, inputs, epochs in [
    ("WDCNN", plain.wdcnn, WDCNNClassifier, X[some], 20),
    ("DWMFCNN", plain.dwmfcnn, DWMFCNNClassifier, X[some], 2),
    ("FPWM", plain.fpwm, FPWMClassifier, modes, 4),
]:
    for threads in (1, 2):
        ours = classifier(max_epochs=epochs, batch_size=128, augment=None, n_jobs=threads)
        task = f"{name}: {len(some):,} windows, {epochs} epochs"
        rows.append(
            compare(task, threads, plain.stock_net(network(), epochs), ours, inputs, y[some])
        )

for name, network, solvers in [
    ("vmd-ad-dwmfcnn", plain.dwmfcnn, {"denoiser__solver": "vmdpy"}),
    ("fpwm", plain.fpwm, {"modes__vmd__solver": "vmdpy", "modes__emd__solver": "pyemd"}),
]:
    theirs = make_pipeline(
        make_recipe(name).set_params(**solvers)[0], plain.stock_net(network(), 20)
    )
    ours = make_recipe(name).set_params(classifier__batch_size=128, classifier__augment=None)
    task = f"{name}: fit {len(few)} windows for 20 epochs, predict {len(test[::90])}"
    rows.append(compare(task, 1, theirs, ours, X[few], y[few], X[test[::90]]))

bandnet = make_recipe("bandnet")
task = f"bandnet at its defaults, beside WDCNN for 20 epochs: {len(train):,} windows"
rows.append(compare(task, 2, plain.stock_net(plain.wdcnn(), 20), bandnet, X[train], y[train]))
write_table("training-speed", pd.DataFrame(rows).round(1))

calls = {"pipeline": bandnet.predict, "estimator": bandnet[-1].predict}
times = {
    name: 1e3 * np.median(timeit.repeat(lambda call=call: call(X[:1]), number=1, repeat=2000))
    for name, call in calls.items()
}
latency = pd.DataFrame({"one window through bandnet": times.keys(), "median (ms)": times.values()})
write_table("latency", latency.round(2))
