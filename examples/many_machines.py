"""Spread folds over a Dask cluster through joblib, on simulated data.

This starts two workers here. For real machines, install sklearn-bearing on each, and give
`Client` the scheduler's address in place of the LocalCluster.
"""

import joblib
from dask.distributed import Client, LocalCluster

from sklearn_bearing.datasets import cut_windows, make_recordings
from sklearn_bearing.model_selection import evaluate
from sklearn_bearing.recipes import make_recipe

if __name__ == "__main__":
    windows = cut_windows(make_recordings(random_state=0))
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster), joblib.parallel_config(backend="dask"):
        result = evaluate(make_recipe("spectrum-lda"), windows, snr_db=[0], n_jobs=-1)
    print(
        result.summary().to_string(
            columns=["snr_db", "accuracy"], formatters={"accuracy": "{:.0%}".format}
        )
    )
