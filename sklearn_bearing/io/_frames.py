"""The columns of a pandas table, as Parquet files and MATLAB's tables give them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from sklearn_bearing.io._contents import Column, clock_column
from sklearn_bearing.io._names import may_name_axis


def frame_columns(frame: pd.DataFrame) -> list[Column]:
    """List the columns of numbers and times, after an index that is more than a row count."""
    index = frame.index
    counts_rows = isinstance(index, pd.RangeIndex) and index.step == 1
    levels = [] if counts_rows else map(index.get_level_values, range(index.nlevels))
    columns = [
        replace(column, is_axis=column.is_axis or may_name_axis(column.name))
        for level in levels
        for column in _columns(str(level.name or "index"), pd.Series(level))
    ]
    return columns + [
        column for name, series in frame.items() for column in _columns(str(name), series)
    ]


def _columns(name: str, series: pd.Series) -> list[Column]:
    if series.dtype.kind in "mM" and len(series):
        in_utc = series.dt.tz_convert(None) if getattr(series.dtype, "tz", None) else series
        return [clock_column(name, in_utc.to_numpy())]
    if series.dtype.kind in "iuf" and len(series):
        dtype = np.float32 if series.dtype == np.float32 else np.float64
        return [Column(name, series.to_numpy(dtype, copy=True, na_value=np.nan))]
    return []
