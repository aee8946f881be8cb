"""The one JIT decorator."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from nodelabel.core.progress import progress

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first call, cache on disk, and release the GIL so that `core.threads` can share the work out.

    Numba's own `parallel=True` is not used: it compiles several times slower, and its pools are not safe
    to enter from two threads or after a fork.
    """
    return _compile_lazily(function, fastmath=False)


def vector_kernel(function: Function) -> Function:
    """A `kernel` whose floating-point sums may be reordered, so that its loops use vector instructions."""
    return _compile_lazily(function, fastmath={"reassoc", "contract", "nsz", "arcp"})


def _compile_lazily(function: Function, fastmath: bool | set[str]) -> Function:
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": fastmath, "no_cfunc_wrapper": True}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # neither the install folder nor the user's cache folder can be written
        return cast(Function, numba.njit(**options)(function))


class _CompileProgress(event.Listener):
    """Numba compiles under one lock, so starts and ends nest."""

    def __init__(self) -> None:
        self.depth = 0
        self.shown = ExitStack()

    def on_start(self, event: event.Event) -> None:
        self.depth += 1
        if self.depth == 1:
            self.shown.enter_context(progress("Compiling (first run only)"))

    def on_end(self, event: event.Event) -> None:
        self.depth -= 1
        if self.depth == 0:
            self.shown.close()


event.register("numba:compile", _CompileProgress())
