"""No test downloads: each set is built by bearing-datasets from a local source."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.io import savemat

from sklearn_bearing.datasets import fetch_recordings, load_cwru

bearing_datasets = pytest.importorskip("bearing_datasets")
CWRU = Path(bearing_datasets.__file__).parent / "datasets" / "cwru"
NUMBERS = (97, 105, 109, 118, 144, 278)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Define CWRU by the package's own builder, over a few files of random numbers."""
    folder = tmp_path_factory.mktemp("fetch")
    for name in "raw", "definition":
        (folder / name).mkdir()
    for number in NUMBERS:
        drive, fan = np.random.default_rng(number).normal(size=(2, 300))
        variables = {f"X{number:03}_FE_time": fan, f"X{number:03}_DE_time": drive}
        savemat(folder / f"raw/{number}.mat", variables)
    shutil.copy(CWRU / "builder.py", folder / "definition")
    header, *rows = (CWRU / "files.csv").read_text().splitlines()
    rows = [row for row in rows if int(row.split(".")[0]) in NUMBERS]
    (folder / "definition/files.csv").write_text("\n".join([header, *rows]))
    definition = {
        "name": "cwru",
        "license": "none",
        "citation": "none",
        "sources": [{"type": "local", "path": str(folder / "raw")}],
        "columns": {"or_position": "position", "source_file": "file"},
    }
    (folder / "definition/dataset.yaml").write_text(json.dumps(definition))
    return folder


def fetch(folder, **options):
    return fetch_recordings(folder / "definition", root=folder / "root", **options)


def test_cwru_agrees_with_the_folder_loader(folder):
    for fetched, loaded in zip(fetch(folder), load_cwru(folder / "raw"), strict=True):
        assert (fetched.fs, fetched.channels) == (loaded.fs, loaded.channels)
        assert_array_equal(fetched.signal, loaded.signal)
        assert all(
            fetched.meta[key] == loaded.meta[key] for key in ("label", "fault", "load", "rpm")
        )


def test_query_and_channels(folder):
    recordings = fetch(folder, query="fault_type == 'inner'", channel=["FE", "DE"])
    assert [recording.channels for recording in recordings] == [("FE", "DE")] * 3


def test_mistakes(folder):
    with pytest.raises(ValueError, match="It has"):
        fetch(folder, channel="BA")
    with pytest.raises(ValueError, match="unknown dataset 'no-such-set'"):
        fetch_recordings("no-such-set", root=folder / "root")
