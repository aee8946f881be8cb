"""All that touches Numba itself. Other modules use `core.jit`."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils, event
from numba.core.registry import cpu_target
from numba.extending import intrinsic

from nodelabel.core.progress import progress


def dispatcher(function: Callable[..., Any], fastmath: set[str], cache: bool) -> Any:
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    compiled: Any = numba.njit(fastmath=fastmath or False, **options)(function)
    if cache:
        with suppress(RuntimeError):  # neither the install folder nor the user's cache folder can be written
            compiled.enable_caching()
    return compiled


def type_of(callee: Any) -> Any:
    cpu_target.typing_context.refresh()
    return cpu_target.typing_context.resolve_value_type(callee)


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


def prefetcher(*, to_write: bool) -> Any:
    def hint(typing_context: Any, array: Any, flat_index: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            start = context.make_array(signature.args[0])(context, builder, arguments[0]).data
            address = builder.bitcast(builder.gep(start, [arguments[1]]), cgutils.voidptr_t)
            kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
            access, keep_in_all_caches, data = (cgutils.int32_t(flag) for flag in (int(to_write), 3, 1))
            function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
            builder.call(function, [address, access, keep_in_all_caches, data])
            return context.get_dummy_value()

        return types.void(array, types.intp), generate

    return intrinsic(hint)


event.register("numba:compile", _CompileProgress())
