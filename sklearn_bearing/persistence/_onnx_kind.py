"""Recognise an ONNX file of ours. Light enough for ``--help`` to import."""

from pathlib import Path

from sklearn_bearing._utils.targets import OutputKind

PRODUCER = "sklearn-bearing"


def _is_ours(path: Path) -> bool:
    # The file opens with two fields: a one-byte version, and the producer's name.
    expected = bytes([0x12, len(PRODUCER)]) + PRODUCER.encode()
    with path.open("rb") as file:
        return file.read(2 + len(expected))[2:] == expected


ONNX_FILE = OutputKind("an ONNX model that this command wrote", _is_ours)
