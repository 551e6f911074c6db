"""CEEMDAN and EEMD beside modewise: 4 modes, 50 trials, CWRU windows of 2,048, on one thread."""

import argparse
import os
from functools import partial
from pathlib import Path

import modewise
import numpy as np
import pandas as pd
from _stopwatch import race, speed_columns
from _tables import write_table

from sklearn_bearing.datasets import cut_windows, load_cwru
from sklearn_bearing.decomposition import CEEMDANTransformer, EEMDTransformer, ceemdan, eemd

os.environ["RAYON_NUM_THREADS"] = "1"  # modewise reads it at its first call.

N_TRIALS = 50


def run_modewise(X, method):
    # modewise lists the residual first, and the fastest mode last.
    return [method(x[None], 1.0, trials=N_TRIALS, max_imfs=4).modes[:0:-1, 0] for x in X]


def beside_modewise(X, transformer, function, n_sifts):
    method, settings = function.__name__, {"n_trials": N_TRIALS, "n_sifts": n_sifts}
    one_call = partial(function, random_state=0, **settings)
    fitted = transformer(random_state=0, **settings).fit(X)
    runs = race(
        {
            "modewise": (partial(run_modewise, method=getattr(modewise, method)), X),
            f"`{method}`, new noise each call": (lambda X: [one_call(x) for x in X], X),
            f"`{transformer.__name__}`": (fitted.transform, X),
        },
        repeats=3,
    )
    for name, run in runs.items():
        pairs = zip(np.vstack(run.result), np.vstack(runs["modewise"].result), strict=True)
        correlations = [np.corrcoef(pair)[0, 1] for pair in pairs]
        yield {
            "Method": method.upper(),
            "Stop rule": f"{n_sifts} sifts" if n_sifts else "each one's default",
            "Implementation": name,
            **speed_columns(run, runs["modewise"]),
            "Correlation with modewise, median": f"{np.median(correlations):.3f}",
        }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds cwru/")
    X = cut_windows(load_cwru(parser.parse_args().data / "cwru"), n_per_recording=1).X
    X = X[::8].astype(np.float64)
    rows = [
        *beside_modewise(X, CEEMDANTransformer, ceemdan, n_sifts=None),
        *beside_modewise(X, EEMDTransformer, eemd, n_sifts=10),  # modewise's default for EEMD.
    ]
    write_table("ensemble-speed", pd.DataFrame(rows))
