"""Draw the manual's pictures, from simulated recordings.

report.png is the top of the planner's page as Chromium shows it, so `chromium` must be on PATH.
"""

import os
import subprocess
import tempfile
from pathlib import Path

from PIL import Image

from sklearn_bearing.datasets import make_recordings
from sklearn_bearing.diagnosis import diagnose
from sklearn_bearing.plotting import DiagnosisDisplay
from sklearn_bearing.report import write_monitoring_report
from sklearn_bearing.workflows import monitor

IMAGES = Path(__file__).resolve().with_name("images")
CHROMIUM = [
    "chromium",
    "--headless",
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--hide-scrollbars",
    "--window-size=1000,1370",
]
# Chromium refuses to start its sandbox as root.
if hasattr(os, "geteuid") and os.geteuid() == 0:
    CHROMIUM.append("--no-sandbox")

[pump] = make_recordings(faults=["inner"], severities=[2], loads=[0], duration=4, random_state=0)
diagnosis = diagnose(pump.signal, pump.fs, pump.meta["rpm"], "6205")
display = DiagnosisDisplay(diagnosis, pump.signal, fs=pump.fs).plot()
display.figure_.savefig(IMAGES / "diagnosis.png", dpi=90)

with tempfile.TemporaryDirectory() as folder:
    page = Path(folder, "plant.html")
    write_monitoring_report(page, monitor(n_details=1))
    shot = [f"--user-data-dir={folder}/profile", f"--screenshot={IMAGES / 'report.png'}"]
    subprocess.run([*CHROMIUM, *shot, page.as_uri()], check=True, capture_output=True)
Image.open(IMAGES / "report.png").quantize(128).save(IMAGES / "report.png", optimize=True)
