"""Compile kernels with numba: cached, free of the GIL, and open about a slow first call."""

import contextlib
import sys
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Kernel = TypeVar("Kernel", bound=Callable[..., Any])


class CompileNotice(event.Listener):
    """Say once, on standard error, that our kernels have been compiling for `patience` seconds."""

    def __init__(self, patience: float) -> None:
        self.patience = patience
        self.kernels: set[Any] = set()
        self._outermost: Any = None

    # numba holds its compiler lock around both events, so they never run side by side.
    def on_start(self, compilation: event.Event) -> None:
        kernel = compilation.data["dispatcher"]
        if self._outermost is None and kernel in self.kernels:
            self._outermost = kernel
            self._started = time.monotonic()
            self._timer = threading.Timer(self.patience, self._announce)
            self._timer.start()

    def on_end(self, compilation: event.Event) -> None:
        if compilation.data["dispatcher"] is self._outermost:
            self._timer.cancel()
            self._outermost = None
            self.patience -= time.monotonic() - self._started

    def _announce(self) -> None:
        self.kernels.clear()
        print("sklearn-bearing: compiling numerical kernels for their first use", file=sys.stderr)


_notice = CompileNotice(patience=3.0)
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
        fastmath={"reassoc", "contract", "nsz"},
        error_model="numpy",
    )
    # Raised where neither the install nor the user's cache folder can be written to.
    with contextlib.suppress(RuntimeError):
        kernel.enable_caching()
    _notice.kernels.add(kernel)
    return cast(Kernel, kernel)
