"""Verdicts of `diagnose` on real and simulated machines, and its speed."""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from _tables import write_table

from sklearn_bearing.datasets import load_cwru, load_manifest, load_mfpt, make_recordings
from sklearn_bearing.diagnosis import diagnose
from sklearn_bearing.geometry import list_bearings

# Smith and Randall's (2015) grades. They could diagnose every other record at 12 kHz.
PARTLY = {185, 186, 187, 188, 198, 199}
NOT_DIAGNOSABLE = {118, 119, 120, 200, 224, 225, 3001, 3002, 3003, 3004}
FAULTS = ["inner", "outer", "ball", "cage"]


def real_cases(data):
    for recording in load_cwru(data / "cwru", sizes=(7, 14, 21, 28), positions=(3, 6)):
        number, fault = int(recording.meta["recording"]), recording.meta["fault"]
        grade = "partly diagnosable" if number in PARTLY else "diagnosable"
        grade = "not diagnosable" if number in NOT_DIAGNOSABLE else grade
        yield f"CWRU, {'healthy' if fault == 'normal' else grade}", fault, recording, "6205"
    for recording in load_manifest(data / "hit" / "manifest.csv"):
        fault = {"I": "inner", "O": "outer", "N": "normal"}[recording.meta["label"][0]]
        yield f"HIT, {'healthy' if fault == 'normal' else 'faulty'}", fault, recording, "6205"
    for recording in load_mfpt(data / "mfpt"):
        fault = recording.meta["fault"]
        yield f"MFPT, {'healthy' if fault == 'normal' else 'faulty'}", fault, recording, "MFPT"


def simulated_cases(name, n_machines, faults, seconds, profile="constant", severity=2):
    rng = np.random.default_rng(0)
    for machine in range(100, 100 + n_machines):
        bearing = rng.choice(list_bearings()).item()
        for recording in make_recordings(
            faults=faults,
            severities=[severity],
            loads=[0],
            bearing=bearing,
            rpm=rng.uniform(900, 3000),
            profile=profile,
            fs=rng.choice([12_000, 25_600]).item(),
            duration=seconds,
            machine=machine,
            random_state=machine,
        ):
            yield name, recording.meta["fault"], recording, bearing


def judge(recording, bearing, speed_error):
    rpm = recording.meta["rpm"] * (1 + speed_error)
    return diagnose(recording.signal, recording.fs, rpm, bearing, tachometer=recording.tachometer)


def tally(cases, speed_errors):
    rows = []
    for name, fault, recording, bearing in cases:
        verdict, *others = (judge(recording, bearing, error).fault for error in speed_errors)
        row = {"Records": name, "Count": 1, "Right fault": verdict == fault}
        row["Wrong fault"] = verdict in FAULTS and verdict != fault
        row |= {"Unclear": verdict == "unclear", "Undetected": verdict == "undetected"}
        if others:
            row["Same at ±2% speed"] = set(others) == {verdict}
        rows.append(row)
    return pd.DataFrame(rows).groupby("Records", as_index=False).sum()


def speed():
    [recording] = make_recordings(
        faults=["inner"], severities=[2], loads=[0], duration=10, random_state=0
    )
    seconds = []
    for _ in range(9):
        start = time.thread_time()
        judge(recording, "6205", 0)
        seconds.append(time.thread_time() - start)
    row = {
        "Call": "`diagnose`, 10 s at 12 kHz",
        "Median CPU time (ms)": round(1e3 * np.median(seconds)),
    }
    return pd.DataFrame([row])


if __name__ == "__main__":
    write_table("diagnosis-speed", speed())
    write_table("diagnosis-real", tally(real_cases(Path(sys.argv[1])), [0, -0.02, 0.02]))
    groups = [
        simulated_cases("Healthy, 1 s", 400, ["normal"], 1),
        simulated_cases("Healthy, 5 s", 200, ["normal"], 5),
        simulated_cases("Healthy, run-up of 5 s", 30, ["normal"], 5, "run-up"),
        simulated_cases("Severity 1, 3 s", 30, FAULTS, 3, severity=1),
        simulated_cases("Severity 2, 3 s", 30, FAULTS, 3),
        simulated_cases("Severity 2, run-up of 5 s", 20, FAULTS, 5, "run-up"),
    ]
    write_table("diagnosis-simulated", pd.concat(tally(cases, [0.02]) for cases in groups))
