"""Import optional dependencies, and the user's own code."""

import importlib
import pkgutil
import sys
from pathlib import Path
from types import ModuleType
from typing import Any


def import_extra(module: str, *, extra: str) -> ModuleType:
    """Import `module`, or name the command that installs the extra that holds it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ImportError(
            f"This needs {module}, which is not installed. "
            f'Install it with: pip install "sklearn-bearing[{extra}]"'
        ) from error


def import_named(name: str) -> Any:
    """Import ``module:name``. It runs code, so the name must be the user's word, never a file's."""
    # A console script does not see the working folder. Put last, it hides no installed package.
    if (folder := str(Path.cwd())) not in sys.path:
        sys.path.append(folder)
    return pkgutil.resolve_name(name)
