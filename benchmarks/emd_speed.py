"""EMD beside its peers: 4 IMFs of CWRU windows of 2,048 points, on one thread."""

import argparse
import os
from functools import partial
from pathlib import Path

import modewise
import numpy as np
import pandas as pd
from _stopwatch import race, speed_columns
from _tables import write_table
from PyEMD import EMD

from sklearn_bearing.datasets import cut_windows, load_cwru
from sklearn_bearing.decomposition import EMDTransformer, emd

os.environ["RAYON_NUM_THREADS"] = "1"  # modewise reads it at its first call.


def run_pyemd(X, n_sifts):
    return [EMD(FIXE=n_sifts or 0).emd(x, max_imf=4)[:4] for x in X]


def run_modewise(X, n_sifts):
    rule = {"stop": "fixed", "siftings": n_sifts} if n_sifts else {}
    # modewise lists the residual first, and the fastest IMF last.
    return [modewise.emd(x[None], 1.0, max_imfs=4, **rule).modes[:0:-1, 0] for x in X]


def beside_peers(X, n_sifts):
    ours = EMDTransformer(n_sifts=n_sifts).fit(X).transform
    many = np.tile(X, (5, 1))
    runs = race(
        {
            "PyEMD": (partial(run_pyemd, n_sifts=n_sifts), X),
            "modewise": (partial(run_modewise, n_sifts=n_sifts), X),
            "`emd`, one window a call": (lambda X: [emd(x, n_sifts=n_sifts) for x in X], many),
            "`EMDTransformer`, float64": (ours, many),
            "`EMDTransformer`, float32": (ours, many.astype(np.float32)),
        }
    )
    for name, run in runs.items():
        pairs = zip(np.vstack(run.result[: len(X)]), np.vstack(runs["PyEMD"].result), strict=True)
        correlations = [np.corrcoef(pair)[0, 1] for pair in pairs]
        yield {
            "Stop rule": f"{n_sifts} sifts" if n_sifts else "each one's default",
            "Implementation": name,
            **speed_columns(run, runs["modewise"]),
            "Correlation with PyEMD, median": f"{np.median(correlations):.4f}",
            "5th percentile": f"{np.quantile(correlations, 0.05):.4f}",
        }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds cwru/")
    X = cut_windows(load_cwru(parser.parse_args().data / "cwru"), n_per_recording=1).X
    X = X.astype(np.float64)
    write_table("emd-speed", pd.DataFrame([*beside_peers(X, 10), *beside_peers(X, None)]))
