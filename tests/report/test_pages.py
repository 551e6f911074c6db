import base64
import re
import shutil
from xml.etree import ElementTree

import pytest
from sklearn.dummy import DummyClassifier

from sklearn_bearing.datasets import cut_windows, make_recordings
from sklearn_bearing.diagnosis import diagnose
from sklearn_bearing.model_selection import evaluate
from sklearn_bearing.recipes import make_recipe
from sklearn_bearing.report import write_diagnosis_report, write_evaluation_report
from sklearn_bearing.workflows import FileDiagnosis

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
    verdicts = re.findall("<strong>(.*)</strong></li>", read(pages / "diagnosis.html"))
    assert verdicts == ["outer-race fault", "not diagnosed"]


@pytest.mark.parametrize("name", ["evaluation.html", "diagnosis.html"])
def test_pages_escape_text_and_load_nothing(pages, name):
    page = read(pages / name)
    assert "<script" not in page
    assert "&lt;script&gt;" in page
    assert set(re.findall(r'(?:src|href)="(#|\w*)', page)) <= {"data", "#"}


def test_labels_stay_text_in_pictures(pages):
    encoded = re.findall(r'base64,([^"]+)', read(pages / "evaluation.html"))[-1]
    assert set(LABELS.values()) <= set(ElementTree.fromstring(base64.b64decode(encoded)).itertext())


@pytest.mark.browser
@pytest.mark.parametrize("width", [1280, 360])
@pytest.mark.parametrize("name", ["evaluation.html", "diagnosis.html"])
def test_pages_fit_the_browser(pages, name, width):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": width, "height": 800})
        complaints = []
        page.on("console", lambda message: complaints.append(message.text))
        page.goto((pages / name).as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.locator("#verdict").bounding_box()["y"] < 300
        assert page.evaluate("Math.min(...[...document.images].map(i => i.naturalWidth))") > 0
        assert SCRIPT in page.inner_text("main")
        assert not complaints
