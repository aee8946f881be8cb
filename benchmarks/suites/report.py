"""The cost and size of a report, beside the work that it reports on."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import nodelabel as nl
from benchmarks.harness import Row, time_call
from nodelabel import simulate

NODES, EDGES = 1_000_000, 5_000_000


def run(scale: float) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder) / "report.html"
        for nodes, edges in (2500, 10_000), (int(NODES * scale), int(EDGES * scale)):
            yield from _reports(nodes, edges, page, repeats=2 if nodes < 10_000 else 1)  # the small one compiles


def _reports(nodes: int, edges: int, page: Path, repeats: int) -> Iterator[Row]:
    made = simulate.network(nodes, edges, [0.5, 0.3, 0.17, 0.03])
    data, known = nl.load(made.network), made.known(0.1)
    verbs = {
        "predict --method vote": lambda: nl.predict(data, known, method="vote"),
        "rank --method vote": lambda: nl.rank(data, known, target="D", method="vote"),
        "describe": lambda: nl.describe(data, known),
        "embed --model mds": lambda: nl.embed(data, known, dims=2, model="mds", classifier="lda"),
    }
    for name, verb in verbs.items():
        results = []
        computing = time_call(lambda verb=verb, results=results: results.append(verb()), repeats)
        reporting = time_call(lambda results=results: results[-1].report(page), repeats)
        size = f"{page.stat().st_size / 1e6:.1f} MB"
        yield Row(f"the report of {name}, {nodes:,} nodes", reporting, "the result itself", computing, size)
