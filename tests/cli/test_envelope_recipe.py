"""The recipe that reads fault frequencies, from `train` to `predict`."""

import json
from pathlib import Path

import numpy as np
from click.testing import CliRunner

from sklearn_bearing.cli._main import main
from sklearn_bearing.datasets import make_recordings

RECORDINGS = make_recordings(
    faults=["normal", "outer"], severities=[3], loads=[0], n_runs=3, random_state=0
)


def run(line):
    return CliRunner().invoke(main, line, catch_exceptions=False)


def test_bearing_and_speed_come_from_options(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for number, recording in enumerate(RECORDINGS):
        np.save(f"{number}.npy", recording.signal)
    rows = [f"{number}.npy,{RECORDINGS[number].meta['label']}" for number in (0, 1, 3, 4)]
    Path("manifest.csv").write_text("\n".join(["file,label", *rows]))

    run("train . --fs 12000 --model envelope --bearing 6205 --rpm 1800 --windows 3 --output m")
    answers = json.loads(run("predict m 2.npy 5.npy --fs 12000 --rpm 1800 --json").stdout)
    assert [answer["label"] for answer in answers] == ["normal", "outer"]
    without_speed = run("predict m 2.npy 5.npy --fs 12000")
    [message] = without_speed.stderr.splitlines()
    assert (without_speed.exit_code, "rpm" in message) == (2, True)
