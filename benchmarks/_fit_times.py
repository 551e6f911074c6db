"""Time the fits of a baseline and of our model."""

import time

import numpy as np
from sklearn.base import clone


def seconds(model, X, y, X_test=None):
    model = clone(model)
    started = time.perf_counter()
    model.fit(X, y)
    if X_test is not None:
        model.predict(X_test)
    return time.perf_counter() - started


def race_fits(theirs, ours, repeats, *data):
    """Time the two in turn, so that a slow spell of the machine hits both."""
    times = [[seconds(theirs, *data), seconds(ours, *data)] for _ in range(repeats)]
    baseline, own = np.transpose(times)
    ratios = baseline / own
    return {
        "baseline (s)": f"{np.median(baseline):.2f}",
        "ours (s)": f"{np.median(own):.2f}",
        "ratio (range)": f"{np.median(ratios):.1f} ({ratios.min():.1f}-{ratios.max():.1f})",
    }
