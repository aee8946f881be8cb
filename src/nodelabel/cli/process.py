"""Settings for a process of our own, which would be rude inside someone else's. They shorten start and exit."""

import atexit
import gc
import os
import sys
from contextlib import suppress

from nodelabel.cli.main import main


def run() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our own threads use the cores
    gc.set_threshold(500_000)  # imports make many objects and no garbage
    sys.setswitchinterval(0.0005)  # so that a thread that imports does not hold up one that reads
    atexit.register(_leave)  # first in, so last to run
    if len(sys.argv) > 2 and not {"-h", "--help"} & set(sys.argv):
        _start_arrow_without_pandas()
    try:
        main()
    except BaseException:
        atexit.unregister(_leave)
        raise


def _leave() -> None:
    """End a success once threads, workers and other exit handlers are done. Freeing each module only takes time."""
    with suppress(BrokenPipeError):
        sys.stdout.flush()
    os._exit(0)


class _NoPandas:
    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def _start_arrow_without_pandas() -> None:
    """Arrow imports pandas to see whether its first value is a Series. It asks again when it really needs pandas."""
    sys.meta_path.insert(0, finder := _NoPandas())
    try:
        import pyarrow

        pyarrow.array([])
    finally:
        sys.meta_path.remove(finder)
