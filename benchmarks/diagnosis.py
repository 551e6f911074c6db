"""Verdicts of `diagnose` on real machines, also with mistakes and disturbances added."""

import sys
from collections import Counter
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd
from _tables import write_table
from scipy.io import loadmat
from scipy.signal import fftconvolve

from sklearn_bearing.datasets import (
    load_cwru,
    load_manifest,
    load_mfpt,
    make_recordings,
    read_manifest,
)
from sklearn_bearing.diagnosis import diagnose
from sklearn_bearing.geometry import list_bearings

FAULTS = ["inner", "outer", "ball", "cage"]
# The records that Smith and Randall (2015) could diagnose only partly, or not at all.
FAINT = {*range(118, 121), *range(185, 189), *range(198, 201), 224, 225, *range(3001, 3005)}
NAMEPLATE = 1.048
N_DISTURBANCES = 4


@dataclass(frozen=True)
class Case:
    fault: str
    signal: np.ndarray
    fs: float
    rpm: float
    bearing: object

    @classmethod
    def of(cls, recording, fault, bearing, channel=0):
        return cls(fault, recording.signal[channel], recording.fs, recording.meta["rpm"], bearing)

    def outcome(self):
        found = diagnose(self.signal, self.fs, self.rpm, self.bearing)
        if found.fault in FAULTS:
            return "Right" if found.fault == self.fault else "Misnamed"
        return found.fault.capitalize()


def cwru(data):
    records = load_cwru(data / "cwru", sizes=(7, 14, 21, 28), positions=(3, 6))
    return {int(r.meta["recording"]): Case.of(r, r.meta["fault"], "6205") for r in records}


def cwru_far_end(data, near):
    for number, case in near.items():
        variables = loadmat(data / "cwru" / f"{number}.mat")
        for name in [name for name in variables if name.endswith("FE_time")][-1:]:
            yield replace(case, signal=variables[name].ravel())


def hit_and_mfpt(data):
    for recording in load_manifest(data / "hit" / "manifest.csv"):
        fault = {"I": "inner", "O": "outer", "N": "normal"}[recording.meta["label"][0]]
        yield Case.of(recording, fault, "6205")
    for recording in load_mfpt(data / "mfpt"):
        yield Case.of(recording, recording.meta["fault"], "MFPT")


def ims(data):
    """Return bearing 1 once it has failed, and all four at two times a day before that."""
    failed, good = [], []
    for row in read_manifest(data / "ims" / "manifest.csv"):
        if row.time >= datetime(2004, 2, 16, 12) and row.meta["point"] == "bearing 1":
            failed.append(Case.of(row.read(), "outer", "ZA-2115"))
        elif row.time < datetime(2004, 2, 16) and row.time.hour % 12 == 0:
            good.append(Case.of(row.read(), "normal", "ZA-2115"))
    # The last snapshot is at standstill.
    return failed[:-1], good


def field(data):
    for path in sorted((data / "mfpt-field").glob("*.mat")):
        record = loadmat(path, simplify_cells=True)["bearing"]
        orders = tuple(record[part] for part in ("outer", "inner", "ball", "cage"))
        yield Case("unstated", record["gs"], record["sr"], 60 * record["rate"], orders)


def drive_tones(time, shaft_hz, carrier_hz, rng):
    """Give a switching frequency its sidebands, at twice the supply of a motor of 2 to 6 poles."""
    spacing = 2 * shaft_hz * rng.integers(1, 4) * rng.uniform(1.005, 1.04)
    lines = np.arange(-3, 4)
    return np.sin(2 * np.pi * np.outer(time, carrier_hz + spacing * lines)) @ 0.7 ** np.abs(lines)


def knocks(time, shaft_hz, carrier_hz, rng):
    """Ring once per turn of another shaft, at 0.3 to 3 times the speed."""
    rate = shaft_hz * 0.3 * 10 ** rng.random()
    gaps = rng.normal(1, 0.002, int(time[-1] * rate)) / rate
    force = np.bincount(np.searchsorted(time, np.cumsum(gaps)), minlength=len(time))
    ringing = np.exp(-700 * time[:1000]) * np.sin(2 * np.pi * carrier_hz * time[:1000])
    return fftconvolve(force, ringing)[: len(time)]


def white_noise(time, shaft_hz, carrier_hz, rng):
    return rng.standard_normal(len(time))


def disturbed(cases, source):
    rng = np.random.default_rng(0)
    for case in cases * N_DISTURBANCES:
        signal = case.signal[: int(3 * case.fs)]
        time = np.arange(len(signal)) / case.fs
        added = source(time, case.rpm / 60, rng.uniform(0.15, 0.35) * case.fs, rng)
        yield replace(
            case, signal=signal + rng.uniform(0.3, 2) * signal.std() / added.std() * added
        )


def simulated():
    rng = np.random.default_rng(0)
    for machine in range(200, 230):
        bearing, rpm = rng.choice(list_bearings()).item(), rng.uniform(900, 3000)
        for recording in make_recordings(
            faults=["normal", *FAULTS],
            severities=[1],
            loads=[0],
            bearing=bearing,
            rpm=rpm,
            fs=rng.choice([12_000, 25_600]).item(),
            duration=3,
            machine=machine,
            random_state=machine,
        ):
            yield Case.of(recording, recording.meta["fault"], bearing)


def having(cases, *faults):
    return [case for case in cases if case.fault in faults]


def at_speeds(cases, *factors):
    return [replace(case, rpm=factor * case.rpm) for case in cases for factor in factors]


def without_bearing(cases):
    return [replace(case, bearing=None) for case in cases]


def groups(data):
    near, others = cwru(data), list(hit_and_mfpt(data))
    rigs = [*near.values(), *others]
    clear = having([near[number] for number in near.keys() - FAINT] + others, "inner", "outer")
    adi = load_manifest(data / "adi" / "manifest.csv")
    first, *rest = ([Case.of(r, r.meta["label"], "ER-10K", axis) for r in adi] for axis in range(3))
    failed, good_ims = ims(data)
    good = having(rigs + first, "normal")
    far, machines = list(cwru_far_end(data, near)), at_speeds(simulated(), NAMEPLATE)
    return {
        "Rig faults": having(rigs, *FAULTS),
        "Clear races, speed +4.8%": at_speeds(clear, NAMEPLATE),
        "Clear races, speed ±15-20%": at_speeds(clear, 0.8, 0.85, 1.15, 1.2),
        "Clear races, no bearing": without_bearing(clear),
        "Clear races, noise added": list(disturbed(clear, white_noise)),
        "ADI races": having(first, "inner", "outer"),
        "ADI balls": having(first, "ball"),
        "IMS, failing": failed,
        "Field faults": list(field(data)),
        "Good": good + good_ims,
        "Good, no bearing": without_bearing(good + good_ims),
        "Good, drive's tones added": list(disturbed(good, drive_tones)),
        "Good, knocks added": list(disturbed(good, knocks)),
        "Other sensors, faults": having(far + rest[0] + rest[1], *FAULTS),
        "Other sensors, good": having(far + rest[0] + rest[1], "normal"),
        "Simulated mild faults": having(machines, *FAULTS),
        "Simulated good": having(machines, "normal"),
    }


if __name__ == "__main__":
    rows = []
    for name, cases in groups(Path(sys.argv[1])).items():
        counts = Counter(case.outcome() for case in cases)
        outcomes = ("Right", "Misnamed", "Unclear", "Undetected")
        rows.append({"Records": name} | {outcome: counts[outcome] for outcome in outcomes})
    write_table("diagnosis-real", pd.DataFrame(rows))
