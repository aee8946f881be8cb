"""The spanning tree of greatest weight, which is the one of least length, by Borůvka's algorithm."""

import numpy as np

from nodelabel.core.adjacency import Adjacency
from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.jit import kernel
from nodelabel.core.threads import row_blocks, run_blocks
from nodelabel.graph.trees.forest import TreeEdges
from nodelabel.graph.trees.numbers import rounded, scramble, wide

NO_WAY_OUT = -1
LUCK_BELOW_ROUNDING = 2.0 ** -(64 + 38)  # with its luck in its last bits, a merit prunes rows of equal weight too


def maximum_tree(adjacency: Adjacency, seed: int) -> TreeEdges:
    """Ties between equal weights are broken at random.

    In each round every group of nodes takes its best edge out. A node's own best edge out stays its best until both
    ends are in one group, and even then bounds the next best, so most rows are read only once or twice.
    """
    size, graph = adjacency.size, (adjacency.indptr, adjacency.indices, adjacency.weights)
    unit = float(adjacency.weights.max(initial=0))
    group = np.arange(size, dtype=np.int32)
    # For each node: where its best edge out leads (itself: not yet known), and that edge's weight and merit.
    partner, weight, merit = group.copy(), np.zeros(size), np.full(size, np.inf)
    champion, bar = np.empty(size, np.int32), np.empty(size)
    tree = TreeEdges(np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size))
    blocks, groups, edges = row_blocks(adjacency.indptr), size, 0
    while groups > 1:
        _elect(seed, group, partner, merit, champion[:groups], bar)
        run_blocks(_look_out, blocks, *graph, unit, seed, group, bar, partner, weight, merit)
        _elect(seed, group, partner, merit, champion[:groups], bar)
        leader = np.arange(groups, dtype=np.int32)
        joined = _join(champion[:groups], group, partner, weight, leader, edges, *tree) - edges
        if not joined:
            break
        _renumber(leader, champion, group)
        groups, edges = groups - joined, edges + joined
    return TreeEdges(tree.source[:edges], tree.target[:edges], tree.weight[:edges])


@kernel
def luck_of(seed: int, node: int, other: int) -> np.uint64:
    return scramble(seed, min(node, other) << 32 | max(node, other))


@kernel
def _elect(seed: int, group: Ints, partner: Ints, merit: Floats, champion: Ints, bar: Floats) -> None:
    """Find, for each group, the member with the best known edge out, and that edge's merit."""
    for own in range(len(champion)):
        champion[own], bar[own] = -1, -1.0
    for node in range(len(group)):
        own = group[node]
        if merit[node] < bar[own] or partner[node] == NO_WAY_OUT or group[partner[node]] == own:
            continue
        rival = wide(champion[own])
        if merit[node] > bar[own] or (
            luck_of(seed, node, wide(partner[node])) > luck_of(seed, rival, wide(partner[rival]))
        ):
            champion[own], bar[own] = node, merit[node]


@kernel
def _look_out(
    start: int,
    stop: int,
    indptr: Ints,
    indices: Ints,
    weights: Floats,
    unit: float,
    seed: int,
    group: Ints,
    bar: Floats,
    partner: Ints,
    weight: Floats,
    merit: Floats,
) -> None:
    """Find a new best edge out for each node that has lost its own and could still beat its group's."""
    for node in range(start, stop):
        own = group[node]
        if merit[node] < bar[own] or partner[node] == NO_WAY_OUT or group[partner[node]] != own:
            continue
        best, best_merit, best_luck = -1, -1.0, np.uint64(0)
        for entry in range(indptr[node], indptr[node + 1]):
            value = rounded(weights[entry] / unit)
            if value < best_merit:
                continue
            luck = luck_of(seed, node, wide(indices[entry]))
            if (value > best_merit or luck > best_luck) and group[indices[entry]] != own:
                best, best_merit, best_luck = entry, value, luck
        if best < 0:
            partner[node] = NO_WAY_OUT
        else:
            partner[node], weight[node] = indices[best], weights[best]
            merit[node] = best_merit * (1 + best_luck * LUCK_BELOW_ROUNDING)


@kernel
def find_leader(leader: Ints, own: int) -> int:
    while leader[own] != own:
        leader[own] = leader[leader[own]]
        own = leader[own]
    return own


@kernel
def _join(
    champion: Ints,
    group: Ints,
    partner: Ints,
    weight: Floats,
    leader: Ints,
    edges: int,
    sources: Ints,
    targets: Ints,
    weights: Floats,
) -> int:
    """Add the champions' edges to the tree; return its new number of edges."""
    for own in range(len(champion)):
        node = champion[own]
        if node < 0:
            continue
        first, second = find_leader(leader, own), find_leader(leader, wide(group[partner[node]]))
        if first != second:
            leader[first] = second
            sources[edges], targets[edges], weights[edges] = node, partner[node], weight[node]
            edges += 1
    return edges


@kernel
def _renumber(leader: Ints, number: Ints, group: Ints) -> None:
    """Number the merged groups from 0, so that what is kept for each soon fits in the cache."""
    count = 0
    for own in range(len(leader)):
        if leader[own] == own:
            number[own] = count
            count += 1
    for own in range(len(leader)):
        number[own] = number[find_leader(leader, own)]
    for node in range(len(group)):
        group[node] = number[group[node]]
