"""`spanning_tree`: the five kinds of spanning tree, on their own."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Unpack

import numpy as np
import pyarrow as pa

from nodelabel.api.result import Result, dataset_summary
from nodelabel.core.extras import require
from nodelabel.core.seeds import check_seed
from nodelabel.dataset.dataset import Dataset
from nodelabel.dataset.load import load
from nodelabel.dataset.options import ReadOptions, Source
from nodelabel.graph.trees.forest import TreeEdges
from nodelabel.graph.trees.kinds import draw_edges

if TYPE_CHECKING:
    import networkx as nx
    from scipy.sparse import csr_array


@dataclass(eq=False, repr=False)
class SpanningTree(Result):
    """`table` has the columns source, target and weight. `edges` has the same as arrays, by position in `ids`."""

    edges: TreeEdges
    dataset: Dataset

    @property
    def ids(self) -> pa.Array:
        return self.dataset.network.ids

    def to_scipy(self) -> csr_array:
        """A symmetric matrix of weights, with rows in the order of `ids`."""
        from nodelabel.core.adjacency import Adjacency

        return Adjacency.from_edges(len(self.ids), *self.edges, symmetric=True).to_scipy()

    def to_networkx(self) -> nx.Graph:
        """Its nodes are the ids, as text."""
        require("networkx")
        import networkx as nx

        graph = nx.empty_graph(self.ids.to_pylist())
        graph.add_weighted_edges_from(zip(*(column.to_pylist() for column in self.table.columns), strict=True))
        return graph

    def summary_lines(self) -> list[str]:
        summary = self.summary
        trees = f"{summary['trees']:,} tree{'s' * (summary['trees'] != 1)}"
        return [*super().summary_lines(), f"{summary['tree']}: {len(self):,} edges in {trees}."]


def spanning_tree(
    data: Source,
    kind: str = "mst",
    *,
    algorithm: str = "wilson",
    seed: int | np.random.Generator | None = 0,
    **options: Unpack[ReadOptions],
) -> SpanningTree:
    """A spanning tree of each component. Weights are similarities, and direction is ignored.

    `kind` is one of:

    - "mst": the greatest total weight, which is the least total length 1/weight; ties are broken at random.
    - "rwst": random, with probability proportional to the product of its weights.
    - "nwst": uniformly random; its edges keep their weights.
    - "dfst": depth-first from a random root, to neighbours drawn in proportion to weight.
    - "spst": a shortest-path tree whose diameter is at most twice the least possible.

    `algorithm` is "wilson" or "broder", for "rwst" and "nwst". To draw many trees, `load` the data once and pass
    one Generator as `seed`; None gives a different tree each time.

    >>> sorted(spanning_tree([("a", "b", 5), ("b", "c", 3), ("a", "c", 1)]).table["weight"].to_pylist())
    [3.0, 5.0]
    """
    if not isinstance(seed, np.random.Generator | None):
        check_seed(seed)
    dataset = load(data, **options)
    edges, ids = draw_edges(dataset, kind, np.random.default_rng(seed), algorithm), dataset.network.ids
    table = pa.table([ids.take(edges.source), ids.take(edges.target), edges.weight], ["source", "target", "weight"])
    summary = dataset_summary(dataset) | {"tree": kind, "trees": len(ids) - len(edges.source)}
    return SpanningTree(table, summary, edges, dataset)
