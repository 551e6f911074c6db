import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import fftconvolve

from sklearn_bearing.datasets import load_cwru, load_manifest, load_mfpt, make_recordings
from sklearn_bearing.diagnosis import diagnose
from sklearn_bearing.geometry import Bearing, list_bearings

FS = 12_000
RPM = 1750
BEARING = Bearing.from_catalog("6205")
FAULTS = ["normal", "inner", "outer", "ball", "cage"]


def simulate(faults=FAULTS, **options):
    return make_recordings(faults=faults, severities=[2], loads=[0], random_state=0, **options)


def truth(recording):
    return recording.meta["fault"].replace("normal", "undetected")


def impacts(order, *, seconds=3, noise=1.0, hz=3000):
    """Ring without any slip, independently of the simulator."""
    force = np.diff(np.arange(seconds * FS + 1) * order * RPM / 60 // FS)
    time = np.arange(200) / FS
    ringing = fftconvolve(force, np.exp(-700 * time) * np.sin(2 * np.pi * hz * time), "same")
    return ringing / ringing.std() + noise * np.random.default_rng(0).standard_normal(len(force))


@pytest.mark.parametrize(("machine", "bearing"), list(enumerate(list_bearings())))
def test_each_fault_on_other_rigs_with_the_speed_off(machine, bearing):
    rpm, fs = 1100 + 260 * machine, (12_000, 16_000)[machine % 2]
    for recording in simulate(
        bearing=bearing, machine=machine, rpm=rpm, fs=fs, duration=7200 / rpm
    ):
        diagnosis = diagnose(recording.signal, fs, rpm * (0.98, 1.02)[machine % 2], bearing)
        assert diagnosis.fault == truth(recording)
        assert diagnosis.rpm == pytest.approx(rpm, rel=0.005)


def test_a_run_up_is_followed_by_its_tachometer():
    for run in simulate(profile="run-up-down", rpm=3000, duration=5):
        diagnosis = diagnose(run.signal, FS, None, BEARING, tachometer=run.tachometer)
        assert (diagnosis.fault, diagnosis.rpm_source) == (truth(run), "tachometer")


@pytest.mark.parametrize("noise", [0, 0.1, 2])
@pytest.mark.parametrize("fault", ["inner", "outer", "ball"])
def test_impacts_without_slip_survive(fault, noise):
    assert diagnose(impacts(BEARING.orders[fault], noise=noise), FS, RPM, BEARING).fault == fault


@pytest.mark.parametrize("order", [1, 2, 4, 120 * 60 / RPM, 100 * 60 / RPM, 2.9])
@pytest.mark.parametrize("bearing", ["6205", "6203"])
def test_impacts_of_the_shaft_the_mains_or_another_part_are_no_fault(order, bearing):
    assert diagnose(impacts(order), FS, RPM, bearing).fault == "undetected"


def test_two_tones_that_beat_at_a_fault_frequency_are_no_fault():
    phase = 2 * np.pi * np.arange(3 * FS) / FS
    tones = np.sin(2000 * phase) + np.sin((2000 + BEARING.frequencies(RPM)["outer"]) * phase)
    noise = 0.1 * np.random.default_rng(0).standard_normal(len(phase))
    assert diagnose(tones + noise, FS, RPM, BEARING).fault == "undetected"


def test_two_equal_faults_are_unclear():
    signal = impacts(BEARING.bpfo, noise=0.3, hz=1500) + impacts(BEARING.bpfi, noise=0.3, hz=4500)
    diagnosis = diagnose(signal, FS, RPM, BEARING)
    assert diagnosis.fault == "unclear"
    assert "inner race" in diagnosis.reason
    assert "outer race" in diagnosis.reason


def test_the_shaft_sideband_of_an_outer_fault_is_no_ball_fault():
    bearing = Bearing(bpfo=3.585, bpfi=5.415, bsf=4.585 / 2, ftf=0.398)
    swing = 1 + 0.9 * np.cos(2 * np.pi * RPM / 60 * np.arange(3 * FS) / FS)
    diagnosis = diagnose(swing * impacts(bearing.bpfo, noise=0.3), FS, RPM, bearing)
    assert (diagnosis.fault, diagnosis.scores["ball"]) == ("outer", 0)


def test_one_hard_knock_does_not_hide_a_fault():
    signal = impacts(BEARING.bpfo)
    signal[len(signal) // 2] += 150
    assert diagnose(signal, FS, RPM, BEARING).fault == "outer"


def test_a_long_record_is_averaged_over_segments():
    diagnosis = diagnose(impacts(BEARING.bpfo, seconds=40), FS, RPM, BEARING)
    assert diagnosis.fault == "outer"
    assert diagnosis.orders[1] > 1 / 1100


def test_the_evidence():
    [recording] = simulate(["inner"])
    diagnosis = diagnose(recording.signal, FS, 1800, BEARING)
    assert max(diagnosis.scores, key=diagnosis.scores.get) == "inner"
    assert [peak.frequency / peak.harmonic for peak in diagnosis.harmonics] == pytest.approx(
        [BEARING.bpfi * 30] * 3, rel=0.01
    )
    assert {peak.sideband for peak in diagnosis.peaks} == {-1, 0, 1}
    first = diagnosis.harmonics[0]
    shown = np.interp(first.frequency, diagnosis.frequencies, diagnosis.spectrum)
    assert shown == pytest.approx(first.depth, rel=0.2)
    assert json.loads(json.dumps(diagnosis.to_dict(), allow_nan=False))["fault"] == "inner"


@settings(max_examples=8)
@given(st.integers(-100, 100), st.floats(-1e3, 1e3))
def test_units_and_offset_do_not_matter(exponent, offset):
    signal = impacts(BEARING.bpfo, seconds=1)
    scaled = diagnose((signal + offset) * 10.0**exponent, FS, RPM, BEARING)
    assert scaled.scores == pytest.approx(diagnose(signal, FS, RPM, BEARING).scores, abs=1e-3)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"signal": np.arange(2048)}, r"too short.*0\.343 s \(4115 samples\)"),
        ({"signal": np.zeros(FS)}, "constant"),
        ({"signal": np.full(FS, np.nan)}, "NaN"),
        ({"signal": np.ones((2, FS))}, "one channel"),
        ({"signal": []}, "samples"),
        ({"fs": 400}, "at least 632 Hz"),
        ({"fs": None}, "fs"),
        ({"rpm": None}, "rpm or a tachometer"),
        ({"rpm": -1}, "rpm"),
        ({"tachometer": np.zeros(FS)}, "0 turns"),
        ({"tachometer": np.zeros(5)}, "shape"),
    ],
)
def test_mistakes_are_named(change, cause):
    with pytest.raises(ValueError, match=cause):
        diagnose(**{"signal": np.arange(FS), "fs": FS, "rpm": RPM, "bearing": BEARING} | change)


def verdict(recording, bearing="6205"):
    return diagnose(recording.signal, recording.fs, recording.meta["rpm"], bearing).fault


def test_cwru_gets_no_wrong_name(data_folder):
    recordings = load_cwru(data_folder / "cwru")
    verdicts = [(verdict(recording), recording.meta["fault"]) for recording in recordings]
    assert all(found in (fault, "unclear", "undetected") for found, fault in verdicts)
    assert {found for found, fault in verdicts if fault == "normal"} == {"undetected"}
    assert sum(found == fault for found, fault in verdicts) >= 22


def test_hit_and_mfpt(data_folder):
    names = {"I": "inner", "O": "outer", "N": "undetected"}
    for recording in load_manifest(data_folder / "hit" / "manifest.csv"):
        assert verdict(recording) == names[recording.meta["label"][0]]
    for recording in load_mfpt(data_folder / "mfpt"):
        assert verdict(recording, "mfpt") == truth(recording)
