"""No command destroys a file."""

from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from sklearn_bearing.cli._main import main
from sklearn_bearing.datasets import make_recordings
from sklearn_bearing.workflows import train

RECORDINGS = make_recordings(
    faults=["normal", "outer"], severities=[3], loads=[0, 1], duration=1, random_state=0
)
FAST = "--model spectrum-lda --windows 4"
PREDICT = "predict m.model 0.npy 1.npy --fs 12000"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = ["file,label,load,fs"]
    for number, recording in enumerate(RECORDINGS):
        np.save(f"{number}.npy", recording.signal)
        rows.append(f"{number}.npy,{recording.meta['label']},{recording.meta['load']},12000")
    Path("manifest.csv").write_text("\n".join(rows))
    Path("notes.html").write_text("<title>Evaluation on my own</title>")
    Path("checked.csv").write_text("file,label,confidence,n_windows,flags,my_remark\n")
    Path("settings.json").write_text('{"model": "pump"}')
    train(RECORDINGS, model="spectrum-lda", output="m.model", length=256)


def run(line):
    return CliRunner().invoke(main, line, catch_exceptions=False)


def contents():
    return {path: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize(
    "line",
    [
        "predict m.model --fs 12000 --csv 0.npy 1.npy 2.npy",
        f"{PREDICT} --csv manifest.csv",
        f"{PREDICT} --csv m.model",
        f"{PREDICT} --csv checked.csv",
        f"evaluate . {FAST} --csv manifest.csv",
        f"evaluate manifest.csv {FAST} --report 1.npy",
        f"evaluate manifest.csv {FAST} --report notes.html",
        f"evaluate manifest.csv {FAST} --report new --csv new",
        f"train manifest.csv {FAST} --output 2.npy",
        f"train . {FAST} --output manifest.csv",
        f"tune manifest.csv {FAST} --output settings.json",
        f"tune manifest.csv {FAST} --output m.model",
        f"tune manifest.csv {FAST} --storage 0.npy",
        "diagnose --rpm 1800 --bearing 6205 --fs 12000 --csv 0.npy 1.npy",
        "diagnose --rpm 1800 --bearing 6205 --fs 12000 --report 0.npy 1.npy",
    ],
)
def test_an_input_or_another_kind_of_file_is_never_replaced(line):
    before = contents()
    result = run(line)
    assert (result.exit_code, result.stdout, len(result.stderr.splitlines())) == (2, "", 1)
    assert "will not be replaced" in result.stderr or "already in use" in result.stderr
    assert contents() == before


def test_training_from_python_is_as_careful():
    with pytest.raises(FileExistsError, match="not a sklearn-bearing model"):
        train(RECORDINGS, model="spectrum-lda", output="0.npy")


@pytest.mark.parametrize(
    "line", [f"{PREDICT} --csv out", f"train . {FAST} --output out", f"evaluate . {FAST} --csv out"]
)
def test_an_empty_file_and_a_command_s_own_output_are_replaced(line):
    Path("out").touch()
    assert [run(line).exit_code, run(line).exit_code] == [0, 0]
    assert Path("out").stat().st_size
    assert run("diagnose 0.npy --rpm 1800 --bearing 6205 --fs 12000 --csv out").exit_code == 2


@pytest.mark.parametrize(
    "line",
    [PREDICT, f"evaluate . {FAST}", "diagnose 0.npy --rpm 1800 --bearing 6205 --fs 12000"],
)
def test_a_closed_pipe_loses_no_file(line, monkeypatch):
    def closed(*_, err=False, **__):
        if not err:
            raise BrokenPipeError(32, "Broken pipe")

    monkeypatch.setattr("click.echo", closed)
    run(f"{line} --csv out.csv")
    assert len(Path("out.csv").read_text(encoding="utf-8").splitlines()) > 1
