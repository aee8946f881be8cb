"""How much of a network's weight joins unlike labels (Ali et al. 2012, equation 1)."""

from dataclasses import dataclass

import numpy as np

from nodelabel.core.adjacency import Adjacency
from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.jit import kernel
from nodelabel.core.labels import Labels
from nodelabel.core.threads import row_blocks, run_blocks


@dataclass(frozen=True)
class Cuts:
    """Over the edges with a label at both ends. Arrays have a value for each class against the rest."""

    total: float
    cutsizes: Floats
    by_chance: Floats  # the expected irregularity, were the ends of these edges paired at random

    @classmethod
    def of(cls, adjacency: Adjacency, labels: Labels) -> "Cuts":
        codes, (touching, leaving) = labels.per_node(adjacency.size), np.zeros((2, adjacency.size))
        graph = adjacency.indptr, adjacency.indices, adjacency.weights
        run_blocks(_sum_weights, row_blocks(adjacency.indptr), *graph, codes, touching, leaving)
        volumes, cuts = (
            np.bincount(labels.codes, sums[labels.nodes], len(labels.classes)) for sums in (touching, leaving)
        )
        shares = volumes / (volumes.sum() or 1)
        return cls(float(volumes.sum() / 2), cuts.astype(float), 2 * shares * (1 - shares))


@kernel
def _sum_weights(
    start: int, stop: int, indptr: Ints, indices: Ints, weights: Floats, codes: Ints, touching: Floats, leaving: Floats
) -> None:
    for node in range(start, stop):
        if codes[node] >= 0:
            for entry in range(indptr[node], indptr[node + 1]):
                other = codes[indices[entry]]
                touching[node] += weights[entry] * (other >= 0)
                leaving[node] += weights[entry] * (other >= 0 and other != codes[node])
