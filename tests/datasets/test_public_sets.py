from collections import Counter
from datetime import datetime

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import savemat

from sklearn_bearing.datasets import load_cwru, load_femto, load_ims, load_jnu, load_mfpt, load_sq

A, B = np.random.default_rng(0).normal(size=(2, 500, 1))


@pytest.fixture
def cwru(tmp_path):
    for number, variables in {
        99: {"X098_DE_time": B[:400], "X099_DE_time": A, "X099_FE_time": B},
        105: {"X105_DE_time": A, "X105_FE_time": B, "X105RPM": 1796},
        130: {"X130_DE_time": A},
        144: {"X144_DE_time": A},
        174: {"X173_DE_time": A, "X173RPM": 1795},
        309: {"X309_DE_time": A, "X309_FE_time": B},
        3002: {"X057_DE_time": A},
    }.items():
        savemat(tmp_path / f"{number}.mat", variables)
    return tmp_path


def column(recordings, key):
    return [recording.meta[key] for recording in recordings]


def test_cwru_defaults_are_the_usual_classes_at_their_true_rates(cwru):
    recordings = load_cwru(cwru)
    assert column(recordings, "label") == ["normal", "inner-007", "outer-007"]
    assert column(recordings, "fault") == ["normal", "inner", "outer"]
    assert column(recordings, "rpm") == [1750, 1796, 1797]
    assert [recording.fs for recording in recordings] == [48_000, 12_000, 12_000]
    assert_array_equal(recordings[0].signal, A.T)


def test_cwru_records_under_another_number_load(cwru):
    recordings = load_cwru(cwru, records=[174, 3002])
    assert column(recordings, "label") == ["inner-014", "inner-028"]
    assert column(recordings, "rpm") == [1795, 1772]
    assert column(load_cwru(cwru, fs=48_000, loads=[0]), "recording") == ["174"]


def test_cwru_positions_share_a_bearing(cwru):
    six, three = load_cwru(cwru, positions=[3, 6])[2:]
    assert three.meta["label"] == "outer-007@3"
    assert three.meta["bearing_id"] == six.meta["bearing_id"]


def test_cwru_fan_end_reads_the_fan_sensor(cwru):
    recordings = load_cwru(cwru, "fan", positions=[3])
    assert column(recordings, "load") == [2, 1]
    assert all(np.array_equal(recording.signal, B.T) for recording in recordings)
    assert_array_equal(
        load_cwru(cwru, records=[105], channels=["FE", "DE"])[0].signal, np.c_[B, A].T
    )


def test_cwru_mistakes(cwru):
    with pytest.raises(ValueError, match=r"99\.mat has no X099_BA_time"):
        load_cwru(cwru, channels="BA")
    with pytest.raises(FileNotFoundError, match=r"106\.mat"):
        load_cwru(cwru, records=[106])
    with pytest.raises(ValueError, match="'end'"):
        load_cwru(cwru, "DE")
    (cwru / "105.mat").write_bytes((cwru / "105.mat").read_bytes()[:3000])
    with pytest.raises(ValueError, match=r"105\.mat: is cut off"):
        load_cwru(cwru)


@pytest.mark.parametrize("load", [load_cwru, load_femto, load_ims, load_jnu, load_mfpt, load_sq])
def test_a_wrong_folder_says_what_is_expected(tmp_path, load):
    with pytest.raises(ValueError, match=r"holds no .* such as"):
        load(tmp_path)
    with pytest.raises(FileNotFoundError, match="not a folder"):
        load(tmp_path / "absent")


def test_jnu(tmp_path):
    for name in "n600_3_2", "ib800_2", "ob1000_2", "tb600_2", "notes":
        np.savetxt(tmp_path / f"{name}.csv", A)
    recordings = load_jnu(tmp_path)
    conditions = {(r.meta["label"], r.meta["rpm"]) for r in recordings}
    assert conditions == {("normal", 600), ("inner", 800), ("outer", 1000), ("ball", 600)}
    assert recordings[0].fs == 50_000
    np.testing.assert_allclose(recordings[0].signal, A.T, rtol=1e-12)


def test_sq(tmp_path):
    header = "Sample Rate:\t25600\nX:Time (Seconds)\tY:(g)"
    for name in "NC/REC1", "IF_1/REC2", "OF_3/REC3", "SpeedExtraction/IF_1/REC4":
        (tmp_path / name).parent.mkdir(parents=True)
        for suffix, values in ("ch2", A), ("ch3", B):
            columns = np.c_[np.arange(500) / 25_600, values]
            np.savetxt(
                tmp_path / f"{name}_{suffix}.txt", columns, "%.8E", "\t", header=header, comments=""
            )
    recordings = load_sq(tmp_path)
    assert column(recordings, "label") == ["inner-1", "normal", "outer-3"]
    assert_allclose(recordings[0].signal, A.T)
    assert_allclose(recordings[0].tachometer, B[:, 0])
    assert column(load_sq(tmp_path, severities=[3]), "fault") == ["normal", "outer"]


def test_mfpt_takes_a_load_as_text_and_skips_copies(tmp_path):
    (tmp_path / "5 - Analyses").mkdir()
    bearing = {"gs": A, "sr": 48_828, "rate": 25, "load": "150"}
    for folder in tmp_path, tmp_path / "5 - Analyses":
        savemat(folder / "OuterRaceFault_vload_4.mat", {"bearing": bearing})
    [recording] = load_mfpt(tmp_path)
    assert (recording.fs, recording.meta["load"], recording.meta["rpm"]) == (48_828, 150, 1500)


def test_ims(tmp_path):
    (tmp_path / "1st_test").mkdir()
    np.savetxt(tmp_path / "2004.02.12.10.32.39", np.c_[A, B, A, B], delimiter="\t")
    np.savetxt(tmp_path / "1st_test/2003.10.22.12.06.24", np.tile(A, 8), delimiter="\t")
    first, second = load_ims(tmp_path)
    assert (first.meta["machine"], first.channels[1]) == ("1st_test", "bearing1_y")
    assert (second.fs, second.time) == (20_480, datetime(2004, 2, 12, 10, 32, 39))
    assert_allclose(second.select("bearing2").signal, B.T)


@pytest.mark.parametrize("sep", ",;")
def test_femto_reads_each_snapshot_once_whatever_its_clock(tmp_path, sep):
    micros = np.arange(500) * 39
    for folder in "Test_set/Bearing2_3", "Full_Test_Set/Bearing2_3":
        (tmp_path / folder).mkdir(parents=True)
        for name, clock in (
            ("acc_00001", micros),
            ("acc_00003", micros % 900),
            ("temp_00001", micros),
        ):
            table = np.c_[np.full((500, 3), 9), clock, A, B]
            np.savetxt(tmp_path / folder / f"{name}.csv", table, "%.9g", sep)
    first, third = load_femto(tmp_path)
    assert ((third.time - first.time).seconds, third.meta["rpm"]) == (20, 1650)
    for recording in first, third:
        assert (recording.fs, recording.units) == (25_600, ("g", "g"))
        assert_allclose(recording.signal, np.c_[A, B].T)


def test_real_sets(data_folder):
    labels = Counter(column(load_cwru(data_folder / "cwru"), "label"))
    assert (len(labels), set(labels.values())) == (10, {4})
    assert len(load_cwru(data_folder / "cwru", records=[174, *range(3001, 3009)])) == 9
    assert column(load_mfpt(data_folder / "mfpt"), "load") == [0, 25, 270]
    assert load_sq(data_folder / "sq")[0].tachometer.shape == (37_888,)
    assert load_ims(data_folder / "formats")[0].signal.shape == (4, 20_480)
