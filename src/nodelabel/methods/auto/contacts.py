"""Coordinates in which nodes lie close if they have the same contacts."""

import numpy as np

from nodelabel.core.adjacency import Adjacency
from nodelabel.core.arrays import Floats
from nodelabel.core.network import Network
from nodelabel.graph.spectral import leading_directions
from nodelabel.methods.auto.ties import Ties

RANK = 128
OUTGOING_WEIGHT = 0.36  # a node chooses its own links, so those of others say more about it


def contact_coordinates(ties: Ties) -> list[Floats]:
    """From who the contacts are and, in a weighted network, from how much passes between them."""

    def of(incoming: Adjacency, outgoing: Adjacency) -> Floats:
        same_targets = [(OUTGOING_WEIGHT, outgoing, incoming)] if ties.network.directed else []
        return _leading([(1, incoming, outgoing), *same_targets])

    incoming, outgoing = ties.incoming or ties.both, ties.outgoing or ties.both
    plain = of(incoming.unweighted(), outgoing.unweighted())
    return [plain, of(incoming, outgoing)] if ties.network.weighted else [plain]


def audience_coordinates(layers: list[Network]) -> Floats:
    """A personal note and a circular from one sender say different things about those who get them."""
    return _leading([(1, layer.incoming or layer.adjacency, layer.outgoing or layer.adjacency) for layer in layers])


def _leading(terms: list[tuple[float, Adjacency, Adjacency]]) -> Floats:
    """Of a weighted sum of products, each of a matrix and its transpose."""

    def shared(columns: Floats) -> Floats:
        total = np.zeros_like(columns)
        for weight, matrix, transpose in terms:
            total += weight * (matrix @ (transpose @ columns))
        return total

    size = terms[0][1].size
    vectors, sizes = leading_directions(shared, size, min(RANK, size), 3)
    return vectors * np.sqrt(sizes, dtype=np.float32)
