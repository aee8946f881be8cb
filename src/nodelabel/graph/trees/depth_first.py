"""The random depth-first spanning tree."""

import numpy as np

from nodelabel.core.adjacency import Adjacency
from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.jit import kernel, prefetch
from nodelabel.graph.trees.forest import TreeEdges
from nodelabel.graph.trees.numbers import new_seed, pick, prefetch_row, uniform, wide

CHOICES_PER_MISS = 8  # a list is cleaned of visited nodes after one miss for this many of its entries


def depth_first_tree(adjacency: Adjacency, rng: np.random.Generator) -> TreeEdges:
    """From a random root, go to an unvisited neighbour drawn in proportion to weight, or back where there is none."""
    size, edges = adjacency.size, len(adjacency.indices) // 2
    parent, weight = np.full(size, -1, np.int32), np.zeros(size)
    roots, visited, stack = rng.permutation(size), np.zeros(size // 8 + 1, np.uint8), np.empty((size, 3), np.int64)
    lists = np.empty((edges + 1, 2), np.int32), np.empty(edges + 1)
    graph = adjacency.indptr, adjacency.indices, adjacency.weights
    _search(*graph, roots, new_seed(rng), visited, stack, *lists, parent, weight)
    return TreeEdges.from_parents(parent, weight)


@kernel
def _bit(bits: Ints, index: int) -> int:
    """One bit for each node keeps a million of them in the cache."""
    return bits[index >> 3] >> (index & 7) & 1


@kernel
def _search(
    indptr: Ints,
    indices: Ints,
    weights: Floats,
    roots: Ints,
    seed: int,
    visited: Ints,
    stack: Ints,
    choices: Ints,
    cumulative: Floats,
    parent: Ints,
    weight: Floats,
) -> None:
    """Each node on the stack has a list of its then unvisited neighbours, and their offsets in its row.

    A draw that meets a visited node is a miss, and is repeated. Cleaning a list only after many misses keeps the
    work at a hub near-linear in its degree.
    """
    draws, left = 0, len(roots)
    for turn in range(len(roots)):
        node, depth, start, stop, misses = roots[turn], 0, 0, 0, 0
        if _bit(visited, node):
            continue
        while depth >= 0 and left:
            if not _bit(visited, node):
                visited[node >> 3] |= 1 << (node & 7)
                left -= 1
                stop, misses, total = start, 0, 0.0
                for entry in range(indptr[node], indptr[node + 1]):
                    other = indices[entry]
                    prefetch(indptr, other)
                    free = 1 - _bit(visited, wide(other))
                    total += weights[entry] * free
                    choices[stop, 0], choices[stop, 1], cumulative[stop] = other, entry - indptr[node], total
                    stop += free
            elif misses * CHOICES_PER_MISS >= stop - start:
                listed, stop, misses, total = stop, start, 0, 0.0
                for item in range(start, listed):
                    if not _bit(visited, wide(choices[item, 0])):
                        total += weights[indptr[node] + choices[item, 1]]
                        choices[stop, 0], choices[stop, 1], cumulative[stop] = choices[item, 0], choices[item, 1], total
                        stop += 1
            if stop == start:
                depth -= 1
                if depth >= 0:
                    node, stop, start, misses = stack[depth, 0], start, stack[depth, 1], stack[depth, 2]
                continue
            item = pick(cumulative, start, stop, uniform(seed, draws))
            child, draws, misses = wide(choices[item, 0]), draws + 1, misses + 1
            if not _bit(visited, child):
                prefetch_row(indptr, indices, weights, child)
                stack[depth, 0], stack[depth, 1], stack[depth, 2] = node, start, misses
                parent[child], weight[child] = node, weights[indptr[node] + choices[item, 1]]
                node, start, depth = child, stop, depth + 1
