"""What `network`, `features` and `spanning_tree` return: a table, and little more than what was read."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from nodelabel.core.errors import counted
from nodelabel.core.extras import require
from nodelabel.results.overview import Overview
from nodelabel.results.result import FLATTENED, UNLISTED, Result

if TYPE_CHECKING:
    import networkx as nx
    import pyarrow as pa
    from scipy.sparse import csr_array

    from nodelabel.dataset.dataset import Dataset
    from nodelabel.graph.trees.forest import TreeEdges


@dataclass(eq=False, repr=False)
class EdgeList(Result):
    """`table` has the columns source, target and weight."""

    overview: Overview = field(metadata=FLATTENED)

    def summary_lines(self) -> list[str]:
        return self.overview.lines()


@dataclass(eq=False, repr=False)
class FeatureTable(Result):
    """`table` has the column node, and then the `features`."""

    overview: Overview = field(metadata=FLATTENED)
    features: list[str]

    def summary_lines(self) -> list[str]:
        return self.overview.lines()


@dataclass(eq=False, repr=False)
class SpanningTree(EdgeList):
    """`table` has the columns source, target and weight. `edges` has the same as arrays, by position in `ids`.

    Examples
    --------
    >>> import nodelabel as nl
    >>> nl.spanning_tree([("a", "b"), ("b", "c"), ("a", "c")]).to_scipy().nnz
    4
    """

    tree: str  # its kind
    trees: int
    edges: TreeEdges = field(metadata=UNLISTED)
    dataset: Dataset = field(metadata=UNLISTED)

    @property
    def ids(self) -> pa.Array:
        return self.dataset.network.ids

    def to_scipy(self) -> csr_array:
        """The tree as a matrix.

        Returns
        -------
        scipy.sparse.csr_array
            Symmetric, with rows in the order of `ids`.
        """
        from nodelabel.core.adjacency import Adjacency

        return Adjacency.from_edges(len(self.ids), *self.edges, symmetric=True).to_scipy()

    def to_networkx(self) -> nx.Graph:
        """The tree as a graph.

        Returns
        -------
        networkx.Graph
            Its nodes are the ids, as text.
        """
        require("networkx")
        import networkx as nx

        graph = nx.empty_graph(self.ids.to_pylist())
        graph.add_weighted_edges_from(zip(*(column.to_pylist() for column in self.table.columns), strict=True))
        return graph

    def summary_lines(self) -> list[str]:
        return [*self.overview.lines(), f"{self.tree}: {len(self):,} edges in {counted(self.trees, 'trees')}."]
