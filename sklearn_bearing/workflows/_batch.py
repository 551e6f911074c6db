"""What lets a batch of files go on past one that cannot be used."""

import os
from collections.abc import Iterable
from pathlib import Path

from sklearn_bearing._utils.files import PathLike

# torch reports a lack of memory as a RuntimeError.
FILE_ERRORS = (OSError, ValueError, ImportError, MemoryError, RuntimeError)


def each_file(files: PathLike | Iterable[PathLike]) -> Iterable[str]:
    """Take one path or many, and give each as the user wrote it."""
    return map(str, [files] if isinstance(files, str | os.PathLike) else files)


def describe_error(file: PathLike, error: Exception) -> str:
    """Say in one sentence, which starts with the file's name, why it could not be used."""
    if isinstance(error, MemoryError):
        return f"{file}: does not fit in the free memory."
    if isinstance(error, OSError) and error.strerror:
        return f"{file}: {error.strerror}."
    # Readers name the file themselves, in the spelling of `pathlib`.
    cause = str(error).removeprefix(f"{Path(file)}: ")
    return f"{file}: {cause}"
