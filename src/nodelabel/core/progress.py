"""Progress of long work. The library is silent until the command line installs a display."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

Advance = Callable[[int], None]
Display = Callable[[str, int | None], AbstractContextManager[Advance]]

_display: Display | None = None


def show_progress_with(display: Display | None) -> None:
    global _display
    _display = display


@contextmanager
def progress(description: str, total: int | None = None) -> Iterator[Advance]:
    """Announce a step of work; call the yielded function with the units done since the last call."""
    if _display is None:
        yield lambda done: None
    else:
        with _display(description, total) as advance:
            yield advance
