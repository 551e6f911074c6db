import numpy as np
import pytest

from sklearn_bearing._utils.blocks import map_blocks


@pytest.mark.parametrize("n_jobs", [None, 2, -1])
def test_blocks_cover_the_windows_in_order_as_floats(n_jobs):
    X = np.arange(70).reshape(7, 10)
    blocks = map_blocks(lambda block, rows: block, X, n_jobs=n_jobs, block_samples=30)
    assert [len(block) for block in blocks] == [3, 3, 1]
    np.testing.assert_array_equal(np.vstack(blocks), X[:, None].astype(float), strict=True)


def test_an_error_in_a_thread_reaches_the_caller():
    def work(block, rows):
        raise ValueError(f"bad rows from {rows.start}")

    with pytest.raises(ValueError, match="bad rows from 0"):
        map_blocks(work, np.zeros((4, 10)), n_jobs=2, block_samples=10)
