"""Have the bearing-datasets package download, check and store a public set."""

import json
import sys
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path
from typing import Any
from zlib import crc32

from sklearn_bearing._utils.extras import import_extra
from sklearn_bearing._utils.files import PathLike
from sklearn_bearing._utils.where import Where, wanted_values

DEFAULT_ROOT = "~/.cache/bearing_datasets"
# Runs to failure, in which no record's fault is stated. Their definitions do not say so.
UNLABELLED = {
    *("dlr_needle", "femto", "ferrara_rtf", "ims", "kaist_rtf", "paderborn_rtf"),
    *("unsw", "wt_hss", "xjtu_sy"),
}
_THEIR_NAMES = {"sq": "sqv"}
# Columns of text that the package can filter by while it stores a set.
_STORED_BY = {"fault_type", "fault_origin", "native_label", "operating_condition"}


def download(
    name: PathLike,
    root: PathLike | None,
    where: Where | None,
    files: Sequence[str] | None,
    labelled: bool,
) -> tuple[str, Any]:
    """Return the set's own name and its ``Dataset``, which is downloaded unless it is stored."""
    package = import_extra("bearing_datasets", extra="datasets")
    load_spec = import_extra("bearing_datasets.build", extra="datasets").load_spec
    root = Path(root or package.get_root()[0] or DEFAULT_ROOT).expanduser()
    if (plain := str(name).lower()) in (*_THEIR_NAMES, *package.list_datasets()):
        name = _THEIR_NAMES.get(plain, plain)
    try:
        spec = load_spec(name, root)
        if labelled and spec["name"] in UNLABELLED:
            raise ValueError(
                f"{name} has no labels to learn, so it was not downloaded: its runs to failure do "
                "not state each record's fault. fetch_recordings(..., labelled=False) loads it."
            )
        subset = _subset(spec["name"], where or {}, files, root)
        if not (root / subset.get("as_name", spec["name"]) / "manifest.json").exists():
            print(f"Downloading {spec['name']} ({_size(spec, files)}) to {root}.", file=sys.stderr)
        return spec["name"], package.Dataset(package.build(name, root, **subset))
    except KeyError as error:
        raise ValueError(str(error)) from error
    except RuntimeError as error:
        raise OSError(f"Cannot download {name}: {' '.join(str(error).split())}") from error


def _subset(name: str, where: Where, files: Sequence[str] | None, root: Path) -> dict[str, Any]:
    """Return the package's own filters, with a name for the part that they select."""
    is_stored = (root / name / "manifest.json").exists()
    kept = {column: wanted_values(where[column]) for column in sorted(_STORED_BY & where.keys())}
    if not files and (is_stored or not kept):
        return {}
    filters = {"where": kept or None, "files": wanted_values(files) if files else None}
    return filters | {"as_name": f"{name}-{crc32(repr(filters).encode()):08x}"}


def _size(spec: dict[str, Any], files: Sequence[str] | None) -> str:
    lock = spec["dir"] / "files.lock.json"
    if not lock.exists():
        return str(spec.get("size", "size unknown"))
    size = sum(
        entry["size"]
        for entry in json.loads(lock.read_text(encoding="utf-8"))
        if any(fnmatch(entry["name"], pattern) for pattern in wanted_values(files or "*"))
    )
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.3g} MB"
