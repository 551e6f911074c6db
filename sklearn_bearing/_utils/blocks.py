"""Work through windows in cache-sized blocks, over threads."""

from collections.abc import Callable
from typing import TypeVar

from joblib import Parallel, delayed, effective_n_jobs

from sklearn_bearing._utils.arrays import Array, as_float, with_channel_axis

Result = TypeVar("Result")

BLOCK_SAMPLES = 1 << 16


def map_blocks(
    work: Callable[[Array, slice], Result],
    X: Array,
    *,
    n_jobs: int | None = None,
    block_samples: int = BLOCK_SAMPLES,
) -> list[Result]:
    """Call ``work(block, rows)`` on each block of `X`, and list the results in order.

    `block` is ``X[rows]`` as a C-ordered float array of shape ``(n, n_channels, n_times)``,
    which may be a view and must not be written to. `work` usually fills ``out[rows]``.
    """
    X = with_channel_axis(X)
    size = max(1, block_samples // X[0].size)
    blocks = [slice(start, start + size) for start in range(0, len(X), size)]

    def run(share: list[slice]) -> list[Result]:
        return [work(as_float(X[rows]), rows) for rows in share]

    n_threads = min(effective_n_jobs(n_jobs), len(blocks))
    if n_threads == 1:
        return run(blocks)
    # A few long shares per thread: joblib's cost per task rivals that of one block.
    per_share = -(-len(blocks) // (4 * n_threads))
    shares = Parallel(n_jobs=n_threads, require="sharedmem")(
        delayed(run)(blocks[start : start + per_share])
        for start in range(0, len(blocks), per_share)
    )
    return [result for share in shares for result in share]
