"""A table that lists recordings."""

from pathlib import Path

import numpy as np
import pandas as pd

from sklearn_bearing._utils.files import PathLike
from sklearn_bearing.io import Recording, read_matlab_variables


def load_manifest(path: PathLike) -> list[Recording]:
    """Load the MATLAB recordings that a CSV table lists."""
    recordings = []
    for row in pd.read_csv(path).to_dict("records"):
        file = row.pop("file")
        signal = max(read_matlab_variables(Path(path).parent / file).values(), key=np.size)
        recordings.append(Recording(signal, row.pop("fs"), meta={"recording": file, **row}))
    return recordings
