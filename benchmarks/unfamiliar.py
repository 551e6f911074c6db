"""Count the recordings that `predict` flags: the same rig in a new condition, and other rigs."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from _tables import write_table

from sklearn_bearing.datasets import load_cwru, load_manifest, load_mfpt
from sklearn_bearing.io import Recording
from sklearn_bearing.workflows import predict, train


def flagged(seen: list[Recording], *tests: list[Recording]) -> list[np.ndarray]:
    """Train on `seen`, and count each test's flagged and readable recordings."""
    counts = []
    with tempfile.TemporaryDirectory() as folder:
        model, file = Path(folder, "rig.model"), Path(folder, "new.npz")
        train(seen, model="spectrum-lda", output=model)
        for test in tests:
            results = []
            for recording in test:
                np.savez(file, signal=recording.signal, fs=recording.fs)
                results += [result for result in predict(model, file) if not result.error]
            counts.append(np.array([sum(bool(result.flags) for result in results), len(results)]))
    return counts


data = Path(sys.argv[1])
rigs = {
    "CWRU": load_cwru(data / "cwru"),
    "HIT": load_manifest(data / "hit/manifest.csv"),
    "UESTC": load_manifest(data / "uestc/manifest.csv"),
    "MFPT": load_mfpt(data / "mfpt"),
}
noise = [Recording(row, 51_200) for row in np.random.default_rng(0).normal(size=(5, 100_000))]
rows = []
for name, key in ("CWRU", "load"), ("HIT", "rpm"), ("UESTC", "rpm"):
    rig = rigs[name]
    values = {recording.meta[key] for recording in rig}
    splits = [
        [[r for r in rig if (r.meta[key] == value) == held] for held in (False, True)]
        for value in values
    ]
    louder = [Recording(1000 * recording.signal, recording.fs) for recording in rig]
    others = [recording for other in rigs.keys() - {name} for recording in rigs[other]]
    counts = {
        "One load or speed unseen": sum(flagged(rest, one)[0] for rest, one in splits),
        "Only one seen": sum(flagged(one, rest)[0] for rest, one in splits),
    }
    counts |= zip(
        ["Gain x 1000", "Other rigs", "White noise"],
        flagged(rig, louder, others, noise),
        strict=True,
    )
    rows.append(
        {"Trained on": name} | {case: f"{n} of {total}" for case, (n, total) in counts.items()}
    )
write_table("unfamiliar", pd.DataFrame(rows))
