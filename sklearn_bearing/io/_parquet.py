"""Parquet, through pyarrow."""

import json
from pathlib import Path

import numpy as np

from sklearn_bearing._utils.extras import import_extra
from sklearn_bearing._utils.reading import parsing
from sklearn_bearing.io._contents import Column
from sklearn_bearing.io._limits import check_samples
from sklearn_bearing.io._rates import stated_rate

_KIND = "a Parquet"


def read_parquet(path: Path) -> list[Column]:
    """List the columns of numbers and times, with any rate in the file's metadata."""
    parquet = import_extra("pyarrow.parquet", extra="formats")
    with parsing(_KIND):
        layout = parquet.read_metadata(path)
    check_samples(layout.num_rows * layout.num_columns)
    with parsing(_KIND), parquet.ParquetFile(path) as file:
        table = file.read()
        notes = {
            key.decode(errors="replace"): value.decode(errors="replace")
            for key, value in (layout.metadata or {}).items()
        }
        notes |= json.loads(notes.get("PANDAS_ATTRS", "{}"))
        frame = table.to_pandas()
    rates = tuple(filter(None, (stated_rate(key, value) for key, value in notes.items())))
    if any(frame.index.names) or frame.index.dtype.kind != "i":
        frame = frame.reset_index(allow_duplicates=True)
    columns = []
    for name, series in frame.items():
        if series.dtype.kind in "mM" and len(series):
            seconds = (series - series.iloc[0]).dt.as_unit("ns") / np.timedelta64(1, "s")
            columns.append(Column(str(name), seconds.to_numpy(), is_clock=True))
        elif series.dtype.kind in "iuf":
            dtype = np.float32 if series.dtype == np.float32 else np.float64
            columns.append(
                Column(str(name), series.to_numpy(dtype, copy=True, na_value=np.nan), rates)
            )
    return columns
