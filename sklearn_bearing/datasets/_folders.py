"""Find a data set's files in its folder."""

import re
from pathlib import Path

from sklearn_bearing._utils.files import PathLike


def find_files(folder: PathLike, pattern: str, *, expected: str) -> dict[Path, re.Match[str]]:
    """Map each file under `folder` whose path ends in `pattern`, in any case, to its match.

    A file that is there twice is listed once, since a copy would leak across a split.
    """
    root = Path(folder)
    if not root.is_dir():
        raise FileNotFoundError(f"{root} is not a folder.")
    ending = re.compile(f"(?<=/){pattern}$", re.IGNORECASE)
    found: dict[str, tuple[Path, re.Match[str]]] = {}
    for path in sorted(root.rglob("*"), key=lambda path: (len(path.parts), path)):
        if match := ending.search(path.absolute().as_posix()):
            found.setdefault(match[0].lower(), (path, match))
    if not found:
        raise ValueError(f"{root} holds no {expected}.")
    return dict(found.values())
