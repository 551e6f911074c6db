"""The page about diagnoses from physics."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

from sklearn_bearing._utils.files import PathLike
from sklearn_bearing.diagnosis._severity import ACTIONS
from sklearn_bearing.report._limits import N_DETAILS
from sklearn_bearing.report._planner import (
    Item,
    describe_measurement,
    draw_recording,
    write_planner_page,
)


def write_diagnosis_report(path: PathLike, results: Sequence[Any]) -> None:
    """Write one self-contained HTML page for a planner: every verdict ranked, then the worst.

    Parameters
    ----------
    path : path
        The file to write. It is replaced only once the page is whole.
    results : list of FileDiagnosis
        From :func:`~sklearn_bearing.workflows.diagnose_files`. The worst six get their evidence,
        with pictures if they kept their recording.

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
    diagnosed = [result for result in results if result.diagnosis]
    diagnosed.sort(key=lambda result: result.urgency, reverse=True)
    items = list(map(_summarise, diagnosed))
    for item, result in islice(zip(items, diagnosed, strict=True), N_DETAILS):
        _add_details(item, result)
    errors = [result.error for result in results if result.error]
    last = max(filter(None, (result.time for result in diagnosed)), default=None)
    write_planner_page(path, "diagnosis.html", items, errors, last=last)


def _summarise(result: Any) -> Item:
    diagnosis, severity = result.diagnosis, result.diagnosis.severity
    name = result.point or result.file
    is_unjudged = severity.zone is None and diagnosis.fault == "undetected"
    return Item(
        result.machine,
        name if result.channel is None else f"{name} ({result.channel})",
        diagnosis.status,
        diagnosis.fault,
        f"{diagnosis.reason} {severity.reason}",
        "Give the units, or compare over time." if is_unjudged else ACTIONS[diagnosis.status],
    )


def _add_details(item: Item, result: Any) -> None:
    diagnosis = result.diagnosis
    speed = f"{diagnosis.rpm:.0f} rpm ({diagnosis.rpm_source})"
    item.facts = {"File": result.file} | describe_measurement(
        result.time, diagnosis.bearing, speed, result.units, diagnosis.severity
    )
    if result.recording:
        draw_recording(item.pictures, result.recording, diagnosis.rpm, diagnosis)
