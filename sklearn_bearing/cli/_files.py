"""What the commands that give a result per file share."""

from collections.abc import Iterable, Sequence
from typing import Any

from sklearn_bearing.cli._output import MISTAKE, complain


def with_progress(files: Sequence[str]) -> Iterable[str]:
    """Show a progress bar, once the files take more than a moment."""
    from tqdm import tqdm

    return tqdm(files, unit="file", delay=2, leave=False, disable=len(files) == 1 or None)


def report_errors(results: Sequence[Any]) -> int:
    """Give each unusable file a line on standard error, and return the exit status."""
    errors = [result.error for result in results if result.error]
    for error in errors:
        complain(error)
    return MISTAKE if errors else 0
