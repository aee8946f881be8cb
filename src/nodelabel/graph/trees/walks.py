"""Wilson's and Broder's random walks. Each draws a tree with probability proportional to the product of its weights."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from nodelabel.core.adjacency import Adjacency
from nodelabel.core.arrays import Bools, Floats, Ints
from nodelabel.core.jit import kernel
from nodelabel.core.threads import row_blocks, run_blocks
from nodelabel.graph.trees.forest import TreeEdges
from nodelabel.graph.trees.numbers import new_seed, pick, uniform, wide

FREE, ON_PATH, IN_TREE = 0, 1, 2
PATIENCE_AFTER_TRIAL = 64


@dataclass(frozen=True, eq=False)
class Walker:
    """Each method gives None where the walk takes more steps than it was allowed."""

    adjacency: Adjacency
    components: Ints
    cumulative: Floats  # running sums of weights within each row; empty for a walk that ignores weights
    roots: Ints  # the strongest node of each component, which walks find soonest

    @classmethod
    def on(cls, adjacency: Adjacency, components: Ints, *, weighted: bool) -> Walker:
        cumulative = np.empty(len(adjacency.weights) if weighted else 0)
        if weighted:
            run_blocks(_accumulate, row_blocks(adjacency.indptr), adjacency.indptr, adjacency.weights, cumulative)
        strengths = adjacency.strengths if weighted else adjacency.degrees.astype(float)
        roots = np.full(components.max(initial=-1) + 1, -1, np.int64)
        _find_strongest(components, strengths, roots)
        return cls(adjacency, components, cumulative, roots)

    def wilson(self, rng: np.random.Generator, steps: int) -> TreeEdges | None:
        """Every node points at a random neighbour; the nodes of any cycle draw again, until none is left.

        The tree is independent of the cycles erased on the way (Wilson 1996), so giving up adds no bias.
        """
        size, seed = self.adjacency.size, new_seed(rng)
        entries, following = np.full(size, -1, np.int64), np.empty(size, np.int32)
        run_blocks(_point, row_blocks(self.adjacency.indptr, 0.25), *self._graph, seed, entries, following)
        state = np.zeros(size, np.uint8)
        state[self.roots], entries[self.roots] = IN_TREE, -1
        done = _erase_cycles(*self._graph, seed, steps, state, entries, following)
        return TreeEdges.from_entries(self.adjacency, entries) if done else None

    def broder(self, rng: np.random.Generator, steps: int) -> TreeEdges | None:
        """One walk covers the network, and the edge by which it first reaches each node joins the tree.

        Here the tree does depend on how long the walk took. So a trial walk decides whether to give up.
        """
        size, members = self.adjacency.size, np.bincount(self.components)
        for allowed in (steps, PATIENCE_AFTER_TRIAL * steps):
            parent, entries = np.full(size, -1, np.int32), np.zeros(size, np.int64)
            seen = np.zeros(size, np.bool_)
            if not _cover(*self._graph, self.roots, members, new_seed(rng), allowed, seen, parent, entries):
                return None
        child = np.flatnonzero(parent >= 0).astype(np.int32)
        return TreeEdges(parent[child], child, self.adjacency.weights[entries[child]])

    @property
    def _graph(self) -> tuple[Ints, Ints, Floats]:
        return self.adjacency.indptr, self.adjacency.indices, self.cumulative


@kernel
def _accumulate(start: int, stop: int, indptr: Ints, weights: Floats, cumulative: Floats) -> None:
    for node in range(start, stop):
        total = 0.0
        for entry in range(indptr[node], indptr[node + 1]):
            total += weights[entry]
            cumulative[entry] = total


@kernel
def _find_strongest(components: Ints, strengths: Floats, roots: Ints) -> None:
    for node in range(len(components)):
        rival = roots[components[node]]
        if rival < 0 or strengths[node] > strengths[rival] * (1 + 1e-9):  # a tie stays one in any unit of weight
            roots[components[node]] = node


@kernel
def _step(cumulative: Floats, start: int, stop: int, draw: float) -> int:
    return pick(cumulative, start, stop, draw) if len(cumulative) else start + int(draw * (stop - start))


@kernel
def _point(
    start: int, stop: int, indptr: Ints, indices: Ints, cumulative: Floats, seed: int, entries: Ints, following: Ints
) -> None:
    """The first draws are most of all draws, and made in order they read memory in order."""
    for node in range(start, stop):
        if indptr[node] < indptr[node + 1]:
            entries[node] = _step(cumulative, indptr[node], indptr[node + 1], uniform(seed, node))
            following[node] = indices[entries[node]]


@kernel
def _erase_cycles(
    indptr: Ints, indices: Ints, cumulative: Floats, seed: int, steps: int, state: Ints, entries: Ints, following: Ints
) -> bool:
    draws = len(state)
    for first in range(len(state)):
        node = wide(first)
        while state[node] != IN_TREE:
            if state[node] == FREE:
                state[node] = ON_PATH
                node = wide(following[node])
                continue
            while state[node] == ON_PATH:  # once around the cycle, and back to where it closed
                onward = wide(following[node])
                entries[node] = _step(cumulative, indptr[node], indptr[node + 1], uniform(seed, draws))
                state[node], following[node] = FREE, indices[entries[node]]
                draws += 1
                node = onward
            if draws - len(state) > steps:
                return False
        node = wide(first)
        while state[node] != IN_TREE:
            state[node] = IN_TREE
            node = wide(following[node])
    return True


@kernel
def _cover(
    indptr: Ints,
    indices: Ints,
    cumulative: Floats,
    roots: Ints,
    members: Ints,
    seed: int,
    steps: int,
    seen: Bools,
    parent: Ints,
    entries: Ints,
) -> bool:
    draws = 0
    for component in range(len(roots)):
        node, left = roots[component], members[component] - 1
        seen[node] = True
        while left:
            entry = _step(cumulative, indptr[node], indptr[node + 1], uniform(seed, draws))
            other = wide(indices[entry])
            if not seen[other]:
                seen[other], parent[other], entries[other] = True, node, entry
                left -= 1
            node, draws = other, draws + 1
            if draws > steps:
                return False
    return True
