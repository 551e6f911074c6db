"""Public data sets, downloaded and checked by the bearing-datasets package."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sklearn_bearing._utils.extras import import_extra
from sklearn_bearing._utils.files import PathLike
from sklearn_bearing.datasets._cwru_records import RECORDS
from sklearn_bearing.io import Recording

DEFAULT_ROOT = "~/.cache/bearing_datasets"
_RENAMED = {"recording_id": "recording", "speed_rpm": "rpm"}
_STORAGE = ["signal_id", "signal_file", "signal_row_group", "signal_row", "n_samples", "fs"]


def fetch_recordings(
    name: PathLike,
    *,
    root: PathLike | None = None,
    channel: str | Sequence[str] | None = None,
    query: str | None = None,
) -> list[Recording]:
    """Download a public data set, once, and load it. This needs the ``datasets`` extra.

    Each set keeps its own licence: ``bearing-datasets info NAME`` shows it, and the size.

    Parameters
    ----------
    name : str or path
        One of the names that ``bearing-datasets list`` shows, or the folder of a private
        definition.
    root : path, optional
        Where data sets are kept. The default is the folder that bearing-datasets is set to, or
        else ``~/.cache/bearing_datasets``.
    channel : str or sequence of str, optional
        The set's own channel names. The default is one channel for all records: the
        accelerometer that is most often at the fault.
    query : str, optional
        Keeps the rows of the set's metadata that match, as in ``"fault_size_mm < 0.5"``; see
        :meth:`pandas.DataFrame.query`. Without it, ``"cwru"`` gives the ten classes of
        :func:`load_cwru`, and any other set gives every record.

    Returns
    -------
    list of Recording
        ``meta`` holds ``recording``, ``fault``, ``label`` (the fault type; for CWRU, as in
        :func:`load_cwru`), ``load``, ``rpm`` and ``bearing_id`` where known, and the set's other
        columns, ``native_label`` among them.

    Examples
    --------
    >>> from sklearn_bearing.datasets import fetch_recordings
    >>> recordings = fetch_recordings("jnu")  # doctest: +SKIP
    """
    source = import_extra("bearing_datasets", extra="datasets")
    root = root or source.get_root()[0] or Path(DEFAULT_ROOT).expanduser()
    try:
        dataset = source.Dataset(source.build(name, root))
    except KeyError as error:
        raise ValueError(str(error)) from error
    except RuntimeError as error:
        raise OSError(f"Cannot download {name}: {' '.join(str(error).split())}") from error
    signals = dataset.metadata()
    signals["label"] = signals["fault"] = signals["fault_type"].str.replace(
        "rolling_element", "ball"
    )
    if dataset.name == "cwru":
        records = [RECORDS[int(Path(file).stem)] for file in signals["source_file"]]
        signals["label"] = [record.label for record in records]
        signals = signals[[bool(query) or record.is_selected() for record in records]]
    if query:
        signals = signals.query(query)
    if signals.empty:
        raise ValueError(f"No record of {name} matches {query!r}.")
    wanted = [channel] if isinstance(channel, str) else list(channel or [_main_channel(signals)])
    recordings = [
        _recording(dataset, rows.set_index("channel").loc[wanted])
        for _, rows in signals.groupby("recording_id", sort=False)
        if set(wanted) <= set(rows["channel"])
    ]
    if not recordings:
        known = ", ".join(signals["channel"].unique())
        raise ValueError(f"No record of {name} has the channels {wanted}. It has {known}.")
    return recordings


def _main_channel(signals: pd.DataFrame) -> str:
    """Choose once for the whole set: a channel that followed each fault would give it away."""
    scores = (
        signals.assign(is_vibration=signals.get("quantity", "acceleration") == "acceleration")
        .groupby("channel", sort=False)[["is_vibration", "sensor_at_fault"]]
        .sum()
    )
    return str(max(scores.index, key=lambda name: tuple(scores.loc[name])))


def _recording(dataset: Any, rows: pd.DataFrame) -> Recording:
    meta = rows.drop(columns=_STORAGE).rename(columns=_RENAMED).iloc[0].to_dict()
    if rows["fs"].nunique() > 1 or rows["n_samples"].nunique() > 1:
        raise ValueError(f"The channels of {meta['recording']} differ in rate or length.")
    signal = np.stack([dataset.signal(signal_id) for signal_id in rows["signal_id"]])
    return Recording(signal, rows["fs"].iloc[0], tuple(rows.index), meta)
