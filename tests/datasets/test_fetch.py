"""No test downloads: each set is built by bearing-datasets from a local source."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import savemat

from sklearn_bearing.datasets import fetch_recordings, load_cwru, load_jnu, load_mfpt, load_sq
from sklearn_bearing.datasets._download import UNLABELLED

bearing_datasets = pytest.importorskip("bearing_datasets")
DEFINITIONS = Path(bearing_datasets.__file__).parent / "datasets"
A, B = np.random.default_rng(0).normal(size=(2, 300))
RIG = """
import numpy as np
SENSOR = {"sensor_location": "test_bearing", "quantity": "acceleration", "fs": 1000}
CHANNELS = {"near": SENSOR, "far": SENSOR}
def recordings(raw_dir):
    for fault, unit, far in ("normal", "g", 1), ("inner", "m/s^2", 0), ("unknown", "g", 1):
        yield {
            "recording_id": fault, "native_label": fault, "fault_type": fault, "unit": unit,
            "fault_location": "none" if fault == "normal" else "test_bearing",
            "signals": dict.fromkeys(["far", "near"][1 - far:], np.full(9, 9.80665)),
        }
"""


def write_cwru(raw, definition):
    numbers = (97, 105, 109, 118, 144, 278)
    for number in numbers:
        savemat(raw / f"{number}.mat", {f"X{number:03}_FE_time": A, f"X{number:03}_DE_time": B})
    header, *rows = (DEFINITIONS / "cwru/files.csv").read_text().splitlines()
    rows = [row for row in rows if int(row.split(".")[0]) in numbers]
    (definition / "files.csv").write_text("\n".join([header, *rows]))


def write_jnu(raw, _):
    for name in "n600_3_2", "tb800_2":
        np.savetxt(raw / f"{name}.csv", A)


def write_mfpt(raw, _):
    for name, fs in ("1 - a/baseline_1", 97_656), ("6 - b/PlanetBearing", 6104):
        path = raw / f"MFPT-Fault-Data-Sets-20200227T131140Z-001/MFPT Fault Data Sets/{name}.mat"
        path.parent.mkdir(parents=True)
        savemat(path, {"bearing": {"gs": A, "sr": fs, "rate": 25, "load": 270}})


def write_sq(raw, _):
    for name in "NC/REC1", "IF_2/REC2":
        (raw / name).parent.mkdir()
        for suffix, unit, values in ("ch2", "g", A), ("ch3", "V", B):
            header = "Note:\tnone\n" * 15 + f"X:Time (Seconds)\tY:({unit})"
            table = np.c_[np.arange(300) / 25_600, values]
            np.savetxt(
                raw / f"{name}_{suffix}.txt", table, "%.8E", "\t", header=header, comments=""
            )


def define(folder, name, write):
    """Define a set by the package's own builder, over a few files of random numbers."""
    raw, definition = folder / "raw", folder / "definition"
    raw.mkdir()
    definition.mkdir()
    if (DEFINITIONS / name).exists():
        shutil.copy(DEFINITIONS / name / "builder.py", definition)
    write(raw, definition)
    spec = {
        "name": name,
        "license": "none",
        "citation": "none",
        "sources": [{"type": "local", "path": str(raw)}],
        "columns": dict.fromkeys(["or_position", "source_file", "field_data"], "described"),
    }
    (definition / "dataset.yaml").write_text(json.dumps(spec))
    return lambda **options: fetch_recordings(definition, root=folder / "root", **options)


@pytest.mark.parametrize(
    ("name", "write", "load"),
    [
        ("cwru", write_cwru, load_cwru),
        ("jnu", write_jnu, load_jnu),
        ("mfpt", write_mfpt, load_mfpt),
        ("sqv", write_sq, load_sq),
    ],
)
def test_a_download_equals_its_folder(tmp_path, name, write, load):
    downloaded = define(tmp_path, name, write)()
    for fetched, loaded in zip(downloaded, load(tmp_path / "raw"), strict=True):
        for attribute in "fs", "channels", "units", "pulses_per_turn":
            assert getattr(fetched, attribute) == getattr(loaded, attribute)
        assert_allclose(fetched.signal, loaded.signal)
        assert_array_equal(fetched.tachometer, loaded.tachometer)
        assert {key: fetched.meta[key] for key in loaded.meta} == loaded.meta


def test_filters_and_channels(tmp_path):
    fetch = define(tmp_path, "cwru", write_cwru)
    [inner] = fetch(where={"fault_type": ["inner"]})
    assert inner.meta["recording"] == "105"
    assert not (tmp_path / "root/cwru").exists()
    recordings = fetch(query="fault_type == 'inner' and speed_rpm > 0", channel=["FE", "DE"])
    assert [recording.channels for recording in recordings] == [("FE", "DE")] * 3
    assert len(fetch(where={"fault": ["normal", "ball"], "load": "0"})) == 2
    with pytest.raises(ValueError, match="It has"):
        fetch(channel="BA")


def test_only_the_chosen_files_are_downloaded_after_their_size_is_stated(tmp_path, capsys):
    fetch = define(tmp_path, "jnu", write_jnu)
    fetch()
    capsys.readouterr()
    assert [recording.meta["label"] for recording in fetch(files=["tb*"])] == ["ball"]
    size = (tmp_path / "raw/tb800_2.csv").stat().st_size
    assert capsys.readouterr().err.startswith(f"Downloading jnu ({size / 1e6:.3g} MB)")
    fetch(files=["tb*"])
    assert "Downloading" not in capsys.readouterr().err


def test_units_meet_and_no_record_is_lost_in_silence(tmp_path):
    def write(raw, definition):
        (raw / "empty.txt").write_text("-")
        (definition / "builder.py").write_text(RIG)

    fetch = define(tmp_path, "rig", write)
    with pytest.warns(UserWarning, match="1 records of rig were left out"):
        normal, inner = fetch()
    assert (inner.channels, inner.units, normal.units) == (("near",), ("g",), ("g",))
    assert_allclose(inner.signal, 1)
    with pytest.raises(ValueError, match="such as inner, lack the channel far"):
        fetch(channel="far", labelled=False)
    assert len(fetch(channel="far", where={"channel": "far"}, labelled=False)) == 2


def test_names_are_settled_before_any_download(tmp_path, monkeypatch, capsys):
    def build(name, root):
        raise RuntimeError(f"asked for {name}")

    monkeypatch.setattr(bearing_datasets, "build", build)
    with pytest.raises(OSError, match="asked for sqv"):
        fetch_recordings("SQ", root=tmp_path)
    assert "1.9 GB" in capsys.readouterr().err
    with pytest.raises(ValueError, match="no labels to learn"):
        fetch_recordings("paderborn_rtf", root=tmp_path)
    with pytest.raises(ValueError, match="unknown dataset 'no-such-set'"):
        fetch_recordings("no-such-set", root=tmp_path)


def test_the_unlabelled_sets_are_those_whose_builders_name_no_fault():
    builders = {path.parent.name: path.read_text("utf-8") for path in DEFINITIONS.glob("*/*.py")}
    assert {name for name in builders if '"fault_type": "unknown",' in builders[name]} == UNLABELLED
