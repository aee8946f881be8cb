"""A network's edges as the sources use them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nodelabel.core.adjacency import Adjacency
from nodelabel.core.arrays import Floats
from nodelabel.core.graph import Graph


@dataclass(frozen=True, eq=False)
class Ties:
    """The flattened network with its weights on a log scale, where no single heavy edge drowns the others."""

    both: Adjacency
    outgoing: Adjacency | None
    incoming: Adjacency | None

    @classmethod
    def of(cls, graph: Graph) -> Ties:
        def compute() -> Ties:
            network = graph.network
            outgoing, incoming = (side and log_weighted(side) for side in (network.outgoing, network.incoming))
            return cls(log_weighted(network.adjacency), outgoing, incoming)

        return graph.cached(cls, compute)

    @cached_property
    def strength(self) -> Floats:
        return as_column(np.maximum(self.both.strengths, 1e-9))

    def average(self, values: Floats) -> Floats:
        """The weighted mean over each node's neighbours."""
        total = self.both @ values
        total /= self.strength
        return total


def log_weighted(matrix: Adjacency) -> Adjacency:
    if not len(matrix.weights) or matrix.weights.min() == matrix.weights.max():
        return matrix.unweighted()
    weights = matrix.weights / np.median(matrix.weights[:: 1 + len(matrix.weights) // 1_000_000])
    np.log1p(weights, out=weights)
    weights /= weights.mean()
    return matrix.with_weights(weights)


def as_column(values: Floats) -> Floats:
    return values.astype(np.float32)[:, None]
