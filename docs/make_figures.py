"""Draw the manual's pictures, from simulated recordings."""

from pathlib import Path

from sklearn_bearing.datasets import make_recordings
from sklearn_bearing.diagnosis import diagnose
from sklearn_bearing.plotting import DiagnosisDisplay

IMAGES = Path(__file__).with_name("images")

[pump] = make_recordings(faults=["inner"], severities=[2], loads=[0], duration=4, random_state=0)
diagnosis = diagnose(pump.signal, pump.fs, pump.meta["rpm"], "6205")
display = DiagnosisDisplay(diagnosis, pump.signal, fs=pump.fs).plot()
display.figure_.savefig(IMAGES / "diagnosis.png", dpi=90)
