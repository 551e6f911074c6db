"""The FPWM paper's JNU task: three faults at three speeds, and healthy at one.

Without ``--jnu``, the UESTC recordings stand in for JNU's.
"""

from pathlib import Path

import numpy as np
from _per_recording import classify_recordings
from _runs import command_line
from _tables import write_table

from sklearn_bearing.datasets import load_jnu, load_manifest
from sklearn_bearing.recipes import make_recipe

parser = command_line(__doc__)
parser.add_argument("--jnu", type=Path, help="folder of the real JNU records")
parser.add_argument("--epochs", type=int, default=100, help="the paper's is 100")
parser.add_argument("--step", type=int, default=256, help="samples between windows")
arguments = parser.parse_args()

every = (
    load_jnu(arguments.jnu)
    if arguments.jnu
    else load_manifest(arguments.data / "uestc/manifest.csv")
)
speeds = sorted({recording.meta["rpm"] for recording in every})[:3]
recordings = [
    r for r in every if r.meta["rpm"] in (speeds[-1:] if r.meta["label"] == "normal" else speeds)
]
models = {
    name: make_recipe(name).set_params(classifier__max_epochs=arguments.epochs)
    for name in ["fpwm", "1dcnn", "1dcnn-ram-lstm", "gadf-2dcnn"]
}
table = classify_recordings(models, recordings, [np.inf, -6], arguments, step=arguments.step)
write_table("jnu", table)
