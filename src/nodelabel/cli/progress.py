"""Progress bars on standard error, when that is a terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock, Timer
from typing import TYPE_CHECKING

from nodelabel.core.progress import Advance, show_progress_with
from nodelabel.io.terminal import printable

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

SECONDS_BEFORE_A_BAR = 0.2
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
    """A bar appears only once its work has lasted a moment, so that short steps do not flicker."""
    task: TaskID | None = None
    done, is_over = 0, False

    def show() -> None:
        nonlocal task
        with _lock:
            if not is_over:
                task = _bars().add_task(printable(description), total=total, completed=done)
                _bars().start()

    def advance(units: int) -> None:
        nonlocal done
        with _lock:
            done += units
            if task is not None:
                _bars().update(task, completed=done)

    timer = Timer(SECONDS_BEFORE_A_BAR, show)
    timer.start()
    try:
        yield advance
    finally:
        timer.cancel()
        with _lock:
            is_over = True
            if task is not None:
                _bars().remove_task(task)
                if not _bars().tasks:
                    _bars().stop()
