"""Work through windows in cache-sized blocks, over threads."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from joblib import effective_n_jobs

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

    def run(rows: slice) -> Result:
        return work(as_float(X[rows]), rows)

    n_threads = 1 if len(blocks) == 1 else min(effective_n_jobs(n_jobs), len(blocks))
    if n_threads == 1:
        return [run(rows) for rows in blocks]
    # Not joblib's Parallel, which polls for results every 10 ms: the time of a hundred windows.
    with ThreadPoolExecutor(n_threads) as pool:
        return list(pool.map(run, blocks))
