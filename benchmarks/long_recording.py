"""Time `predict` on one hour of simulated 25.6 kHz audio, from a cold start, with its memory."""

import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pandas as pd
import soundfile
from _tables import write_table

from sklearn_bearing import datasets, workflows

FS, SECONDS, RUN_SECONDS = 25_600, 3600, 4
MODELS = [("bandnet", FS), ("bandnet", 12_000), ("spectrum-lda", FS)]


def prepare(folder: Path) -> str:
    *seen, new = datasets.make_recordings(
        severities=[3], fs=FS, duration=RUN_SECONDS, random_state=0
    )
    for name, fs in MODELS:
        windows = datasets.cut_windows(seen, fs=fs)
        data = workflows.LabelledData(windows, new.channels, "simulated", [])
        workflows.train(data, model=name, output=folder / f"{name}-{fs}.model")
    with soundfile.SoundFile(folder / "hour.wav", "w", FS, 1, "PCM_16") as file:
        for _ in range(SECONDS // RUN_SECONDS):
            file.write(0.9 * new.signal[0] / abs(new.signal).max())
    return new.meta["label"]


def measure(folder: Path, name: str, fs: int) -> dict:
    start = time.perf_counter()
    [result] = workflows.predict(folder / f"{name}-{fs}.model", folder / "hour.wav")
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
        1 if sys.platform == "darwin" else 1024
    )
    return {
        "Recipe": name,
        "Model's rate (Hz)": fs,
        "Windows": result.n_windows,
        "Label": result.label,
        "Seconds": f"{seconds:.1f}",
        "Times real time": round(SECONDS / seconds),
        "Peak memory (MB)": round(peak / 1e6),
    }


if __name__ == "__main__":
    # A new process for each task, so that each pays for its imports and has its own peak.
    with (
        tempfile.TemporaryDirectory() as name,
        ProcessPoolExecutor(1, max_tasks_per_child=1) as pool,
    ):
        folder = Path(name)
        truth = pool.submit(prepare, folder).result()
        table = pd.DataFrame(pool.submit(measure, folder, *model).result() for model in MODELS)
    if (table.pop("Label") != truth).any():
        sys.exit("A model missed the label, so its time may not be that of a whole prediction.")
    write_table("long-recording", table)
