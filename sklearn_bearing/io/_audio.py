"""WAV, its large forms RF64 and W64, AIFF and FLAC, through libsndfile."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing._utils.reading import parsing
from sklearn_bearing.io._contents import Column
from sklearn_bearing.io._limits import check_samples
from sklearn_bearing.io._rates import Rate

_BLOCK_SAMPLES = 1 << 20
# Recorders that write to a stream leave a placeholder for the size.
_UNKNOWN_SIZE = 0x7FFF_F000
# libsndfile reads what there is of a cut-off file, and says so only in its log: for the samples
# in WAV and AIFF, and for the whole file in W64 and RF64.
_SIZES = re.compile(r"^ *(?:data|SSND|riff|Riff size) : (\d+) \(should be (\d+)\)", re.MULTILINE)


@dataclass
class _Track:
    """One channel, decoded block by block so that a long file's others take no memory."""

    path: Path
    index: int
    n_times: int
    dtype: str

    def __len__(self) -> int:
        return self.n_times

    def __array__(self, dtype: None = None, copy: None = None) -> Array:
        import soundfile

        samples = np.empty(self.n_times, self.dtype)
        with parsing("an audio"), soundfile.SoundFile(self.path) as file:
            size = _BLOCK_SAMPLES // file.channels
            for start in range(0, self.n_times, size):
                block = file.read(size, dtype=self.dtype, always_2d=True)
                samples[start : start + size] = block[:, self.index]
        return samples


def read_audio(path: Path) -> list[Column]:
    """List the channels of an audio file."""
    import soundfile

    with parsing("an audio"):
        info = soundfile.info(path)
    for stated, found in _SIZES.findall(info.extra_info):
        if int(found) < int(stated) and not _is_placeholder(int(stated)):
            raise ValueError(f"is cut off: it has {found} of {stated} bytes.")
    check_samples(info.frames * info.channels)
    rates = (Rate(float(info.samplerate), 0.0, "the header"),)
    dtype = "float64" if info.subtype == "DOUBLE" else "float32"
    return [
        Column("", _Track(path, index, info.frames, dtype), rates) for index in range(info.channels)
    ]


def _is_placeholder(size: int) -> bool:
    return size % (1 << 31) >= _UNKNOWN_SIZE
