"""A spanning forest, as a list of edges and in depth-first order."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nodelabel.core.adjacency import Adjacency
from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.jit import kernel
from nodelabel.graph.trees.numbers import length_of


class TreeEdges(NamedTuple):
    source: Ints  # int32
    target: Ints  # int32
    weight: Floats

    @classmethod
    def from_entries(cls, adjacency: Adjacency, entries: Ints) -> TreeEdges:
        """From the entry of each node's own row that leads to its parent, or -1 at a root. Sources are parents."""
        child = np.flatnonzero(entries >= 0).astype(np.int32)
        chosen = entries[child]
        return cls(adjacency.indices[chosen], child, adjacency.weights[chosen])

    @classmethod
    def from_parents(cls, parent: Ints, weight: Floats) -> TreeEdges:
        child = np.flatnonzero(parent >= 0).astype(np.int32)
        return cls(parent[child], child, weight[child])


@dataclass(frozen=True, eq=False)
class Forest:
    """Nodes stand at places in depth-first preorder, so a parent comes before its children and a subtree is a run.

    All arrays but `place` are indexed by place.
    """

    nodes: Ints
    place: Ints  # of each node
    parent: Ints  # its place, or -1 at a root
    weight: Floats  # of the edge to the parent, or 0

    @classmethod
    def from_edges(cls, size: int, edges: TreeEdges, rng: np.random.Generator) -> Forest:
        """Roots, and the order of siblings, are random: node numbers often follow the classes, and must not leak."""
        order = rng.permutation(size).astype(np.int32)
        shuffled = order[order < len(edges.source)]
        starts, links = np.zeros(size + 1, np.int32), np.empty((2 * len(shuffled), 2), np.int32)
        _list_links(edges.source.take(shuffled), edges.target.take(shuffled), shuffled, starts, links)
        place, (nodes, parent, edge) = np.full(size, -1, np.int32), (np.empty(size, np.int32) for _ in range(3))
        _visit(order, starts, links, np.empty((size, 3), np.int32), nodes, place, parent, edge)
        return cls(nodes, place, parent, np.append(edges.weight, 0.0).take(edge))

    @property
    def size(self) -> int:
        return len(self.nodes)

    @cached_property
    def lengths(self) -> Floats:
        """Of the edge to the parent, in units of the forest's shortest edge; 0 at a root."""
        lengths = np.zeros(self.size)
        _fill_lengths(self.parent, self.weight, self.weight.max(initial=0), lengths)
        return lengths

    @cached_property
    def subtree_sizes(self) -> Ints:
        sizes = np.ones(self.size, np.int32)
        _add_to_parents(self.parent, sizes)
        return sizes

    @cached_property
    def tree(self) -> Ints:
        """Which tree each place is in, counting from 0."""
        return np.cumsum(self.parent < 0, dtype=np.int32) - 1


@kernel
def _list_links(source: Ints, target: Ints, edges: Ints, starts: Ints, links: Ints) -> None:
    """Leave each node's (neighbour, edge) pairs in `links[starts[node] : starts[node + 1]]`."""
    for turn in range(len(edges)):
        starts[source[turn]] += 1
        starts[target[turn]] += 1
    for node in range(1, len(starts)):
        starts[node] += starts[node - 1]
    for turn in range(len(edges)):
        node, other = source[turn], target[turn]
        for _ in range(2):
            starts[node] -= 1
            links[starts[node], 0], links[starts[node], 1] = other, edges[turn]
            node, other = other, node


@kernel
def _visit(
    order: Ints, starts: Ints, links: Ints, stack: Ints, nodes: Ints, place: Ints, parent: Ints, edge_up: Ints
) -> None:
    filled = 0
    for turn in range(len(order)):
        if filled == len(order):
            break
        if place[order[turn]] >= 0:
            continue
        stack[0, 0], stack[0, 1], stack[0, 2] = order[turn], -1, -1
        depth = 1
        while depth:
            depth -= 1
            node, above, edge = stack[depth, 0], stack[depth, 1], stack[depth, 2]
            nodes[filled], place[node], parent[filled], edge_up[filled] = node, filled, above, edge
            for link in range(starts[node], starts[node + 1]):
                if links[link, 1] != edge:
                    stack[depth, 0], stack[depth, 1], stack[depth, 2] = links[link, 0], filled, links[link, 1]
                    depth += 1
            filled += 1


@kernel
def _fill_lengths(parent: Ints, weight: Floats, heaviest: float, lengths: Floats) -> None:
    for place in range(len(parent)):
        if parent[place] >= 0:
            lengths[place] = length_of(weight[place], heaviest)


@kernel
def _add_to_parents(parent: Ints, totals: Ints) -> None:
    for place in range(len(parent) - 1, -1, -1):
        if parent[place] >= 0:
            totals[parent[place]] += totals[place]
