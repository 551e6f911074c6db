"""Compile kernels with numba: cached, free of the GIL, and open about a slow first call."""

import contextlib
import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Kernel = TypeVar("Kernel", bound=Callable[..., Any])


class CompileNotice(event.Listener):
    """Tell someone who waits at a terminal, once, that one of `kernels` is not in the cache."""

    def __init__(self) -> None:
        self.kernels: set[Any] = set()
        self.is_given = False

    def on_start(self, compilation: event.Event) -> None:
        is_ours = compilation.data["dispatcher"] in self.kernels
        if is_ours and not self.is_given and sys.stderr and sys.stderr.isatty():
            print("sklearn-bearing: compiling kernels for their first use", file=sys.stderr)
            self.is_given = True

    def on_end(self, compilation: event.Event) -> None:
        pass


_notice = CompileNotice()
event.register("numba:compile", _notice)


def jit(function: Kernel) -> Kernel:
    """Compile `function` on its first call.

    Sums may be reordered, so that they vectorise, and division by zero does not raise.
    numba renews its cache when the kernel's own file changes, so a kernel must call only
    kernels of that file.
    """
    kernel = numba.njit(
        function,
        nogil=True,
        # A callee that is linked, not inlined, rounds differently once it comes from the cache.
        forceinline=True,
        fastmath={"reassoc", "contract", "nsz"},
        error_model="numpy",
    )
    # Raised where neither the install nor the user's cache folder can be written to.
    with contextlib.suppress(RuntimeError):
        kernel.enable_caching()
    _notice.kernels.add(kernel)
    return cast(Kernel, kernel)
