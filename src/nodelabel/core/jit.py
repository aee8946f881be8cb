"""The JIT decorators. Numba is slow to import, so it is loaded only once a kernel is called, or soon will be."""

import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any, TypeVar, cast

from nodelabel.core.threads import in_background

Function = TypeVar("Function", bound=Callable[..., Any])
_COMPILER = "nodelabel.core.compiler"


def kernel(function: Function) -> Function:
    """Compile on first call, cache on disk, and release the GIL so that `core.threads` can share the work out.

    Numba's own `parallel=True` is not used: it compiles several times slower, and its pools are not safe
    to enter from two threads or after a fork.
    """
    return cast(Function, _Deferred(lambda: _compiler().dispatcher(function, set())))


def vector_kernel(function: Function) -> Function:
    """A `kernel` whose floating-point sums may be reordered, so that its loops use vector instructions."""
    return cast(Function, _Deferred(lambda: _compiler().dispatcher(function, {"reassoc", "contract", "nsz", "arcp"})))


def expect_kernels() -> None:
    """Load Numba on another thread. This pays while the caller does work that needs no GIL, such as parsing."""
    if not kernels_are_ready():
        import_module("numpy.random")  # Numba enters it from within, which can fail while another thread imports it
        in_background(_compiler)


def kernels_are_ready() -> bool:
    return hasattr(sys.modules.get(_COMPILER), "prefetcher")  # the last name that it defines


class _Deferred:
    """Stands in for one of Numba's objects, both in Python and inside other kernels."""

    def __init__(self, make: Callable[[], Any]) -> None:
        self.make = make
        self.made: list[Any] = []

    def get(self) -> Any:
        if not self.made:
            self.made.append(self.make())  # where threads race, all use the first
        return self.made[0]

    def __call__(self, *arguments: Any) -> Any:
        return self.get()(*arguments)

    @property
    def _numba_type_(self) -> Any:
        return _compiler().type_of(self.get())


def _compiler() -> Any:
    return import_module(_COMPILER)


prefetch: Any = _Deferred(lambda: _compiler().prefetcher(to_write=False))
"""`prefetch(array, flat_index)` hints, in a kernel, that an element will be needed soon."""
prefetch_to_write: Any = _Deferred(lambda: _compiler().prefetcher(to_write=True))
