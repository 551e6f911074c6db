import csv
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from scipy.io import wavfile

from sklearn_bearing.cli._main import main
from sklearn_bearing.datasets import make_recordings
from sklearn_bearing.persistence import load_model

FAST = "--model spectrum-lda --windows 8"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Work in a folder of WAV files, of two states at three loads, with their table."""
    monkeypatch.chdir(tmp_path)
    rows = ["File,Label,Load,Fault"]
    for recording in make_recordings(
        faults=["normal", "outer"], severities=[3], loads=[0, 1, 2], random_state=0
    ):
        fault, load = recording.meta["fault"], int(recording.meta["load"])
        wavfile.write(f"{fault}{load}.wav", 12_000, recording.signal[0])
        rows.append(f"{fault}{load}.wav,{'=1+1' if fault == 'outer' else 'good'},{load},{fault}")
    Path("manifest.csv").write_text("\n".join(rows))


def run(line, status=0):
    result = CliRunner().invoke(main, line, catch_exceptions=False)
    assert result.exit_code == status, result.stderr
    return result


def run_json(line, status=0):
    return json.loads(run(f"{line} --json", status).stdout, parse_constant=pytest.fail)


def read_csv(path):
    return list(csv.DictReader(Path(path).read_text(encoding="utf-8-sig").splitlines()))


def test_evaluate_without_data_says_that_it_is_simulated():
    result = run(f"evaluate {FAST} --report page.html")
    assert "simulated" in result.stdout
    assert "simulated" in Path("page.html").read_text(encoding="utf-8")
    assert [line.split()[0] for line in result.stdout.splitlines()[3:8]] == ["load", *"0123"]
    assert "4/4" in result.stderr


def test_evaluate_gives_strict_json_and_a_table():
    line = f"evaluate manifest.csv {FAST} --snr -6 --snr 0 --repeats 2 --csv scores.csv"
    result = run_json(f"{line} --hold-out Load")
    assert (result["hold_out"], result["leakage"]) == ("load", "shared bearing")
    assert [row["snr_db"] for row in result["summary"]] == [None, 0, -6]
    assert len(result["scores"]) == len(read_csv("scores.csv")) == 3 * 2 * 3
    assert read_csv("scores.csv")[2]["snr_db"] == "-6.0"


def test_evaluate_takes_a_folder_another_label_and_time():
    result = run_json(f"evaluate . {FAST} --label fault --hold-out time --length 1024")
    assert result["data"]["labels"] == ["normal", "outer"]
    assert (result["data"]["length"], result["leakage"]) == (1024, "shared recording")


def test_the_commands_run_on_a_gpu(cuda):
    options = f"manifest.csv --windows 8 --device {cuda}"
    assert run_json(f"evaluate {options}")["summary"][0]["accuracy"] > 0.9
    run(f"tune {options} --model wdcnn --trials 2")
    run(f"train {options} --output gpu.model")
    for device in [cuda, "cpu"]:
        [answer] = run_json(f"predict gpu.model normal0.wav --device {device}")
        assert answer["label"] == "good"


def test_tuned_parameters_reach_evaluate_and_train():
    tuned = run_json(f"tune manifest.csv {FAST} --trials 3 --storage study.db --output best.json")
    assert "not a test score" in " ".join(tuned["notes"])
    assert "4 complete" in run(f"tune manifest.csv {FAST} --trials 4 --storage study.db").stdout
    evaluated = run_json("evaluate manifest.csv --windows 8 --params best.json")
    assert evaluated["summary"][0]["model"] == "spectrum-lda"
    assert "not test scores" in " ".join(evaluated["notes"])
    run("train manifest.csv --windows 8 --params best.json --output pump.model")
    assert tuned["params"].items() <= load_model("pump.model").estimator_.get_params().items()


def test_predict_does_the_good_files_and_reports_the_bad_one():
    assert run_json(f"train manifest.csv {FAST} --output pump.model")["n_recordings"] == 6
    Path("outer0.wav").rename("@outer.wav")
    wavfile.write("dead.wav", 12_000, 0 * wavfile.read("normal0.wav")[1])
    line = "predict pump.model @outer.wav lost.wav normal0.wav dead.wav"
    assert [row["label"] for row in run_json(line, 2)] == ["=1+1", None, "good", None]

    result = run(f"{line} --csv labels.csv", 2)
    assert result.stderr.startswith("Error: lost.wav")
    assert "(dead)" in result.stdout
    first, *_, last = read_csv("labels.csv")
    assert (first["file"], first["label"], last["flags"]) == ("'@outer.wav", "'=1+1", "dead")


def test_a_refused_file_shows_its_closest_label_and_level():
    run(f"train manifest.csv {FAST} --output pump.model")
    line = "predict pump.model normal0.wav --scale 10"
    row = run(f"{line} --csv labels.csv").stdout.splitlines()[1]
    assert re.match(r"normal0.wav +\(level\) +good +\+20.\d dB +The level is", row)
    for row in (*read_csv("labels.csv"), *run_json(line)):
        assert (row["closest"], round(float(row["level_db"]))) == ("good", 20)
        assert "20 dB above" in row["reason"]
    assert run_json(f"{line} --ignore-level")[0]["label"] == "good"


@pytest.mark.parametrize(
    "bearing",
    ["--bearing 6205", "--orders 3.5848,5.4152,2.3568,0.3983", "--geometry 9,0.3126,1.537"],
)
def test_diagnose_takes_a_bearing_three_ways(bearing):
    results = run_json(f"diagnose outer0.wav normal0.wav --rpm 1800 {bearing}")
    assert [(row["file"], row["fault"]) for row in results] == [
        ("outer0.wav", "outer"),
        ("normal0.wav", "undetected"),
    ]


def test_diagnose_writes_a_page_and_a_table_despite_a_bad_file():
    run("diagnose lost.wav outer0.wav --rpm 1800 --bearing 6205 --report a.html --csv a.csv", 2)
    assert "outer-race fault" in Path("a.html").read_text(encoding="utf-8")
    assert [row["fault"] for row in read_csv("a.csv")] == ["", "outer"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("evalute", "No such command"),
        ("evaluate lost.csv", "lost.csv"),
        ("evaluate manifest.csv --model magic", "spectrum-lda"),
        ("evaluate manifest.csv --label colour", "colour"),
        ("evaluate manifest.csv --dataset cwru", "not a folder"),
        ("evaluate . --dataset other", "cwru"),
        (f"evaluate manifest.csv {FAST} --hold-out rpm", "No column 'rpm'"),
        (f"evaluate manifest.csv {FAST} --snr nan", "snr"),
        (f"evaluate manifest.csv {FAST} --jobs 0", "jobs"),
        (f"evaluate manifest.csv {FAST} --length 99999", "normal0.wav"),
        ("evaluate manifest.csv --params manifest.csv", "not JSON"),
        ("evaluate --length 0", "--length"),
        ("evaluate --report lost/page.html", "does not exist"),
        ("evaluate manifest.csv --csv ./manifest.csv", "already in use"),
        ("train --output pump.model", "DATA"),
        ("train manifest.csv", "--output"),
        ("predict manifest.csv outer0.wav", "manifest.csv"),
        ("predict lost.model outer0.wav", "lost.model"),
        ("diagnose outer0.wav --bearing 6205", "--rpm"),
        ("diagnose outer0.wav --rpm 1800 --bearing 6205 --orders 3,5,2", "only one"),
        ("diagnose outer0.wav --rpm 1800 --orders 1,2", "BPFO,BPFI,BSF"),
        ("diagnose outer0.wav --rpm 1800 --bearing 1", "catalogue"),
        ("diagnose outer0.wav --rpm 1800 --bearing 6205 --fs 50", "outer0.wav"),
    ],
)
def test_a_mistake_gets_one_line_and_status_2(line, cause):
    result = run(line, 2)
    [message] = result.stderr.splitlines()
    assert cause in message
    assert not result.stdout


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "sklearn_bearing.cli", "evaluate", "-h"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "click" in imported
    assert imported.isdisjoint({"numpy", "sklearn", "torch", "matplotlib"})
