"""Time the commands from start to exit, with their peak memory. Large inputs are simulated."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

COMMAND = [sys.executable, "-m", "sklearn_bearing.cli"]
REPEATS = 5


def write_inputs(folder):
    import numpy as np
    import soundfile

    from sklearn_bearing.datasets import make_recordings

    def write(name, recording, seconds):
        samples = recording.signal[0] / 20
        with soundfile.SoundFile(folder / name, "w", int(recording.fs), 1, "FLOAT") as file:
            file.write(np.resize(samples, int(seconds * recording.fs)))

    options = {"faults": ["normal", "outer"], "severities": [3], "loads": [0], "random_state": 0}
    healthy, faulty = make_recordings(fs=25_600, duration=20, **options)
    write("hour.wav", faulty, 3600)
    rows = ["file,label,rpm"]
    for number in range(100):
        recording = (healthy, faulty)[number % 2]
        write(f"{number}.wav", recording, 60 + number / 100)
        rows.append(f"{number}.wav,{recording.meta['label']},1800")
    (folder / "100.csv").write_text("\n".join(rows))
    (folder / "25.csv").write_text("\n".join(rows[:26]))


def measure(words, folder):
    """Return the seconds and the peak megabytes of one process."""
    started = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(words, cwd=folder, **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {words[:12]}")
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return time.perf_counter() - started, usage.ru_maxrss * bytes_per_unit / 1e6


def jobs(data):
    """Yield each job's name, its command line, and how often to run it."""
    uestc, cwru = data / "uestc", data / "cwru"
    yield "Python's `import torch`", [sys.executable, "-c", "import torch"], REPEATS
    # The least that a command with a network can take.
    both = "import gc, os; gc.disable(); import sklearn, torch; os._exit(0)"
    yield "torch and scikit-learn, with no clean-up", [sys.executable, "-c", both], REPEATS
    for name, line, repeats in [
        ("`--help`", "--help", REPEATS),
        ("`info`, one file", f"info {uestc}/I_1000_1.mat --fs 20000", REPEATS),
        ("`evaluate`, UESTC, `spectrum-lda`", f"evaluate {uestc} --model spectrum-lda", 1),
        ("`train`, UESTC, 800 windows", f"train {uestc} --windows 50 --output m", 1),
        ("`predict`, one file", f"predict m {uestc}/I_1000_1.mat --fs 20000", REPEATS),
        ("`predict`, an hour at 25.6 kHz", "predict m hour.wav --channel 0", 1),
        ("`export`", "export m --output m.onnx", 1),
        *[
            (
                f"`train --windows 5`, {count} one-minute files, `{model}`",
                f"train {count}.csv --windows 5 --model {model} --output m",
                1,
            )
            for count, model in [(25, "combnet"), (100, "combnet"), (100, "spectrum-lda")]
        ],
        (
            "`diagnose`, one file",
            f"diagnose {cwru}/105.mat --fs 12000 --rpm 1797 --bearing 6205",
            REPEATS,
        ),
    ]:
        yield name, [*COMMAND, *line.split()], repeats


if __name__ == "__main__":
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        # A child starts with its parent's peak memory, so this process must stay small.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            pool.submit(write_inputs, folder).result()
        for name, words, repeats in jobs(Path(sys.argv[1]).resolve()):
            seconds, megabytes = zip(*(measure(words, folder) for _ in range(repeats)), strict=True)
            rows.append((name, f"{statistics.median(seconds):.2f}", round(max(megabytes))))
            print(*rows[-1], flush=True)

    import pandas as pd
    from _tables import write_table

    write_table("commands", pd.DataFrame(rows, columns=["Job", "Seconds", "Peak MB"]))
