"""Read files so that every error names the file and the cause."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sklearn_bearing._utils.files import PathLike


@contextmanager
def reading(path: PathLike, *, max_bytes: int) -> Iterator[Path]:
    """Check a file's size, and put its name in front of each error of the block."""
    file = Path(path)
    size = file.stat().st_size
    try:
        if not file.is_file():
            raise ValueError("is not a file.")
        if size == 0:
            raise ValueError("is empty.")
        if size > max_bytes:
            raise ValueError(f"has {size:,} bytes, and the limit is {max_bytes:,}.")
        yield file
    except ValueError as error:
        raise ValueError(f"{file}: {error}") from error
    except ImportError as error:
        raise ImportError(f"{file}: {error}") from error
    except MemoryError as error:
        raise ValueError(f"{file}: does not fit in the free memory.") from error


@contextmanager
def parsing(kind: str) -> Iterator[None]:
    """Turn whatever a format's library raises on a broken file into a ValueError."""
    try:
        yield
    except (MemoryError, PermissionError):
        raise
    except Exception as error:
        detail = " ".join(str(error).split())[:200] or type(error).__name__
        raise ValueError(f"is cut off, damaged or not {kind} file ({detail}).") from error
