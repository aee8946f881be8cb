"""Settings for a process of our own, which would be rude inside someone else's. They shorten start and exit."""

import gc
import os
import sys

from nodelabel.cli.main import main


def run() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our own threads use the cores
    gc.set_threshold(100_000)  # imports make many objects and no garbage
    if len(sys.argv) > 2 and not {"-h", "--help"} & set(sys.argv):
        _load_arrow_without_pandas()
    try:
        main()
    finally:
        gc.freeze()  # spares the last collection


class _NoPandas:
    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def _load_arrow_without_pandas() -> None:
    """Arrow imports pandas, where it is installed, just to see whether its first argument is a Series.

    It asks once, and again only when it must return a pandas object.
    """
    sys.meta_path.insert(0, finder := _NoPandas())
    try:
        import pyarrow

        pyarrow.array([])
    finally:
        sys.meta_path.remove(finder)
