"""Reading and writing graph files, beside networkx and igraph."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import igraph
import networkx as nx

import nodelabel as nl
from benchmarks.harness import Row, time_call
from nodelabel import simulate
from nodelabel.io.formats.graph_files import write_graph_file


def run(scale: float) -> Iterator[Row]:
    edges = int(200_000 * scale)
    made = simulate.network(edges // 10, edges, weighted=True)
    graph = nx.Graph()
    graph.add_weighted_edges_from(zip(*made.table.to_pydict().values(), strict=True))
    nx.set_node_attributes(graph, dict(zip(*made.labels.to_pydict().values(), strict=True)), "kind")
    peers = {
        "graphml": ("igraph", igraph.Graph.Read_GraphML),
        "gexf": ("networkx", nx.read_gexf),
        "gml": ("igraph", igraph.Graph.Read_GML),
        "pajek": ("igraph", igraph.Graph.Read_Pajek),
    }
    with tempfile.TemporaryDirectory() as folder:
        for suffix, (peer, read) in peers.items():
            path = str(Path(folder) / f"graph.{suffix}")
            if suffix == "pajek":
                nx.set_node_attributes(
                    graph, {node: values.pop("kind") for node, values in graph.nodes.items()}, "shape"
                )
            theirs = time_call(partial(getattr(nx, f"write_{suffix}"), graph, path), repeats=1)
            ours = time_call(partial(nl.load, path), repeats=2)
            yield Row(f"Read {suffix}, {edges:,} edges", ours, peer, time_call(partial(read, path), repeats=2))
            if suffix in ("graphml", "gexf"):
                ours = time_call(partial(write_graph_file, path, made.network, made.labels), repeats=2)
                yield Row(f"Write {suffix}, {edges:,} edges", ours, "networkx", theirs)
