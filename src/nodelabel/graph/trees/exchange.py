"""Random spanning trees where walks stall: a Markov chain whose mixing time does not depend on weights or shape.

Each step adds a random edge to the tree and removes one from the cycle that it closes, in proportion to length.
With r edges outside the tree it mixes in O(r log r) steps (Anari, Liu, Oveis Gharan, Vinzant and Vuong 2021).
A link-cut tree, in which edges are vertices too, makes a step cost O(log n).
"""

import math

import numpy as np

from nodelabel.core.adjacency import Adjacency
from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.jit import kernel
from nodelabel.core.progress import progress
from nodelabel.graph.trees.forest import Forest, TreeEdges
from nodelabel.graph.trees.maximum import maximum_tree
from nodelabel.graph.trees.numbers import new_seed, uniform, wide

UNTOUCHED_ODDS = 1e-4  # the chance that some edge outside the first tree is never tried
STEPS_PER_CALL = 1 << 18  # so that Ctrl-C is heard
LEFT, RIGHT, UP, FLIPPED = 0, 1, 2, 3
OWN, TOTAL = 0, 1


def mixing_steps(spare_edges: int) -> int:
    return math.ceil(spare_edges * math.log(max(spare_edges, 1) / UNTOUCHED_ODDS))


def exchange_tree(adjacency: Adjacency, rng: np.random.Generator, *, weighted: bool) -> TreeEdges:
    size, rows = adjacency.size, adjacency.rows()
    start = Forest.from_edges(size, maximum_tree(adjacency, new_seed(rng)), rng)
    once = rows < adjacency.indices
    source, target, weight = start.place[rows[once]], start.place[adjacency.indices[once]], adjacency.weights[once]
    source, target = np.minimum(source, target), np.maximum(source, target)
    in_tree = start.parent[target] == source
    # Lengths are centred on 1, so that the widest range of weights fits in a float.
    lengths = (
        np.sqrt(weight.max()) * np.sqrt(weight.min()) / weight if weighted and len(weight) else np.ones(len(weight))
    )

    # Vertex 0 stands for none, vertex 1 + p for the node at place p, and vertex 1 + size + i for the edge held[i].
    held, spare = np.flatnonzero(in_tree), np.flatnonzero(~in_tree)
    links, sums = np.zeros((1 + size + len(held), 4), np.int32), np.zeros((1 + size + len(held), 2))
    links[1 + target[held], UP], links[1 + size :, UP] = 1 + size + np.arange(len(held)), 1 + source[held]
    sums[1 + size :] = lengths[held, None]
    steps, trail = mixing_steps(len(spare)), np.empty(len(links), np.int32)
    with progress("Drawing a tree by exchanging edges", steps) as advance:
        for done in range(0, steps, STEPS_PER_CALL):
            count = min(STEPS_PER_CALL, steps - done)
            _exchange(count, new_seed(rng), source, target, lengths, held, spare, links, sums, trail)
            advance(count)
    return TreeEdges(start.nodes[source[held]], start.nodes[target[held]], weight[held])


@kernel
def _exchange(
    steps: int,
    seed: int,
    source: Ints,
    target: Ints,
    lengths: Floats,
    held: Ints,
    spare: Ints,
    links: Ints,
    sums: Floats,
    trail: Ints,
) -> None:
    first_edge_vertex = len(links) - len(held)
    for step in range(steps):
        slot = int(uniform(seed, 2 * step) * len(spare))
        edge = spare[slot]
        near, far = source[edge] + 1, target[edge] + 1
        _expose(links, sums, trail, near)
        links[near, FLIPPED] ^= 1  # `near` becomes the root
        _expose(links, sums, trail, far)
        wanted = uniform(seed, 2 * step + 1) * (sums[far, TOTAL] + lengths[edge])
        if wanted >= sums[far, TOTAL]:
            continue
        vertex = far
        while True:  # either order of the children will do, so pending flips are ignored
            left, right = wide(links[vertex, LEFT]), wide(links[vertex, RIGHT])
            if wanted < sums[left, TOTAL] or (sums[vertex, OWN] == 0 and sums[right, TOTAL] == 0):
                vertex = left
            elif wanted < sums[left, TOTAL] + sums[vertex, OWN] or sums[right, TOTAL] == 0:
                break
            else:
                wanted -= sums[left, TOTAL] + sums[vertex, OWN]
                vertex = right
        _splay(links, sums, trail, vertex)
        # The path from `near` to `far` falls in two. The far half is reversed, and hangs on `near` by the new edge.
        upper, lower = links[vertex, LEFT], links[vertex, RIGHT]
        links[upper, UP], links[vertex, LEFT], links[vertex, UP] = 0, 0, near
        links[lower, FLIPPED] ^= 1
        sums[vertex, OWN], sums[vertex, TOTAL] = lengths[edge], lengths[edge] + sums[lower, TOTAL]
        spare[slot], held[vertex - first_edge_vertex] = held[vertex - first_edge_vertex], edge


@kernel
def _expose(links: Ints, sums: Floats, trail: Ints, vertex: int) -> None:
    """Make the path from the root to `vertex` one splay tree, with `vertex` on top."""
    below, above = 0, vertex
    while above:
        _splay(links, sums, trail, above)
        links[above, RIGHT] = below
        sums[above, TOTAL] = sums[above, OWN] + sums[links[above, LEFT], TOTAL] + sums[below, TOTAL]
        below, above = above, wide(links[above, UP])
    _splay(links, sums, trail, vertex)


@kernel
def _splay(links: Ints, sums: Floats, trail: Ints, vertex: int) -> None:
    depth, trail[0] = 0, vertex
    while True:
        above = links[trail[depth], UP]
        if links[above, LEFT] != trail[depth] and links[above, RIGHT] != trail[depth]:
            break
        depth += 1
        trail[depth] = above
    for level in range(depth, -1, -1):
        at = trail[level]
        if links[at, FLIPPED]:
            left, right = links[at, LEFT], links[at, RIGHT]
            links[at, LEFT], links[at, RIGHT], links[at, FLIPPED] = right, left, 0
            links[left, FLIPPED] ^= 1
            links[right, FLIPPED] ^= 1
    for level in range(1, depth + 1, 2):
        above = trail[level]
        in_line = level < depth and (links[above, LEFT] == vertex) == (links[trail[level + 1], LEFT] == above)
        for turn in range(2 if level < depth else 1):
            rising = wide(above) if in_line and turn == 0 else wide(vertex)
            sinking = links[rising, UP]
            top, side = links[sinking, UP], wide(links[sinking, RIGHT] == rising)
            if links[top, LEFT] == sinking:
                links[top, LEFT] = rising
            elif links[top, RIGHT] == sinking:
                links[top, RIGHT] = rising
            inner = links[rising, 1 - side]
            links[sinking, side], links[inner, UP] = inner, sinking
            links[rising, 1 - side], links[sinking, UP], links[rising, UP] = sinking, rising, top
            sums[rising, TOTAL] = sums[sinking, TOTAL]
            sums[sinking, TOTAL] = sums[sinking, OWN] + sums[inner, TOTAL] + sums[links[sinking, 1 - side], TOTAL]
