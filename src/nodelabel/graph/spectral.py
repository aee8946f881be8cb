"""The leading directions of a large symmetric operator, by randomised subspace iteration."""

from collections.abc import Callable

import numpy as np

from nodelabel.core.adjacency import Adjacency
from nodelabel.core.arrays import Floats

SHIFT = 0.3  # favours positive eigenvalues, which are the communities
ROUNDS, PRODUCTS_PER_ROUND = 5, 4


def leading_directions(apply: Callable[[Floats], Floats], size: int, rank: int, rounds: int) -> tuple[Floats, Floats]:
    """An orthonormal (size, at most rank) basis that the operator keeps nearly fixed, and the operator's size along it.

    The start is fixed, so the result depends on the operator alone.
    """
    basis = np.random.default_rng(0).standard_normal((size, rank), np.float32)
    for _ in range(rounds):
        image = apply(basis)
        squares, rotation = np.linalg.eigh((image.T @ image).astype(np.float64))
        kept = squares > 1e-6 * squares.max(initial=0)
        basis = image @ (rotation[:, kept] / np.sqrt(squares[kept])).astype(np.float32)
    return basis, np.sqrt(squares[kept])


def principal_components(values: Floats, rank: int, flattening: float = 0) -> Floats:
    """Of a matrix with few columns. A `flattening` of 0.5 gives all components the same size."""
    values = values - values.mean(axis=0, dtype=np.float64).astype(np.float32)
    squares, rotation = np.linalg.eigh((values.T @ values).astype(np.float64))
    return values @ (rotation[:, -rank:] / np.maximum(squares[-rank:], 1e-6) ** flattening).astype(np.float32)


def communities(adjacency: Adjacency, rank: int) -> tuple[Floats, Floats]:
    """Eigenvectors of the normalised adjacency, and their shifted eigenvalues as shares of the largest.

    Half the mean degree is added to each degree, or else twigs and tiny components would take all the vectors.
    """
    scale = ((adjacency.strengths + adjacency.strengths.mean() / 2) ** -0.5).astype(np.float32)
    normalised = adjacency.with_weights(adjacency.weights * scale[adjacency.rows()] * scale[adjacency.indices])

    def apply(columns: Floats) -> Floats:
        for _ in range(PRODUCTS_PER_ROUND):
            columns = normalised @ columns + SHIFT * columns
        return columns

    vectors, sizes = leading_directions(apply, adjacency.size, rank, ROUNDS)
    return vectors, (sizes / sizes.max()) ** (1 / PRODUCTS_PER_ROUND)
