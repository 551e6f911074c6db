import base64
import re
import shutil
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from sklearn.dummy import DummyClassifier

from sklearn_bearing.datasets import cut_windows, make_recordings, make_run_to_failure
from sklearn_bearing.diagnosis import diagnose
from sklearn_bearing.model_selection import evaluate
from sklearn_bearing.recipes import make_recipe
from sklearn_bearing.report import (
    write_diagnosis_report,
    write_evaluation_report,
    write_monitoring_report,
)
from sklearn_bearing.workflows import FileDiagnosis, monitor, write_example_plant

SCRIPT = "<script>document.title='run'</script>"
LABELS = {"normal": SCRIPT, "inner": "$5 or $6", "outer": "外圈"}


@pytest.fixture(scope="module")
def windows():
    recordings = make_recordings(faults=list(LABELS), severities=[3], random_state=0)
    for number, recording in enumerate(recordings):
        label = LABELS[recording.meta["label"]]
        recording.meta |= {"label": label, "recording": f"{label}{number}"}
    return cut_windows(recordings, n_per_recording=6)


@pytest.fixture(scope="module")
def pages(tmp_path_factory, windows):
    folder = tmp_path_factory.mktemp("pages")
    models = {"guess": DummyClassifier(), "spectrum-lda": make_recipe("spectrum-lda")}
    result = evaluate(models, windows, snr_db=[-6, 0])
    write_evaluation_report(folder / "evaluation.html", result, windows, source=SCRIPT)

    [pump] = make_recordings(faults=["outer"], severities=[3], loads=[0], random_state=0)
    found = FileDiagnosis(SCRIPT, pump, diagnose(pump.signal, pump.fs, 1800, "6205"))
    lost = FileDiagnosis("lost" * 40, error=f"{SCRIPT}: No such file.")
    write_diagnosis_report(folder / "diagnosis.html", [found, lost])

    manifest = write_example_plant(folder / "plant", n_days=14)
    header, *rows = manifest.read_text().replace("Pump 1", SCRIPT).splitlines()
    kept = [row for row in rows if row.startswith(("0-0", "2-0"))]
    manifest.write_text("\n".join([header, *kept]))
    write_monitoring_report(folder / "monitoring.html", monitor(manifest, n_details=1))
    return folder


def read(path):
    return path.read_text(encoding="utf-8")


def test_the_verdict_comes_first_and_names_the_best_model(pages):
    page = read(pages / "evaluation.html")
    assert re.findall(r'<section id="(\w+)"', page) == [
        "verdict",
        "data",
        "split",
        "scores",
        "plots",
    ]
    assert "<strong>spectrum-lda</strong> labelled" in page
    assert "<strong>shared bearing</strong>" in page


def test_a_model_no_better_than_a_guess_is_called_so(pages, windows, tmp_path):
    write_evaluation_report(tmp_path / "page.html", evaluate(DummyClassifier(), windows), windows)
    assert "beats that guess" in read(tmp_path / "page.html")
    assert "beats that guess" not in read(pages / "evaluation.html")


def test_diagnosis_lists_every_file(pages):
    page = read(pages / "diagnosis.html")
    assert "<strong>outer-race fault</strong>" in page
    assert re.search("not diagnosed</h2>.*No such file", page, re.DOTALL)


def test_a_page_on_many_files_ranks_them_all_and_draws_only_the_worst(tmp_path):
    run = make_run_to_failure(n_recordings=3, onset=0.4, final_severity=60, random_state=0)
    sound, _, dying = (
        FileDiagnosis(name, each, diagnose(each.signal, each.fs, 1800, "6205", units="g"))
        for name, each in zip(["sound", "", "dying"], run, strict=True)
    )
    write_diagnosis_report(tmp_path / "page.html", [*999 * [replace(sound, recording=None)], dying])
    page = read(tmp_path / "page.html")
    assert re.findall(r'class="state"><span class="status (\w+)', page) == ["act"] + 999 * ["ok"]
    assert page.count('class="point"') == 6
    assert "6205 (BPFO 3.58" in page
    assert len(page) < 1e6


def test_the_plants_page_lists_every_point_and_then_draws_those_in_alarm(pages):
    page = read(pages / "monitoring.html")
    assert re.findall(r'<section id="([\w-]+)"', page) == ["verdict", "point-1"]
    assert re.findall(r'class="state"><span class="status (\w+)', page) == ["act", "ok"]
    assert page.count("<img") == 4
    assert all(fact in page for fact in ["6205", "1780 rpm", "2025-01-14 08:00", "<dd>g</dd>"])


@pytest.mark.parametrize("name", ["evaluation.html", "diagnosis.html", "monitoring.html"])
def test_pages_escape_text_and_load_nothing(pages, name):
    page = read(pages / name)
    assert "<script" not in page
    assert "&lt;script&gt;" in page
    assert set(re.findall(r'(?:src|href)="(#|\w*)', page)) <= {"data", "#"}


def test_labels_stay_text_in_pictures(pages):
    encoded = re.findall(r'base64,([^"]+)', read(pages / "evaluation.html"))[-1]
    assert set(LABELS.values()) <= set(ElementTree.fromstring(base64.b64decode(encoded)).itertext())


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.mark.browser
@pytest.mark.parametrize("width", [1280, 360])
@pytest.mark.parametrize("name", ["evaluation.html", "diagnosis.html", "monitoring.html"])
def test_pages_fit_the_browser(browser, pages, name, width):
    page = browser.new_page(viewport={"width": width, "height": 800})
    complaints = []
    page.on("console", lambda message: complaints.append(message.text))
    page.goto((pages / name).as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator("#verdict").bounding_box()["y"] < 300
    assert page.evaluate("Math.min(...[...document.images].map(i => i.naturalWidth))") > 0
    assert SCRIPT in page.inner_text("main")
    assert not complaints
