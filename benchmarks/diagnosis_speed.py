"""Time and peak memory of the `diagnose` command, on long records and on many files."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
from _tables import write_table

from sklearn_bearing.datasets import make_recordings


def run(case, *arguments):
    command = [sys.executable, "-m", "sklearn_bearing.cli", "diagnose", "--bearing", "6205"]
    start = time.perf_counter()
    process = subprocess.Popen([*command, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{case} failed.")
    seconds, megabytes = time.perf_counter() - start, usage.ru_maxrss / 1024
    return {"`diagnose`": case, "Seconds": round(seconds), "Peak MB": round(megabytes)}


def write_inputs(folder):
    rng = np.random.default_rng(0)
    with soundfile.SoundFile(folder / "long.wav", "w", 51_200, 1, "FLOAT") as file:
        for _ in range(600):
            file.write(rng.standard_normal(51_200))
    recordings = make_recordings(loads=[0], fs=20_000, duration=1, random_state=0)
    files = [folder / f"{number}.wav" for number in range(1000)]
    for number, path in enumerate(files):
        soundfile.write(path, recordings[number % len(recordings)].signal[0], 20_000, "FLOAT")
    return folder / "long.wav", files


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        long, files = write_inputs(Path(folder))
        page = Path(folder) / "report.html"
        with_report = ["--rpm", 1800, "--units", "g", "--report", page]
        rows = [
            run("Ten minutes at 51.2 kHz, 15 rpm", long, "--rpm", 15),
            run("The same at 1,800 rpm, with a report", long, *with_report),
            run("1,000 files of 1 s at 20 kHz, with a report", *files, *with_report),
        ]
        rows[-1]["`diagnose`"] += f" of {page.stat().st_size / 1e6:.1f} MB"
    write_table("diagnosis-speed", pd.DataFrame(rows))
