"""The other commands on networks and logs, and `predict` from Python, as whole processes."""

import sys
from collections.abc import Iterator

from benchmarks.harness import NODELABEL, Row, time_process
from benchmarks.networks import OUT, Files
from benchmarks.suites.activity import NODES, RECORDS, log_file
from benchmarks.suites.predict import SCRIPT

FROM_PYTHON = "import sys, nodelabel; nodelabel.predict(*sys.argv[1:3], method='harmonic').write(sys.argv[3])"
DESCRIBE_PEER = """
import sys, numpy as np, polars as pl, scipy.sparse as sp
node = pl.Categorical(pl.Categories("nodes"))
edges = pl.read_csv(sys.argv[1], schema_overrides={"source": node, "target": node})
ends = [column.to_physical().to_numpy() for column in edges[:, :2]]
matrix = sp.csr_array((edges["weight"].to_numpy(), ends), shape=(int(np.max(ends)) + 1,) * 2)
matrix = matrix + matrix.T
print(matrix.nnz // 2, np.quantile(np.diff(matrix.indptr), [0, 0.5, 1]), sp.csgraph.connected_components(matrix)[0])
"""
NETWORK_PEER = """
import sys, polars as pl
log = pl.scan_csv(sys.argv[1]).filter(pl.col("sender") != pl.col("recipient")).unique(["sender", "recipient", "time"])
log.group_by("sender", "recipient").len().sort("sender", "recipient").sink_csv(sys.argv[2])
"""


def run(scale: float) -> Iterator[Row]:
    for edges, repeats in ((10_000, 3), (round(3_000_000 * scale), 2)):
        files = Files(edges)

        def command(verb: str, *options: object, files: Files = files, repeats: int = repeats):
            return time_process(NODELABEL, verb, *files.paths, *options, "--out", OUT, repeats=repeats)

        size, plain, script = f"{edges:,} edges", command("predict"), files.script("pagerank", repeats)
        for options in (("--audit",), ("--suggest", 50)):
            yield Row(f"`predict {options[0]}`, {size}", command("predict", *options), "`predict` itself", plain)
        for method in ("spreading", "auto"):
            ours = command("rank", "--target", "A", "--method", method)
            yield Row(f"`rank --method {method}`, {size}", ours, f"{SCRIPT}, personalised PageRank", script)
        ours = time_process(NODELABEL, "describe", files.paths[0], repeats=repeats)
        theirs = time_process(sys.executable, "-c", DESCRIBE_PEER, files.paths[0], repeats=repeats)
        yield Row(f"`describe`, {size}", ours, SCRIPT, theirs)
        ours = time_process(sys.executable, "-c", FROM_PYTHON, *files.paths, OUT, repeats=repeats)
        yield Row(f"`harmonic` from Python, {size}", ours, "the command", files.predict("harmonic", repeats))
    for size in (0.02, scale):
        log = log_file(max(50, int(NODES * size)), int(RECORDS * size))
        ours = time_process(NODELABEL, "network", log, "--out", OUT, repeats=3)
        theirs = time_process(sys.executable, "-c", NETWORK_PEER, log, OUT, repeats=3)
        yield Row(f"`network`, {int(RECORDS * size):,} records", ours, "Polars", theirs)
