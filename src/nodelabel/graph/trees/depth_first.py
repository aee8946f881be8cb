"""The random depth-first spanning tree."""

import numpy as np

from nodelabel.core.adjacency import Adjacency
from nodelabel.core.arrays import Bools, Floats, Ints
from nodelabel.core.jit import kernel
from nodelabel.graph.trees.forest import TreeEdges
from nodelabel.graph.trees.numbers import new_seed, pick, uniform, wide

CHOICES_PER_MISS = 8  # a list is cleaned of visited nodes after one miss for this many of its entries


def depth_first_tree(adjacency: Adjacency, rng: np.random.Generator) -> TreeEdges:
    """From a random root, go to an unvisited neighbour drawn in proportion to weight, or back where there is none."""
    size, edges = adjacency.size, len(adjacency.indices) // 2
    parent, weight = np.full(size, -1, np.int32), np.zeros(size)
    roots, visited, stack = rng.permutation(size), np.zeros(size, np.bool_), np.empty((size, 2), np.int64)
    lists = np.empty(edges + 1, np.int32), np.empty(edges + 1)
    graph = adjacency.indptr, adjacency.indices, adjacency.weights
    _search(*graph, roots, new_seed(rng), visited, stack, *lists, parent, weight)
    return TreeEdges.from_parents(parent, weight)


@kernel
def _search(
    indptr: Ints,
    indices: Ints,
    weights: Floats,
    roots: Ints,
    seed: int,
    visited: Bools,
    stack: Ints,
    choices: Ints,
    cumulative: Floats,
    parent: Ints,
    weight: Floats,
) -> None:
    """Each node on the stack has a list of its then unvisited neighbours, as offsets into its row.

    A draw that meets a visited node is a miss, and is repeated. Cleaning a list only after many misses keeps the
    work at a hub near-linear in its degree.
    """
    draws, left = 0, len(roots)
    for turn in range(len(roots)):
        node, depth, start = roots[turn], 0, 0
        if visited[node]:
            continue
        stop, misses = 0, 0
        while depth >= 0 and left:
            row, clean = indptr[node], misses * CHOICES_PER_MISS >= stop - start
            if not visited[node] or clean:
                arriving = not visited[node]
                visited[node] = True
                left -= arriving
                count = indptr[node + 1] - row if arriving else stop - start
                stop, misses, total = start, 0, 0.0
                for item in range(count):
                    offset = item if arriving else choices[start + item]
                    free = not visited[indices[row + offset]]
                    total += weights[row + offset] * free
                    choices[stop], cumulative[stop] = offset, total
                    stop += free
            if stop == start:
                depth -= 1
                if depth >= 0:
                    node, stop, start, misses = wide(parent[node]), start, stack[depth, 0], stack[depth, 1]
                continue
            entry = row + choices[pick(cumulative, start, stop, uniform(seed, draws))]
            draws += 1
            if visited[indices[entry]]:
                misses += 1
                continue
            stack[depth, 0], stack[depth, 1] = start, misses + 1
            parent[indices[entry]], weight[indices[entry]] = node, weights[entry]
            node, start, depth = wide(indices[entry]), stop, depth + 1
