"""Keep NumPy's and SciPy's linear algebra on one thread."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

import scipy.linalg  # noqa: F401  (its BLAS must be loaded to be found)
from threadpoolctl import ThreadpoolController

_lock = threading.Lock()
_limit = ExitStack()
_n_users = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limit BLAS, whose idle threads spin and so slow small products and torch severalfold.

    The limit is the whole process's, so the last thread to leave lifts it.
    """
    global _n_users
    with _lock:
        if _n_users == 0:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _n_users += 1
    try:
        yield
    finally:
        with _lock:
            _n_users -= 1
            if _n_users == 0:
                _limit.close()


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()
