"""Fixed costs, beside the imports that any alternative pays."""

import sys
import tempfile
from collections.abc import Iterator

from benchmarks.harness import NODELABEL, SHARED, Row, Timing, cached_input, time_process
from benchmarks.networks import OUT, Files


def run(scale: float) -> Iterator[Row]:
    numpy, ensemble = (
        time_process(sys.executable, "-c", f"import {name}", repeats=7) for name in ("numpy", "sklearn.ensemble")
    )
    yield Row("`--help`", time_process(NODELABEL, "--help", repeats=7), "`import numpy`", numpy)
    name, inputs = "10,000 simulated edges", Files(10_000).paths
    if (cora := SHARED / "graphs" / "cora").is_dir():
        rows = (cora / "labels.csv").read_text().splitlines(keepends=True)
        half = cached_input("cora-half.csv", lambda path: path.write_text("".join(rows[::2])))
        name, inputs = "Cora", (cora / "edges.csv.gz", half)
    with tempfile.TemporaryDirectory() as cache:
        call = NODELABEL, "predict", *inputs, "--out", OUT
        first, later = (time_process(*call, repeats=repeats, env={"NUMBA_CACHE_DIR": cache}) for repeats in (1, 5))
    yield Row(f"`auto` on {name}, half labelled", later, "`import sklearn.ensemble`", ensemble)
    yield Row(
        "compiling, in the first such run", Timing(first.seconds - later.seconds), "`import sklearn.ensemble`", ensemble
    )
