"""Bytes to text."""

import chardet

# What spreadsheets and instruments write. Among all code pages, a short header is misjudged.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gb18030"]


def find_encoding(data: bytes) -> str | None:
    """Name the encoding of a file's bytes, or of its first ones; None if they are not text."""
    return chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data))["encoding"]
