"""Import optional dependencies."""

import importlib
from types import ModuleType


def import_extra(module: str, *, extra: str) -> ModuleType:
    """Import `module`, or name the command that installs the extra that holds it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ImportError(
            f"This needs {module}, which is not installed. "
            f'Install it with: pip install "sklearn-bearing[{extra}]"'
        ) from error
