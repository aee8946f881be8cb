"""Progress bars on standard error, when that is a terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import TYPE_CHECKING

from nodelabel.core.progress import Advance, show_progress_with
from nodelabel.io.terminal import printable

if TYPE_CHECKING:
    from rich.progress import Progress

_lock = Lock()


@contextmanager
def progress_bars() -> Iterator[None]:
    show_progress_with(_bar if sys.stderr.isatty() else None)
    try:
        yield
    finally:
        show_progress_with(None)


@cache
def _bars() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    return Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)


@contextmanager
def _bar(description: str, total: int | None) -> Iterator[Advance]:
    with _lock:
        bars = _bars()
        task = bars.add_task(printable(description), total=total)
        bars.start()
    try:
        yield lambda done: bars.advance(task, done)
    finally:
        with _lock:
            bars.remove_task(task)
            if not bars.tasks:
                bars.stop()
