"""A network: node ids and weighted edges."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from nodelabel.core.adjacency import Adjacency
from nodelabel.core.arrays import Bools, Floats, Ints
from nodelabel.core.jit import kernel, prefetch


@dataclass(frozen=True, eq=False)
class Network:
    """Node ids and weighted edges. Nodes are numbered from 0 to `size` - 1.

    Parameters
    ----------
    ids : pyarrow.Array
        The name of each node.
    adjacency : Adjacency
        Symmetric: in a directed network it holds the sum of both directions. It multiplies arrays with `@`, and
        has `to_scipy()`.
    outgoing : Adjacency, optional
        The edges as they run, in a directed network.
    full_degrees : array of int, optional
        Where only some edges were kept, as from a stream: how many each node had.

    Examples
    --------
    >>> Network.from_edges(["a", "b", "c"], np.array([0, 1]), np.array([1, 2])).adjacency.degrees.tolist()
    [1, 2, 1]
    """

    ids: pa.Array  # distinct large strings
    adjacency: Adjacency
    outgoing: Adjacency | None = None  # only when directed
    full_degrees: Ints | None = None

    @classmethod
    def from_edges(
        cls,
        ids: pa.Array | Sequence[str],
        source: Ints,
        target: Ints,
        weight: Floats | None = None,
        *,
        directed: bool = False,
    ) -> Network:
        """Build a network from node numbers. Repeated edges add up; self-loops and zero weights are left out.

        Parameters
        ----------
        ids : list of str
            The name of each node.
        source, target : arrays of int
            The two ends of each edge.
        weight : array of float, optional
            By default each edge weighs 1.
        directed : bool, default False
            Whether to keep the directions.

        Returns
        -------
        Network

        Examples
        --------
        >>> Network.from_edges(["a", "b", "c"], np.array([0, 1, 2]), np.array([1, 0, 2])).edge_count
        1
        """
        ids = ids.cast(pa.large_string()) if isinstance(ids, pa.Array) else pa.array(ids, pa.large_string())
        both_ways = Adjacency.from_edges(len(ids), source, target, weight, symmetric=True)
        one_way = Adjacency.from_edges(len(ids), source, target, weight, symmetric=False) if directed else None
        return cls(ids, both_ways, one_way)

    @property
    def size(self) -> int:
        return len(self.ids)

    @property
    def degrees(self) -> Ints:
        """How many edges each node has, ignoring direction, and counting any that were not kept."""
        return self.adjacency.degrees if self.full_degrees is None else self.full_degrees

    @property
    def directed(self) -> bool:
        return self.outgoing is not None

    @property
    def edge_count(self) -> int:
        return len(self.outgoing.indices) if self.outgoing else len(self.adjacency.indices) // 2

    @cached_property
    def weighted(self) -> bool:
        """Whether any two edges differ in weight."""
        weights = (self.outgoing or self.adjacency).weights
        return bool(len(weights) and weights.min() < weights.max())

    @cached_property
    def incoming(self) -> Adjacency | None:
        return self.outgoing.transposed() if self.outgoing else None

    @property
    def components(self) -> Ints:
        """Each node's connected component, ignoring direction, numbered from 0 in order of first node."""
        return self._search[0]

    @property
    def breadth_first_order(self) -> Ints:
        """The nodes in an order that keeps neighbours close in memory, where the network allows that."""
        return self._search[1]

    @cached_property
    def _search(self) -> tuple[Ints, Ints]:
        component, queue = np.full(self.size, -1, np.int32), np.empty(self.size, np.int32)
        _number_components(self.adjacency.indptr, self.adjacency.indices, queue, component)
        return component, queue

    def connected_to(self, nodes: Ints) -> Bools:
        """Which nodes lie in a component that holds one of `nodes`."""
        reached = np.zeros(self.size, bool)
        reached[self.components[nodes]] = True
        return reached[self.components]

    def edges(self) -> tuple[Ints, Ints, Floats]:
        """(source, target, weight) of each distinct edge; when undirected, source < target."""
        matrix = self.outgoing or self.adjacency
        source = matrix.rows()
        keep = slice(None) if self.directed else source < matrix.indices
        return source[keep], matrix.indices[keep], matrix.weights[keep]

    def subnetwork(self, nodes: Ints) -> Network:
        """The network among `nodes`, in which `nodes[i]` becomes node i."""
        number = np.full(self.size, -1, np.int32)
        number[nodes] = np.arange(len(nodes))
        source, target, weight = self.edges()
        source, target = number[source], number[target]
        keep = (source >= 0) & (target >= 0)
        return Network.from_edges(
            self.ids.take(nodes), source[keep], target[keep], weight[keep], directed=self.directed
        )

    def index_of(self, ids: pa.Array | pa.ChunkedArray | Sequence[str]) -> Ints:
        """The number of each id, spelled exactly, or -1."""
        import pyarrow.compute as pc

        asked = ids if isinstance(ids, pa.Array | pa.ChunkedArray) else pa.array(ids, pa.large_string())
        return np.array(pc.index_in(asked.cast(pa.large_string()), value_set=self.ids).fill_null(-1))


@kernel
def _number_components(indptr: Ints, indices: Ints, queue: Ints, component: Ints) -> None:
    count, head, tail = 0, 0, 0
    for root in range(len(component)):
        if component[root] >= 0:
            continue
        component[root], queue[tail] = count, root
        tail += 1
        while head < tail < len(component):  # once every node is queued, the remaining edges add nothing
            node = queue[head]
            prefetch(indptr, queue[min(head + 16, tail - 1)])
            prefetch(indices, indptr[queue[min(head + 8, tail - 1)]])
            head += 1
            for entry in range(indptr[node], indptr[node + 1]):
                neighbour = indices[entry]
                if component[neighbour] < 0:
                    component[neighbour], queue[tail] = count, neighbour
                    tail += 1
        count += 1
