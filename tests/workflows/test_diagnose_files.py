import json

import numpy as np
import pytest

from sklearn_bearing.datasets import make_recordings
from sklearn_bearing.workflows import diagnose_files

OUTER = {"faults": ["outer"], "severities": [2], "loads": [0], "random_state": 0}


def test_a_bad_file_does_not_stop_the_others(tmp_path):
    [recording] = make_recordings(**OUTER)
    np.save(tmp_path / "short.npy", recording.signal[0, :500])
    np.save(tmp_path / "good.npy", recording.signal[0])
    files = [tmp_path / name for name in ("missing.npy", "short.npy", "good.npy")]
    missing, short, good = diagnose_files(files, rpm=1800, bearing="6205", fs=12_000)
    assert "missing.npy" in missing.error
    assert "short.npy: The signal is too short" in short.error
    assert good.recording.duration == 2
    rows = json.loads(json.dumps([result.to_dict() for result in (short, good)]))
    assert [(row["file"], row["fault"]) for row in rows] == [
        (str(files[1]), None),
        (str(files[2]), "outer"),
    ]


def test_a_tachometer_channel_stands_in_for_rpm(tmp_path):
    [run] = make_recordings(**OUTER, profile="run-up", duration=4)
    path = tmp_path / "run.npz"
    np.savez(path, housing=run.signal[0], pulses=run.tachometer)
    [tracked] = diagnose_files(
        path, bearing="6205", fs=12_000, tachometer="pulses", keep_recordings=False
    )
    assert (tracked.fault, tracked.recording) == ("outer", None)


def test_the_channel_with_the_strongest_evidence_gives_the_verdict(tmp_path):
    far, near = make_recordings(**OUTER | {"faults": ["normal", "outer"]})
    path = tmp_path / "pump.npz"
    np.savez(path, far=far.signal[0], near=near.signal[0], spare=np.ones(24_000))
    [result] = diagnose_files(path, rpm=1800, bearing="6205", fs=12_000)
    assert (result.fault, result.recording.channels) == ("outer", ("near",))
    assert "channel near (far: undetected, spare: constant)" in result.diagnosis.reason
    [chosen] = diagnose_files(path, rpm=1800, bearing="6205", fs=12_000, channel="far")
    assert chosen.fault == "undetected"


def test_a_missing_speed_is_one_error_for_all_files():
    with pytest.raises(ValueError, match="rpm"):
        diagnose_files(["a.csv", "b.csv"], bearing="6205")
