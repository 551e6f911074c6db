"""FPWM on the twenty classes as published, and what other training and closer windows add."""

import numpy as np
import pandas as pd
from _per_recording import AT_RANDOM, BY_TIME, noisy_windows, splits
from _runs import command_line, mean_and_spread, noise_label, remember
from _tables import write_table

from sklearn_bearing.datasets import load_cwru
from sklearn_bearing.model_selection import precompute
from sklearn_bearing.recipes import make_recipe

# As published or not, SNR in dB, samples between windows, split.
RUNS = [
    (True, np.inf, 256, AT_RANDOM),
    (True, -6, 256, AT_RANDOM),
    (False, -6, 256, AT_RANDOM),
    (False, -6, 64, AT_RANDOM),
    (False, -6, 64, BY_TIME),
]


@remember
def accuracies(recipe, X, y, fold, n_seeds):
    """Return each seed's accuracy on a fifth of the training windows, and on the test windows."""
    model, modes = precompute(recipe, X)
    train, test = fold
    rows = []
    for seed in range(n_seeds):
        model.set_params(classifier__random_state=seed).fit(modes[train], y[train])
        for part, scored in {"training": train[::5], "test": test}.items():
            accuracy = model.score(modes[scored], y[scored])
            rows.append({"repeat": seed, "part": part, "accuracy": accuracy})
    return pd.DataFrame(rows)


arguments = command_line(__doc__).parse_args()
recordings = load_cwru(arguments.data / "cwru", loads=[2, 3])
tables = []
for as_published, snr_db, step, split in RUNS:
    windows = noisy_windows(recordings, snr_db, step)
    # Closer windows get fewer epochs, so that every row has the paper's number of updates.
    training = {"classifier__max_epochs": 100 * step // 256, "classifier__batch_size": 64}
    recipe = make_recipe("fpwm", as_published=as_published).set_params(**training)
    n_seeds = arguments.repeats if step == 256 else 1
    scores = accuracies(recipe, windows.X, windows.y, splits(windows)[split], n_seeds)
    form = "as published" if as_published else "ours"
    tables.append(scores.assign(form=form, noise=noise_label(snr_db), step=step, split=split))
table = mean_and_spread(pd.concat(tables), ["form", "noise", "step", "split"], "part")
write_table("fpwm-published", table)
