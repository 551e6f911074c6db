"""National Instruments' TDMS, through npTDMS."""

from pathlib import Path
from typing import Any

import numpy as np

from sklearn_bearing._utils.extras import import_extra
from sklearn_bearing._utils.reading import parsing
from sklearn_bearing.io._contents import SPECTRUM, Column
from sklearn_bearing.io._limits import check_samples
from sklearn_bearing.io._names import names_frequency
from sklearn_bearing.io._rates import stated_rate

_KIND = "a TDMS"


def read_tdms(path: Path) -> list[Column]:
    """List the channels, named ``group/channel`` where there are several groups."""
    nptdms = import_extra("nptdms", extra="formats")
    with parsing(_KIND):
        layout = nptdms.TdmsFile.read_metadata(path)
    if layout.file_status.incomplete_final_segment:
        raise ValueError("is cut off: its last segment is incomplete.")
    check_samples(sum(len(channel) for group in layout.groups() for channel in group.channels()))
    with parsing(_KIND):
        file = nptdms.TdmsFile.read(path)
        groups = [group for group in file.groups() if group.channels()]
        series = [
            (
                f"{group.name}/{channel.name}" if len(groups) > 1 else channel.name,
                channel[:],
                file.properties | group.properties | channel.properties,
            )
            for group in groups
            for channel in group.channels()
        ]
    waveforms = [entry for entry in series if not _is_spectrum(*entry[1:])]
    if series and not waveforms:
        raise ValueError(SPECTRUM)
    return [
        _column(*entry) for entry in waveforms if entry[1].dtype.kind in "iufM" and entry[1].size
    ]


def _is_spectrum(values: Any, properties: dict[str, Any]) -> bool:
    axis = f"{properties.get('wf_xname', '')} {properties.get('wf_xunit_string', '')}"
    return values.dtype.kind == "c" or names_frequency(axis)


def _column(name: str, values: Any, properties: dict[str, Any]) -> Column:
    if values.dtype.kind == "M":
        return Column(name, (values - values[0]) / np.timedelta64(1, "s"), is_clock=True)
    # LabVIEW writes an increment of 1 for data that has no timing.
    if properties.get("wf_increment") == 1:
        del properties["wf_increment"]
    unit = str(properties.get("wf_xunit_string", ""))
    rates = [
        stated_rate(key, value, unit if key == "wf_increment" else "")
        for key, value in properties.items()
    ]
    return Column(name, values, tuple(filter(None, rates)))
