import numba
import pytest
from numba.core import event

from sklearn_bearing._utils.jit import CompileNotice, jit


def compile_two_kernels(notice, *, ours):
    kernels = [numba.njit(lambda x: x + 1), numba.njit(lambda x: x + 2)]
    notice.kernels.update(kernels if ours else [])
    with event.install_listener("numba:compile", notice):
        assert [kernel(1) for kernel in kernels] == [2, 3]


@pytest.mark.parametrize(
    ("terminal", "ours", "n_notices"), [(True, True, 1), (False, True, 0), (True, False, 0)]
)
def test_our_kernels_are_announced_once_at_a_terminal(
    capsys, monkeypatch, terminal, ours, n_notices
):
    monkeypatch.setattr("sys.stderr.isatty", lambda: terminal)
    compile_two_kernels(CompileNotice(), ours=ours)
    out, err = capsys.readouterr()
    assert not out
    assert err.count("compiling") == n_notices


def test_a_kernel_works_where_no_cache_can_be_written(monkeypatch):
    def refuse(*args, **kwargs):
        raise PermissionError("read-only file system")

    # numba tries each cache folder by making a temporary file in it.
    monkeypatch.setattr("tempfile.TemporaryFile", refuse)
    kernel = jit(lambda x: 2 * x)
    assert kernel(21) == 42
    assert kernel.stats.cache_path is None
