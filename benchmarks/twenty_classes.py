"""The FPWM paper's main task: CWRU's ten classes at 2 and 3 hp, as twenty classes."""

import numpy as np
from _per_recording import classify_recordings
from _runs import command_line
from _tables import write_table

from sklearn_bearing.datasets import load_cwru
from sklearn_bearing.recipes import make_recipe

parser = command_line(__doc__)
parser.add_argument("--epochs", type=int, default=100, help="the paper's is 100")
arguments = parser.parse_args()

training = {"classifier__max_epochs": arguments.epochs, "classifier__batch_size": 64}
models = {name: make_recipe(name).set_params(**training) for name in ["fpwm", "1dcnn"]}
recordings = load_cwru(arguments.data / "cwru", loads=[2, 3])
table = classify_recordings(models, recordings, [np.inf, 6, -6], arguments, step=256)
write_table("twenty-classes", table)
