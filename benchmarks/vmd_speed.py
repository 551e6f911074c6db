"""VMD beside its peers on CWRU windows of 2,048 points; threads; long signals; a new process."""

import argparse
import os
import tracemalloc
from functools import partial
from pathlib import Path

import fast_vmdpy
import modewise
import numpy as np
import pandas as pd
import vmdpy
from _stopwatch import race, speed_columns
from _tables import write_table
from sklearn.base import clone

from sklearn_bearing.datasets import cut_windows, load_cwru
from sklearn_bearing.decomposition import EMDTransformer, VMDTransformer, vmd
from sklearn_bearing.denoising import ADDenoiser

os.environ["RAYON_NUM_THREADS"] = "1"  # modewise reads it at its first call.


def run_modewise(X, n_modes):
    settings = {"init": "uniform", "tau": 0, "tolerance": 1e-7}
    return [modewise.vmd(x[None], 1.0, n_modes, 2000.0, **settings).modes[:, 0] for x in X]


def run_like_vmdpy(X, module):
    runs = (module.VMD(x, 2000, 0, 4, False, 1, 1e-7) for x in X)
    return [modes[path[-1].argsort()] for modes, _, path in runs]


def beside_peers(X, n_modes):
    ours, many = VMDTransformer(n_modes).fit(X).transform, np.tile(X, (10, 1))
    slow_peers = {
        "vmdpy": (partial(run_like_vmdpy, module=vmdpy), X),
        "fast-vmdpy": (partial(run_like_vmdpy, module=fast_vmdpy), X),
    }
    contestants = {
        "modewise": (partial(run_modewise, n_modes=n_modes), X),
        "`vmd`, one window a call": (lambda X: [vmd(x, n_modes)[0] for x in X], many),
        "`VMDTransformer`, float64": (ours, many),
        "`VMDTransformer`, float32": (ours, many.astype(np.float32)),
    }
    runs = race(slow_peers | contestants if n_modes == 4 else contestants)
    converged = VMDTransformer(n_modes, tol=1e-16, max_iter=100_000).fit_transform(X)
    norm = partial(np.linalg.norm, axis=(1, 2))
    for name, run in runs.items():
        distances = norm(run.result[: len(X)] - converged) / norm(converged)
        yield {
            "Modes": n_modes,
            "Implementation": name,
            **speed_columns(run, runs["modewise"]),
            "Median distance to converged": f"{np.median(distances):.1e}",
        }


def at_scale(transformer, X):
    many, long = np.tile(X, (10, 1)), np.resize(X, (1, 1_000_000))
    on_long = clone(transformer).fit(long).transform
    contestants = {
        "one": (clone(transformer).fit(X).transform, many),
        "two": (clone(transformer).set_params(n_jobs=2).fit(X).transform, many),
        "long": (on_long, long),
    }
    one, two, long_ms = (np.median(run.ms) for run in race(contestants, repeats=3).values())
    tracemalloc.start()
    out = on_long(long)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return {
        "Transformer, float64": f"`{transformer!r}`",
        "ms per window": f"{one:.3g}",
        "Speed-up on two threads": f"{one / two:.2f}",
        "A million samples, s": f"{long_ms / 1e3:.2g}",
        "Arrays beyond the output, MB": f"{(peak - out.nbytes) / 1e6:.0f}",
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds cwru/")
    X = cut_windows(load_cwru(parser.parse_args().data / "cwru"), n_per_recording=1).X
    X = X.astype(np.float64)
    X -= X.mean(axis=1, keepdims=True)  # The peers would spend a mode on the mean.
    write_table("vmd-speed", pd.DataFrame([*beside_peers(X, 4), *beside_peers(X, 9)]))
    transformers = [VMDTransformer(), VMDTransformer(9), ADDenoiser(), EMDTransformer(n_sifts=10)]
    write_table("decomposition-scale", pd.DataFrame([at_scale(t, X) for t in transformers]))
