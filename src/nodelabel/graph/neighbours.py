"""Counting the labels of a node's neighbours, for votes and for reasons."""

import numpy as np

from nodelabel.core.adjacency import Adjacency
from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.jit import kernel
from nodelabel.core.threads import even_blocks, run_blocks

FEWEST_TO_NARROW = 100_000  # nodes, from which it pays to copy the labels into bytes, which stay in the cache


def neighbour_votes(adjacency: Adjacency, known: Ints, classes: int, nodes: Ints, *, weighted: bool = True) -> Floats:
    """(nodes, classes): the weight, or the number, of edges to each class. `known` is `Labels.per_node`."""
    votes = np.zeros((len(nodes), classes + 1))
    blocks = even_blocks(len(nodes), len(adjacency.indices) / adjacency.size)
    if len(nodes) >= FEWEST_TO_NARROW and classes <= np.iinfo(np.int8).max:
        known = known.astype(np.int8)
    arrays = adjacency.indptr, adjacency.indices, adjacency.weights
    run_blocks(_add_votes, blocks, *arrays, weighted, known, np.require(nodes, np.int64, ["C", "W"]), votes)
    return votes[:, 1:]


def agreeing_neighbours(adjacency: Adjacency, known: Ints, classes: int, nodes: Ints, codes: Ints) -> tuple[Ints, Ints]:
    """For each node, how many neighbours are known to be of class `codes[i]`, and how many are known at all."""
    counts = neighbour_votes(adjacency, known, classes, nodes, weighted=False)
    return counts[np.arange(len(nodes)), codes].astype(np.int64), np.einsum("ij->i", counts).astype(np.int64)


@kernel
def _add_votes(
    start: int,
    stop: int,
    indptr: Ints,
    indices: Ints,
    weights: Floats,
    weighted: bool,
    known: Ints,
    nodes: Ints,
    votes: Floats,
) -> None:
    """Unlabelled neighbours land in column 0, which spares a branch that cannot be predicted."""
    index = np.uint64
    for row in range(index(start), index(stop)):
        for entry in range(index(indptr[nodes[row]]), index(indptr[nodes[row] + 1])):
            votes[row, index(known[index(indices[entry])] + 1)] += weights[entry] if weighted else 1.0
