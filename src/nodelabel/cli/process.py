"""Settings for a process of our own, which would be rude inside someone else's. They shorten start and exit."""

import gc
import os
import sys
import traceback
from collections.abc import Callable

from nodelabel.cli.main import main


def run() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our own threads use the cores
    gc.set_threshold(100_000)  # imports make many objects and no garbage
    if len(sys.argv) > 2 and not {"-h", "--help"} & set(sys.argv):
        _decline_idle_imports()
    try:
        main()
    finally:
        gc.freeze()  # spares the last collection


class _Decline:
    """Makes a module look absent while `applies` says so."""

    def __init__(self, module: str, applies: Callable[[], bool]) -> None:
        self.module, self.applies = module, applies

    def find_spec(self, name: str, *_: object) -> None:
        if name == self.module and self.applies():
            raise ModuleNotFoundError(name)


def _decline_idle_imports() -> None:
    """Two libraries import another just to see whether it is there. Each asks again when it really needs it."""
    # Numba's array maths looks for BLAS, which none of our kernels calls.
    sys.meta_path.insert(0, _Decline("scipy.linalg", lambda: _is_being_imported("numba.np.arraymath")))
    # Arrow checks whether the first value that it converts is a pandas Series.
    sys.meta_path.insert(0, no_pandas := _Decline("pandas", lambda: True))
    try:
        import pyarrow

        pyarrow.array([])
    finally:
        sys.meta_path.remove(no_pandas)


def _is_being_imported(module: str) -> bool:
    return any(frame.f_globals.get("__name__") == module for frame, _ in traceback.walk_stack(sys._getframe()))
