"""Name a binary file that was taken for text, and the way to its samples."""

import re
from pathlib import Path

_EXPORT = "Export the waveform as CSV, WAV, MAT or UFF."
_ARRAY = "Load the samples with {}, and save them with numpy.save."
# A format's name, its extensions, the bytes that it starts with, and the way out.
_FORMATS = [
    ("an HDF5 file", ".h5 .hdf5 .hdf .nc", b"\x89HDF", _ARRAY.format("h5py")),
    ("an ASAM MDF file", ".mf4 .mdf", b"MDF  ", _ARRAY.format("asammdf")),
    ("a Python pickle", ".pkl .pickle", None, _ARRAY.format("the program that wrote it")),
    ("a Feather file", ".feather .arrow", b"ARROW1", "Save it as Parquet."),
    ("a Dewesoft file", ".dxd .d7d .dxz", None, _EXPORT),
    ("an oscilloscope's own file", ".wfm .isf .trc .psdata", None, _EXPORT),
    ("the index of a TDMS file", ".tdms_index", b"TDSh", "Give the .tdms file beside it."),
    ("a spreadsheet", ".xls .xlsb .ods .numbers", b"\xd0\xcf\x11\xe0", "Save it as xlsx or CSV."),
    ("lossy audio", ".mp3 .m4a .aac .ogg .opus", b"ID3", "Record as WAV or FLAC instead."),
    ("a compressed file", ".gz .bz2 .xz .7z .rar", b"\x1f\x8b", "Unpack it."),
    ("a zip archive", ".zip", b"PK\3\4", "Unpack it, or rename a workbook to end in .xlsx."),
    ("a MATLAB file", "", b"MATLAB", "Rename it to end in .mat."),
    ("a NumPy file", "", b"\x93NUMPY", "Rename it to end in .npy."),
    ("a Parquet file", "", b"PAR1", "Rename it to end in .parquet."),
    ("a TDMS file", "", b"TDSm", "Rename it to end in .tdms."),
    ("a WAV file", "", b"RIFF", "Rename it to end in .wav."),
]
_RAW = "For bare samples, use numpy.fromfile with their type, then numpy.save."
_CONTROLS = re.compile("[\0-\x08\x0e-\x19\ufffd]")


def check_is_text(path: Path, head: bytes, encoding: str | None) -> str:
    """Return the encoding, unless the file's first bytes show that it is not text."""
    if encoding:
        text = head.decode(encoding, errors="replace").rstrip("\0")
        if len(_CONTROLS.findall(text)) <= len(text) / 100:
            return encoding
    by_name = [row for row in _FORMATS if path.suffix.lower() in row[1].split()]
    by_start = [row for row in _FORMATS if row[2] and head.startswith(row[2])]
    if known := by_name + by_start:
        name, _, _, way_out = known[0]
        raise ValueError(f"is {name}, which cannot be read as it is. {way_out}")
    raise ValueError(f"is not text, nor in a binary format that is read. {_EXPORT} {_RAW}")
