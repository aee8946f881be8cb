"""Spanning trees and the 15 methods of Ali et al., at 1M nodes and 10M weighted edges."""

import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import networkit
import networkx
import numpy as np
import rustworkx
from scipy.sparse import triu
from scipy.sparse.csgraph import minimum_spanning_tree

import nodelabel as nl
from benchmarks.harness import NODELABEL, Row, Timing, cached_input, time_call, time_process
from nodelabel import simulate
from nodelabel.io.formats.output import write_table
from nodelabel.methods import registry

SCIPY = "SciPy's MST"

# A process of its own gives each method's peak memory. It reports the time of one prediction, after a small warm-up.
_PREDICT = """
import sys, time
import numpy as np, pyarrow as pa
import nodelabel as nl
from nodelabel.core.adjacency import Adjacency
from nodelabel.methods import registry

def predict(network, truth):
    start, half = time.perf_counter(), network.size // 2
    fitted = registry.create(sys.argv[1]).fit(nl.Dataset(network), truth[:half], np.random.default_rng(0))
    fitted.scores(truth.nodes[half:]).best(truth.counts)
    return time.perf_counter() - start

small = nl.simulate.network(500, 5000, weighted=True)
predict(small.network, small.truth)
saved = np.load(sys.argv[2])
nodes = np.arange(len(saved["codes"]))
adjacency = Adjacency(saved["indptr"], saved["indices"], saved["weights"])
network = nl.Network(pa.array(nodes).cast(pa.large_string()), adjacency)
open(sys.argv[3], "w").write(str(predict(network, nl.Labels(nodes, saved["codes"], small.truth.classes))))
"""


def run(scale: float) -> Iterator[Row]:
    nodes = round(1_000_000 * scale)
    made = simulate.network(nodes, 10 * nodes, weighted=True)
    yardstick = _scipy_mst(made.network)
    yield from _maximum_tree(made.network, yardstick)
    yield from _random_trees(made.network, yardstick)
    yield from _methods(made, yardstick)
    yield from _hard_networks(nodes)
    yield from _commands(made)


def _tree(network: nl.Network, kind: str, repeats: int = 2, algorithm: str = "wilson") -> Timing:
    """Nothing prepared for one tree is kept for the next."""
    nl.spanning_tree(simulate.network(100, 500, weighted=True).network, kind, algorithm=algorithm)
    return time_call(
        lambda: nl.spanning_tree(nl.Network(network.ids, network.adjacency), kind, algorithm=algorithm), repeats
    )


def _scipy_mst(network: nl.Network) -> Timing:
    lengths = triu(network.adjacency.to_scipy(), format="csr").power(-1)  # each edge once, which is SciPy's best case
    return time_call(lambda: minimum_spanning_tree(lengths), 2)


def _maximum_tree(network: nl.Network, yardstick: Timing) -> Iterator[Row]:
    ours, job = _tree(network, "mst"), f"`mst`, {network.size:,} nodes and {network.edge_count:,} edges"
    source, target, weight = network.edges()
    yield Row(job, ours, SCIPY, yardstick, "graphs are built beforehand")
    graph = networkit.GraphFromCoo(
        (1 / weight, (source.astype(np.uint64), target.astype(np.uint64))), network.size, True
    )
    yield Row(job, ours, "NetworKit", time_call(lambda: networkit.graph.KruskalMSF(graph).run(), 1))
    graph = rustworkx.PyGraph()
    graph.add_nodes_from(range(network.size))
    graph.add_edges_from(zip(source.tolist(), target.tolist(), (1 / weight).tolist(), strict=True))
    yield Row(job, ours, "rustworkx", time_call(lambda: rustworkx.minimum_spanning_edges(graph, float), 1))
    level = nl.Network(network.ids, network.adjacency.with_weights(np.ones(len(network.adjacency.weights))))
    yield Row(
        "`mst`, all weights equal", _tree(level, "mst"), SCIPY, _scipy_mst(level), "SciPy takes ties in node order"
    )


def _random_trees(network: nl.Network, yardstick: Timing) -> Iterator[Row]:
    for kind in ("nwst", "rwst", "dfst", "spst"):
        yield Row(f"`{kind}`", _tree(network, kind), SCIPY, yardstick)
    tenth = simulate.network(network.size // 10, network.size).network
    job = f"`nwst` by Broder's walk, {tenth.edge_count:,} edges"
    yield Row(job, _tree(tenth, "nwst", 1, "broder"), "Wilson's walk, the default", _tree(tenth, "nwst"))
    small = simulate.network(100, 300, weighted=True).network
    graph = networkx.from_scipy_sparse_array(small.adjacency.to_scipy())
    for kind, weight in (("nwst", None), ("rwst", "weight")):
        theirs = time_call(partial(networkx.random_spanning_tree, graph, weight, seed=0), 1)
        yield Row(f"`{kind}`, 100 nodes and 300 edges", _tree(small, kind, 50), "networkx", theirs)
    yield Row("`dfst`, 100 nodes and 300 edges", _tree(small, "dfst", 50), "networkx's weighted tree", theirs)


def _methods(made: simulate.SimulatedNetwork, yardstick: Timing) -> Iterator[Row]:
    nodes = made.network.size
    methods = [*registry.GROUPS["paper"], "shazoo-mst"]
    timings = {method: _predict(made, method) for method in methods}
    for method in methods:
        yield Row(f"`{method}` predicts half the labels", timings[method], SCIPY, yardstick)
    tenth = simulate.network(nodes // 10, nodes, weighted=True)
    for method in (f"gpa-{tree}" for tree in registry.TREES):
        yield Row(
            f"`{method}`", timings[method], "itself on a tenth of the size", _predict(tenth, method), "linear is 10x"
        )


def _predict(made: simulate.SimulatedNetwork, method: str) -> Timing:
    network = made.network
    arrays = {name: getattr(network.adjacency, name) for name in ("indptr", "indices", "weights")}
    name = f"trees-{network.size}-{network.edge_count}.npz"
    saved = cached_input(name, lambda path: np.savez(path, codes=made.truth.codes, **arrays))
    with tempfile.TemporaryDirectory() as folder:
        seconds = Path(folder, "seconds")
        process = time_process(sys.executable, "-c", _PREDICT, method, saved, seconds)
        return Timing(float(seconds.read_text()), process.peak_gb)


def _hard_networks(nodes: int) -> Iterator[Row]:
    """Shapes and weights on which a plain random walk is slow, or never ends."""
    rng, ring = np.random.default_rng(0), np.arange(nodes)
    made, few = simulate.network(nodes, 5 * nodes, weighted=True), simulate.network(nodes // 100, nodes // 10)
    hanging = made.weight * np.where(made.truth.codes[made.source] == made.truth.codes[made.target], 1, 1e-18)
    wide = 10 ** rng.uniform(-50, 50, len(few.source))
    networks = {
        "a grid": simulate.network(nodes, 0, shape="grid", weighted=True).network,
        "a ring": nl.Network.from_edges(made.ids, ring, np.roll(ring, 1), rng.lognormal(size=nodes)),
        "clusters joined by weights of 1e-18": nl.Network.from_edges(made.ids, made.source, made.target, hanging),
        "weights from 1e-50 to 1e50": nl.Network.from_edges(few.ids, few.source, few.target, wide),
    }
    nl.spanning_tree(networkx.cycle_graph(3000), "rwst")  # compiles the exchange chain
    for name, network in networks.items():
        yield Row(
            f"`rwst`, {name}, {network.edge_count:,} edges", _tree(network, "rwst", 1), SCIPY, _scipy_mst(network)
        )


def _commands(made: simulate.SimulatedNetwork) -> Iterator[Row]:
    def files(own: simulate.SimulatedNetwork) -> list[Path]:
        name = f"trees-{len(own.truth)}-{len(own.source)}-{len(own.truth.classes)}"
        parts = {
            "edges": lambda path: write_table(own.table, path),
            "labels": lambda path: write_table(own.labels, path),
        }
        return [cached_input(f"{name}-{part}.csv", write) for part, write in parts.items()]

    paper = files(simulate.network(3627, 11_875, 5, weighted=True))
    timing = time_process(NODELABEL, "compare", *paper, "--one-vs-rest", repeats=2)
    yield Row("`compare --one-vs-rest` at the size of the paper's Table 6", timing, note="750 trials, whole process")
    size = f"{len(made.source):,} edges"
    yield Row(
        f"`compare --repeats 1`, {size}",
        time_process(NODELABEL, "compare", *files(made), "--repeats", 1),
        note="15 methods",
    )
    yield Row(f"`describe`, {size}", time_process(NODELABEL, "describe", *files(made), repeats=2), note="whole process")
