"""Multidimensional scaling of hop counts: the start of every fit, and the baseline."""

import numpy as np

from nodelabel.core.adjacency import Adjacency
from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.jit import kernel
from nodelabel.core.threads import even_blocks, run_blocks

NODES_AT_A_TIME = 1 << 14


def landmark_mds(adjacency: Adjacency, dims: int, landmarks: int, rng: np.random.Generator) -> Floats:
    """Classical MDS of some random landmarks, then triangulation of every node (de Silva and Tenenbaum, 2004).

    With a landmark for each node this is classical MDS. Nodes that cannot reach each other are put
    one hop further apart than any that can.
    """
    size = adjacency.size
    chosen = np.arange(size) if landmarks >= size else np.sort(rng.choice(size, landmarks, replace=False))
    hops = np.full((len(chosen), size), -1, np.int32)
    blocks = even_blocks(len(chosen), len(adjacency.indices))
    run_blocks(_count_hops, blocks, adjacency.indptr, adjacency.indices, chosen, hops)
    np.putmask(hops, hops < 0, hops.max() + 1)

    squares = hops[:, chosen].astype(float) ** 2
    means = squares.mean(axis=1, keepdims=True)
    values, vectors = np.linalg.eigh((means + means.T - squares - means.mean()) / 2)
    kept = np.flatnonzero(values > 1e-9 * values[-1])[::-1][:dims]
    triangulate = vectors[:, kept] / (-2 * np.sqrt(values[kept]))
    positions = np.zeros((size, dims))
    for start in range(0, size, NODES_AT_A_TIME):
        part = slice(start, start + NODES_AT_A_TIME)
        positions[part, : len(kept)] = (hops[:, part].astype(float) ** 2 - means).T @ triangulate
    return positions - positions.mean(axis=0)


@kernel
def _count_hops(start: int, stop: int, indptr: Ints, indices: Ints, landmarks: Ints, hops: Ints) -> None:
    queue = np.empty(hops.shape[1], np.int32)
    for row in range(start, stop):
        queue[0], hops[row, landmarks[row]] = landmarks[row], 0
        head, tail = 0, 1
        while head < tail < len(queue):
            node = queue[head]
            head += 1
            for entry in range(indptr[node], indptr[node + 1]):
                neighbour = indices[entry]
                if hops[row, neighbour] < 0:
                    hops[row, neighbour], queue[tail] = hops[row, node] + 1, neighbour
                    tail += 1
