"""Sharing kernels out between threads. Results never depend on the number of threads."""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from nodelabel.core.arrays import Ints
from nodelabel.core.errors import InputError

Item = TypeVar("Item")
Value = TypeVar("Value")

WORK_PER_BLOCK = 1 << 18  # about a millisecond: below that, waking a thread costs more than it saves
MOST_BLOCKS = 64
JOBS_PER_THREAD = 4
_WORKER_NAME = "nodelabel-worker"


def thread_count() -> int:
    """NODELABEL_THREADS, or else the cores that this process may use."""
    if asked := os.environ.get("NODELABEL_THREADS"):
        if not asked.isdecimal() or int(asked) < 1:
            raise InputError(f"NODELABEL_THREADS is {asked!r}. Set it to a whole number above 0.")
        return int(asked)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """Keyed by process, because a forked child inherits the pool without its threads."""
    return ThreadPoolExecutor(threads, thread_name_prefix=_WORKER_NAME)


def thread_map(function: Callable[[Item], Value], items: Iterable[Item]) -> list[Value]:
    """`map` on all threads, in order. Inside another `thread_map` it runs on the calling thread."""
    items = list(items)
    threads = thread_count()
    if len(items) < 2 or threads == 1 or _is_worker():
        return [function(item) for item in items]
    return list(_pool(threads, os.getpid()).map(function, items))


def two_at_a_time(function: Callable[[Item], Value], items: Iterable[Item]) -> list[Value]:
    """`map` for long jobs. They may use `thread_map`, and each fills the cores that the other leaves idle."""
    if thread_count() == 1 or _is_worker():
        return [function(item) for item in items]
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(function, items))


def _is_worker() -> bool:
    return threading.current_thread().name.startswith(_WORKER_NAME)


def in_background(function: Callable[[], object]) -> None:
    """Start work that would otherwise be done on first need. If it fails, it fails again then."""
    if thread_count() > 1:
        thread = ThreadPoolExecutor(1)
        thread.submit(function)
        thread.shutdown(wait=False)


def one_blas_thread() -> AbstractContextManager[Any]:
    """Hold the BLAS libraries that are loaded by now to one thread.

    On our small dense products their spinning threads cost more than they give, a hundredfold on a busy machine,
    and their sums depend on the number of threads.
    """
    from threadpoolctl import threadpool_limits

    return threadpool_limits(1, "blas")


def even_blocks(count: int, work_per_item: float = 1) -> list[tuple[int, int]]:
    """Cut `range(count)` into (start, stop) blocks, by the size of the work alone."""
    blocks = _block_count(count * work_per_item, count)
    return list(pairwise(count * block // blocks for block in range(blocks + 1)))


def row_blocks(indptr: Ints, work_per_entry: float = 1) -> list[tuple[int, int]]:
    """Cut the rows of a CSR matrix into (start, stop) blocks with about equal numbers of entries."""
    rows, entries = len(indptr) - 1, int(indptr[-1])
    blocks = _block_count((entries + rows) * work_per_entry, rows)
    if blocks == 1:
        return [(0, rows)]
    cuts = np.searchsorted(indptr, np.arange(1, blocks) * entries // blocks).tolist()
    return list(pairwise([0, *cuts, rows]))


def _block_count(work: float, items: int) -> int:
    return max(1, min(int(work // WORK_PER_BLOCK), MOST_BLOCKS, items))


def run_blocks(function: Callable[..., Value], blocks: list[tuple[int, int]], *arguments: Any) -> list[Value]:
    """Call `function(start, stop, *arguments)` for each block, on all threads."""
    step = -(-len(blocks) // (JOBS_PER_THREAD * thread_count())) or 1  # each job costs a hand-over between threads
    jobs = (blocks[first : first + step] for first in range(0, len(blocks), step))
    done = thread_map(lambda job: [function(*block, *arguments) for block in job], jobs)
    return [value for values in done for value in values]
