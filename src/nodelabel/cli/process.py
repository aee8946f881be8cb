"""Settings for a process of our own, which would be rude inside someone else's. They shorten start and exit."""

import gc
import os
import sys

from nodelabel.cli.main import main


def run() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our own threads use the cores
    gc.set_threshold(500_000)  # imports make many objects and no garbage
    sys.setswitchinterval(0.0005)  # so that a thread that imports does not hold up one that reads
    try:
        main()
    finally:
        gc.freeze()  # or the exit would search all those objects for cycles
