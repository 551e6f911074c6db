"""The page about diagnoses from physics."""

from collections.abc import Sequence
from typing import Any

from sklearn_bearing._utils.files import PathLike
from sklearn_bearing.plotting import DiagnosisDisplay
from sklearn_bearing.report._page import Picture, drawing, write_page

VERDICTS = {
    "inner": "inner-race fault",
    "outer": "outer-race fault",
    "ball": "ball or roller fault",
    "cage": "cage fault",
    "unclear": "unclear",
    "undetected": "undetected",
}


def write_diagnosis_report(path: PathLike, results: Sequence[Any]) -> None:
    """Write one self-contained HTML page: every verdict, and then each file's evidence.

    Parameters
    ----------
    path : path
        The file to write. It is replaced only once the page is whole.
    results : list of FileDiagnosis
        From :func:`~sklearn_bearing.workflows.diagnose_files`. Those that kept their recording
        get a picture.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from sklearn_bearing.report import write_diagnosis_report
    >>> from sklearn_bearing.workflows import diagnose_files
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     results = diagnose_files(f"{folder}/lost.wav", rpm=1800, bearing="6205")
    ...     write_diagnosis_report(f"{folder}/report.html", results)
    ...     "not diagnosed" in pathlib.Path(folder, "report.html").read_text(encoding="utf-8")
    True
    """
    files = [(result, _draw(result)) for result in results]
    write_page(path, "diagnosis.html", files=files, verdicts=VERDICTS)


def _draw(result: Any) -> list[Picture]:
    pictures: list[Picture] = []
    if recording := result.recording:
        caption = (
            "The waveform; its spectrum, with the band that was demodulated; and that band's "
            "envelope spectrum, with the first harmonics of each fault frequency."
        )
        with drawing(pictures, caption, (6, 6.6)) as figure:
            DiagnosisDisplay(result.diagnosis, recording.signal, fs=recording.fs).plot(
                figure=figure
            )
    return pictures
