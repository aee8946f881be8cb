"""A spanning tree of small diameter: the best of several shortest-path trees."""

import numpy as np

from nodelabel.core.adjacency import Adjacency
from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.jit import kernel, prefetch
from nodelabel.core.threads import thread_map
from nodelabel.graph.trees.forest import TreeEdges
from nodelabel.graph.trees.numbers import length_of, new_seed, prefetch_row, scramble, wide

ROOTS = 4
BRANCHING = 4  # of the heap: a node's children share a cache line
UNSEEN, SETTLED = -1, -2


def small_diameter_tree(adjacency: Adjacency, components: Ints, rng: np.random.Generator) -> TreeEdges:
    """In each component, try its node of highest degree and some random ones as roots.

    Any shortest-path tree has at most twice the least possible diameter; this one need not have the least.
    """
    size = adjacency.size
    orders = [np.argsort(-adjacency.degrees, kind="stable"), *(rng.permutation(size) for _ in range(ROOTS - 1))]
    seed = new_seed(rng)
    trees = thread_map(lambda order: shortest_path_tree(adjacency, components, order, seed), orders)
    parents, weights, diameters = (np.array(arrays) for arrays in zip(*trees, strict=True))
    winner = diameters.argmin(axis=0)[components], np.arange(size)
    return TreeEdges.from_parents(parents[winner], weights[winner])


def shortest_path_tree(adjacency: Adjacency, components: Ints, roots: Ints, seed: int) -> tuple[Ints, Floats, Floats]:
    """(parent, weight to the parent, diameter of each component), rooted at each component's first node in `roots`."""
    size, unit = adjacency.size, float(adjacency.weights.max(initial=0))
    parent, weight, order = np.full(size, -1, np.int32), np.zeros(size), np.empty(size, np.int32)
    heap = np.empty(size), np.empty(size, np.int32), np.full(size, UNSEEN, np.int32)
    graph = adjacency.indptr, adjacency.indices, adjacency.weights
    _dijkstra(*graph, unit, roots, seed, *heap, np.full(size, np.inf), order, parent, weight)
    diameters = np.zeros(components.max(initial=0) + 1)
    _measure(order, parent, weight, unit, components, np.zeros(size), diameters)
    return parent, weight, diameters


@kernel
def _dijkstra(
    indptr: Ints,
    indices: Ints,
    weights: Floats,
    unit: float,
    roots: Ints,
    seed: int,
    keys: Floats,
    members: Ints,
    slots: Ints,
    distance: Floats,
    order: Ints,
    parent: Ints,
    weight: Floats,
) -> None:
    """Among equally short paths, the parent is chosen at random."""
    settled = 0
    for turn in range(len(roots)):
        if slots[roots[turn]] == SETTLED:
            continue
        keys[0], members[0], distance[roots[turn]] = 0.0, roots[turn], 0.0
        queued = 1
        while queued:
            node, reached = wide(members[0]), keys[0]
            queued -= 1
            _sink_last(keys, members, slots, queued)
            slots[node], order[settled] = SETTLED, node
            settled += 1
            # The next node is most often the heap's new top: fetch its row while this one is worked on.
            prefetch_row(indptr, indices, weights, wide(members[0]))
            for slot in range(1, min(queued, 1 + BRANCHING)):
                prefetch(indptr, members[slot])
            for entry in range(indptr[node], indptr[node + 1]):
                prefetch(distance, indices[entry])
            for entry in range(indptr[node], indptr[node + 1]):
                other, offer = wide(indices[entry]), reached + length_of(weights[entry], unit)
                if offer > distance[other] or slots[other] == SETTLED:
                    continue
                if offer < distance[other]:
                    distance[other] = offer
                    slot = wide(slots[other])
                    if slot == UNSEEN:
                        slot = wide(queued)
                        queued += 1
                    while slot and keys[(slot - 1) // BRANCHING] > offer:
                        above = (slot - 1) // BRANCHING
                        keys[slot], members[slot], slots[members[above]] = keys[above], members[above], slot
                        slot = above
                    keys[slot], members[slot], slots[other] = offer, other, slot
                elif scramble(seed, int(other << 32 | node)) < scramble(seed, int(other << 32 | parent[other])):
                    continue
                parent[other], weight[other] = node, weights[entry]


@kernel
def _sink_last(keys: Floats, members: Ints, slots: Ints, queued: int) -> None:
    """Fill the hole at the top of a heap of `queued` items with the item just past its end."""
    key, member, slot = keys[queued], members[queued], 0
    while BRANCHING * slot + 1 < queued:
        least = first = BRANCHING * slot + 1
        for child in range(first + 1, min(first + BRANCHING, queued)):
            least = child if keys[child] < keys[least] else least
        if keys[least] >= key:
            break
        keys[slot], members[slot], slots[members[least]] = keys[least], members[least], slot
        slot = least
    keys[slot], members[slot], slots[member] = key, member, slot


@kernel
def _measure(
    order: Ints, parent: Ints, weight: Floats, unit: float, components: Ints, height: Floats, diameters: Floats
) -> None:
    for turn in range(len(order) - 1, -1, -1):
        node = order[turn]
        above = parent[node]
        if above >= 0:
            branch = height[node] + length_of(weight[node], unit)
            diameters[components[node]] = max(diameters[components[node]], branch + height[above])
            height[above] = max(height[above], branch)
