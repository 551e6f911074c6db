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


@pytest.fixture(scope="module")
def pump(tmp_path_factory):
    """Write a file with a channel far from an outer-race fault, two near it, and a spare."""
    far, near = make_recordings(**OUTER | {"faults": ["normal", "outer"]})
    path = tmp_path_factory.mktemp("plant") / "pump.npz"
    channels = {"far": far.signal[0], "near": near.signal[0], "nearer": 2 * near.signal[0]}
    np.savez(path, **channels, spare=np.ones(24_000), fs=12_000)
    return path


def test_channels_that_disagree_get_a_row_each(pump):
    results = diagnose_files(pump, rpm=1800, bearing="6205", units="g")
    assert [(result.channel, result.fault) for result in results] == [
        ("nearer", "outer"),
        ("near", "outer"),
        ("far", "undetected"),
    ]
    assert "(far: undetected, near: outer, spare: constant)" in results[0].diagnosis.reason


def test_channels_that_agree_share_the_most_urgent_ones_row(pump):
    [result] = diagnose_files(pump, rpm=1800, bearing="6205", units="g", channel=["near", "nearer"])
    assert result.recording.channels == ("nearer",)


def test_only_the_most_urgent_keep_their_samples(pump):
    results = diagnose_files([pump] * 2, rpm=1800, bearing="6205", units="g", keep_recordings=2)
    assert [result.channel for result in results if result.recording] == ["nearer"] * 2


def test_each_row_of_a_manifest_has_its_own_speed_bearing_channel_and_units(pump):
    (pump.parent / "own.csv").write_text("Bearing;BPFO;BPFI;BSF\nP-101;3,585;5,415;2,357\n")
    (pump.parent / "manifest.csv").write_text(
        "file,channel,point,rpm,bearing,orders,units\n"
        "pump.npz,near,DE,1870,p101,,g\n"
        'pump.npz,near,DE,,,"3.585,5.415,2.357",m/s2\n'
        "pump.npz,near,DE,1500,6205,,\n"
        "pump.npz,near,DE,,no such,,\n"
    )
    results = diagnose_files(pump.parent, rpm=1800, bearings=pump.parent / "own.csv")
    in_g, in_si, _, unknown = rows = [result.to_dict() for result in results]
    assert [row["fault"] for row in rows] == ["outer", "outer", "unclear", None]
    assert (in_g["point"], in_g["bearing"]["name"], in_g["rpm_source"]) == (
        "DE",
        "P-101",
        "refined",
    )
    assert in_g["velocity_mm_s"] == pytest.approx(9.80665 * in_si["velocity_mm_s"])
    assert "pump.npz: Unknown bearing 'no such'" in unknown["error"]


def test_a_recording_whose_header_names_a_file_is_no_manifest(tmp_path):
    [recording] = make_recordings(**OUTER, duration=0.5)
    np.savetxt(tmp_path / "a.csv", recording.signal[0], header="File name,a.raw", comments="")
    [result] = diagnose_files(tmp_path / "a.csv", rpm=1800, bearing="6205", fs=12_000, skip_rows=1)
    assert result.fault == "outer"


@pytest.mark.parametrize("options", [{}, {"tachometer": "rpm"}, {"channel": "housing"}])
def test_a_channel_of_rpm_is_a_speed_and_no_vibration(tmp_path, options):
    [recording] = make_recordings(**OUTER)
    rpm = np.random.default_rng(0).normal(1800, 5, 24_000)
    np.savez(tmp_path / "run.npz", housing=recording.signal[0], rpm=rpm)
    [result] = diagnose_files(tmp_path / "run.npz", bearing="6205", fs=12_000, **options)
    assert (result.fault, result.diagnosis.rpm_source) == ("outer", "channel")


def test_a_file_without_a_speed_is_told_so(pump):
    [result] = diagnose_files(pump, bearing="6205")
    assert "--rpm" in result.error


@pytest.mark.parametrize("mistake", [{"rpm": -1}, {"bearing": "1"}, {"machine_class": "huge"}])
def test_a_mistaken_argument_is_one_error_for_all_files(mistake):
    with pytest.raises(ValueError, match=r"rpm|Unknown"):
        diagnose_files(["a.csv", "b.csv"], **{"rpm": 1800} | mistake)


@pytest.mark.parametrize("name", ["DE 1800 rpm", "high speed shaft"])
def test_an_accelerometer_may_have_a_speed_in_its_name(tmp_path, name):
    [recording] = make_recordings(**OUTER, duration=0.5)
    np.savez(tmp_path / "a.npz", **{name: recording.signal[0], "tacho": np.arange(6000) % 400 < 9})
    [result] = diagnose_files(tmp_path / "a.npz", rpm=1800, bearing="6205", fs=12_000)
    assert (result.channel, result.fault) == (name, "outer")
