"""What the pages of ``monitor`` and ``diagnose`` share: a ranked list, then the worst in detail."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from sklearn_bearing._utils.files import PathLike
from sklearn_bearing.diagnosis import STATUSES, Diagnosis, Severity
from sklearn_bearing.io import Recording
from sklearn_bearing.plotting import DiagnosisDisplay, VibrationDisplay
from sklearn_bearing.report._page import Picture, drawing, write_page

WIDTH_INCHES = 5.0
VERDICTS = {
    "inner": "inner-race fault",
    "outer": "outer-race fault",
    "ball": "ball or roller fault",
    "cage": "cage fault",
    "unclear": "unclear",
    "undetected": "undetected",
}


@dataclass
class Item:
    """A row of the ranked list. One with `facts` also gets a section of its own."""

    machine: str | None
    point: str
    status: str
    fault: str | None
    reason: str
    action: str
    since: datetime | None = None
    facts: dict[str, str] = field(default_factory=dict)
    pictures: list[Picture] = field(default_factory=list)


def write_planner_page(
    path: PathLike, template: str, items: Sequence[Item], errors: Sequence[str], **content: Any
) -> None:
    """Write the ranked `items`, and then the files that could not be used."""
    counts = Counter(item.status for item in items)
    write_page(
        path,
        template,
        items=items,
        errors=errors,
        counts={status: counts[status] for status in STATUSES[::-1] if counts[status]},
        has_machines=any(item.machine for item in items),
        verdicts=VERDICTS,
        **content,
    )


def describe_measurement(
    time: datetime | None, bearing: object, speed: str | None, units: str | None, severity: Severity
) -> dict[str, str]:
    """List what was measured, and its levels."""
    facts = {
        "Recorded": f"{time:%Y-%m-%d %H:%M}" if time else "at an unknown time",
        "Bearing": str(bearing or "not given"),
        "Speed": speed or "not given",
        "Units": units or "not given",
    }
    if severity.zone:
        assumed = "" if severity.stated_class else " (assumed)"
        facts["Velocity"] = f"{severity.velocity_mm_s:.2f} mm/s RMS, zone {severity.zone}"
        facts["Machine class"] = severity.machine_class + assumed
    if severity.acceleration_rms_g is not None:
        rms, peak = severity.acceleration_rms_g, severity.acceleration_peak_g
        facts["Acceleration"] = f"{rms:.2f} g RMS, {peak:.2f} g peak"
    facts["Impacts"] = f"crest factor {severity.crest_factor:.1f}, kurtosis {severity.kurtosis:.1f}"
    return facts


def draw_recording(
    pictures: list[Picture], recording: Recording, rpm: float | None, diagnosis: Diagnosis | None
) -> None:
    """Add the velocity spectrum and the waveform, and the envelope spectrum of a diagnosis."""
    caption = "The velocity spectrum with the shaft's harmonics, and the waveform at its peak."
    with drawing(pictures, caption, (WIDTH_INCHES, 4.3)) as figure:
        VibrationDisplay(recording, rpm=rpm).plot(figure=figure)
    if diagnosis:
        caption = "The band that was demodulated, and its envelope spectrum, where impacts show."
        with drawing(pictures, caption, (WIDTH_INCHES, 4.3)) as figure:
            display = DiagnosisDisplay(diagnosis, recording.signal, fs=recording.fs)
            display.plot(figure=figure, panels=("band", "envelope"))
