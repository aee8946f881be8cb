"""The JIT decorators. Numba is slow to import, so it is loaded only once a kernel is called, or soon will be."""

import threading
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pickle import UnpicklingError
from typing import Any, TypeVar, cast

from nodelabel.core.threads import in_background

Function = TypeVar("Function", bound=Callable[..., Any])
_COMPILER = "nodelabel.core.compiler"
_loaded, _cache_is_broken = threading.Event(), threading.Event()


def kernel(function: Function) -> Function:
    """Compile on first call, cache on disk, and release the GIL so that `core.threads` can share the work out.

    Numba's own `parallel=True` is not used: it compiles several times slower, and its pools are not safe
    to enter from two threads or after a fork.
    """
    return cast(Function, _Kernel(function, set()))


def vector_kernel(function: Function) -> Function:
    """A `kernel` whose floating-point sums may be reordered, so that its loops use vector instructions."""
    return cast(Function, _Kernel(function, {"reassoc", "contract", "nsz", "arcp"}))


def expect_kernels() -> None:
    """Load Numba on another thread. This pays while the caller does work that needs no GIL, such as parsing."""
    if not kernels_are_ready():
        for shared in (
            "numpy.ma",
            "numpy.random",
        ):  # Numba enters these from within, which can fail on two threads at once
            import_module(shared)
        in_background(_load)


def kernels_are_ready() -> bool:
    return _loaded.is_set()


class _Deferred:
    """Stands in for one of Numba's objects, both in Python and inside other kernels."""

    def __init__(self, make: Callable[[], Any]) -> None:
        self.make = make
        self.made: list[Any] = []

    def get(self) -> Any:
        if not self.made:
            self.made.append(self.make())  # where threads race, all use the first
        return self.made[0]

    @property
    def _numba_type_(self) -> Any:
        return _compiler().type_of(self.get())


class _Kernel(_Deferred):
    """A cache that is damaged or cannot be written only costs time: the kernel is compiled without it."""

    def __init__(self, function: Callable[..., Any], fastmath: set[str]) -> None:
        super().__init__(lambda: _compiler().dispatcher(function, fastmath, True))
        self.uncached = _Deferred(lambda: _compiler().dispatcher(function, fastmath, False))

    def get(self) -> Any:
        return self.uncached.get() if _cache_is_broken.is_set() else super().get()

    def __call__(self, *arguments: Any) -> Any:
        try:
            result = self.get()(*arguments)
        except (EOFError, OSError, UnpicklingError):  # kernels themselves raise none of these
            _cache_is_broken.set()
            with suppress(EOFError, OSError, UnpicklingError):
                super().get().recompile()  # this empties its cache, for the next run to fill
            result = self.get()(*arguments)
        if not _loaded.is_set():
            _loaded.set()
        return result


@kernel
def _load() -> int:
    """The first call of any kernel loads the rest of Numba."""
    return 0


def _compiler() -> Any:
    return import_module(_COMPILER)


prefetch: Any = _Deferred(lambda: _compiler().prefetcher(to_write=False))
"""`prefetch(array, flat_index)` hints, in a kernel, that an element will be needed soon."""
prefetch_to_write: Any = _Deferred(lambda: _compiler().prefetcher(to_write=True))
