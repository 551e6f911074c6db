"""Bytes to text."""

from charset_normalizer import from_bytes

# What spreadsheets and instruments write. Among all code pages, a short header is misjudged.
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "gb18030"]


def decode(data: bytes) -> tuple[str, str]:
    """Return the text, without a byte-order mark, and the name of its encoding."""
    match = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1.0).best()
    if match is None:
        raise ValueError("is not text in UTF-8, UTF-16, Windows-1252 or GB 18030.")
    return str(match).removeprefix("\ufeff"), match.encoding
