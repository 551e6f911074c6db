"""Leave each fault out of training, with a load or speed too, and count `predict`'s answers."""

import pandas as pd
from _runs import command_line, remember
from _tables import write_table

from sklearn_bearing.model_selection import LeaveOneClassOut, evaluate
from sklearn_bearing.recipes import DEFAULT_RECIPE
from sklearn_bearing.workflows import load_data

SETS = {
    "CWRU": ({"dataset": "cwru"}, "load"),
    "UESTC": ({}, "rpm"),
    "HIT": ({}, "rpm"),
}

parser = command_line(__doc__)
parser.add_argument("--windows", type=int, default=20, help="per recording")
parser.add_argument("--models", nargs="+", default=[DEFAULT_RECIPE, "spectrum-lda"])
arguments = parser.parse_args()


@remember
def summarise(folder, options, condition, model, n_windows):
    windows = load_data(folder, n_per_recording=n_windows, **options).windows
    split = {"cv": LeaveOneClassOut(), "hold_out": condition}
    return evaluate({model: model}, windows, random_state=0, **split).summary().iloc[0]


rows = []
for name, (options, condition) in SETS.items():
    for model in arguments.models:
        folder = arguments.data / name.lower()
        found = summarise(folder, options, condition, model, arguments.windows)
        known = found[["recordings_right", "recordings_wrong", "recordings_refused"]]
        rows.append(
            {
                "Set": name,
                "Recipe": model,
                "Unknown: refused": f"{found['unknown_refused']:.0%} of {found['n_unknown']}",
                "AUROC": f"{found['auroc']:.2f}",
                "Known: right, wrong, refused": ", ".join(f"{n / known.sum():.0%}" for n in known),
                "Faults called normal": found["faults_called_normal"],
            }
        )
        print(rows[-1], flush=True)
write_table("unknown-faults", pd.DataFrame(rows))
