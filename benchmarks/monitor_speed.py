"""Time the `monitor` command on new snapshots, and on a day added to a long history."""

import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pandas as pd
import soundfile
from _tables import write_table

from sklearn_bearing.datasets import make_run_to_failure

FS, N_SNAPSHOTS, N_POINTS, N_DAYS = 20_480, 1000, 500, 200
COPY_TO_POINT = """INSERT INTO recordings
    SELECT machine, :point, time, file, channel, bearing, source || :point, digest, has_verdict,
    indicators FROM recordings WHERE point = '0'"""


def write_manifest(path: Path, rows: list[tuple[int, int, object]]) -> Path:
    lines = [f"{number}.wav,{point},{when},1800,6205,g" for number, point, when in rows]
    path.write_text("\n".join(["file,point,time,rpm,bearing,units", *lines]))
    return path


def measure(task: str, *arguments: object) -> dict:
    start = time.perf_counter()
    command = [sys.executable, "-m", "sklearn_bearing.cli", "monitor", *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{task} failed.")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    seconds = time.perf_counter() - start
    return {
        "Task": task,
        "Seconds": f"{seconds:.1f}",
        "CPU seconds": f"{usage.ru_utime + usage.ru_stime:.1f}",
        "Peak memory (MB)": round(peak / 1e6),
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        times = []
        for recording in make_run_to_failure(n_recordings=N_SNAPSHOTS, fs=FS, random_state=0):
            soundfile.write(folder / f"{len(times)}.wav", recording.signal[0], FS, "FLOAT")
            times.append(recording.time)
        life = [(number, 0, when) for number, when in enumerate(times)]
        rows = [
            measure(f"{N_SNAPSHOTS:,} new snapshots of 1 s", write_manifest(folder / "a.csv", life))
        ]

        # One point's past is read, and copied to the others.
        history = folder / "plant.db"
        measure("The past", write_manifest(folder / "b.csv", life[:N_DAYS]), "--history", history)
        with closing(sqlite3.connect(history)) as connection, connection:
            connection.executemany(COPY_TO_POINT, ({"point": str(n)} for n in range(1, N_POINTS)))
        today = times[N_DAYS - 1] + timedelta(days=1)
        day = write_manifest(folder / "c.csv", [(n, n, today) for n in range(N_POINTS)])
        task = f"{N_POINTS} more on a history of {N_POINTS * N_DAYS:,}, as JSON"
        rows.append(measure(task, day, "--history", history, "--json"))
    write_table("monitor-speed", pd.DataFrame(rows))
