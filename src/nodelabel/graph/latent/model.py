"""The choices that define a latent space, and a network's ties as that model sees them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nodelabel.core.adjacency import Adjacency
from nodelabel.core.arrays import Floats
from nodelabel.core.errors import InputError
from nodelabel.core.network import Network
from nodelabel.core.seeds import check_seed

MODELS = ("binary", "poisson", "mds")
OPTIMISERS = ("auto", "lbfgs", "sampled", "annealing")
MOST_DIMS = 128
LARGEST_COUNT = 1e7

# Precisions of the normal priors that keep every estimate finite.
EFFECT_PRECISION = 1.0
INTERCEPT_PRECISION = 0.01


@dataclass(frozen=True)
class Settings:
    dims: int = 2
    model: str = "binary"
    effects: bool = False
    optimiser: str = "auto"
    seed: int = 0

    def __post_init__(self) -> None:
        if not isinstance(self.dims, int | np.integer) or not 1 <= self.dims <= MOST_DIMS:
            raise InputError(f"dims is {self.dims!r}, but must be a whole number from 1 to {MOST_DIMS}.")
        for name, value, allowed in ("model", self.model, MODELS), ("optimiser", self.optimiser, OPTIMISERS):
            if value not in allowed:
                raise InputError(f"There is no {name} {value!r}. Choose from: {', '.join(allowed)}.")
        if self.model == "mds" and (self.effects or self.optimiser != "auto"):
            raise InputError("Plain MDS has no effects and no optimiser. Leave them out, or choose another model.")
        check_seed(self.seed)

    def effect_count(self, directed: bool) -> int:
        return (1 + directed) * bool(self.effects)


@dataclass(frozen=True, eq=False)
class Ties:
    """All that the likelihood needs to know of a network.

    A node's parameters form a *point*: its position, then one effect (undirected) or its sender and receiver
    effects (directed). The observed term y·η is linear in y, so both directions of a pair can be added up
    as long as each node's `totals` are kept.
    """

    pairs: Adjacency  # symmetric; the weight of a pair is its y, summed over the directions modelled
    sent: Adjacency  # y from row to column; without sender and receiver effects, the same as `pairs`
    effects: int  # for each node
    poisson: bool

    @classmethod
    def of(cls, network: Network, *, poisson: bool, effects: int, unit: float = 1) -> Ties:
        def observed(matrix: Adjacency) -> Adjacency:
            return matrix.with_weights(matrix.weights / unit if poisson else np.ones(len(matrix.weights)))

        if poisson and (largest := network.adjacency.weights.max(initial=0) / unit) > LARGEST_COUNT:
            raise InputError(
                f"The Poisson model takes weights as counts, and one comes to {largest:.3g}, past the limit of "
                f"{LARGEST_COUNT:,.0f}. Use the binary model, or give counts of events rather than amounts."
            )
        if effects < 2:
            pairs = observed(network.adjacency)
            return cls(pairs, pairs, effects, poisson)
        sent = observed(network.outgoing or network.adjacency)
        pairs = Adjacency.from_edges(sent.size, sent.rows(), sent.indices, sent.weights, symmetric=True)
        return cls(pairs, sent, effects, poisson)

    @property
    def size(self) -> int:
        return self.pairs.size

    @cached_property
    def totals(self) -> Floats:
        """(nodes, effects): the y that each node sent, and then received."""
        sent = self.sent.strengths
        return np.column_stack([sent, self.pairs.strengths - sent])[:, : self.effects].copy()

    @cached_property
    def total(self) -> float:
        """The sum of y over all the pairs modelled."""
        return float(self.pairs.strengths.sum()) / 2

    def precisions(self, dims: int) -> Floats:
        """The prior's precision for each column of a point."""
        return prior_precisions(self.size, dims, self.effects)

    def curvatures(self, dims: int) -> Floats:
        """A rough second derivative of the loss in each entry of each point, to put hubs and leaves on one scale."""
        positions = np.repeat(self.pairs.strengths[:, None] / (2 * np.sqrt(dims)), dims, axis=1)
        return np.hstack([positions, self.totals]) + self.precisions(dims)


def column_names(dims: int, effects: int) -> list[str]:
    return [f"z{dim + 1}" for dim in range(dims)] + [[], ["effect"], ["sender", "receiver"]][effects]


def prior_precisions(size: int, dims: int, effects: int) -> Floats:
    """The prior on positions has a volume in proportion to the nodes, so that it never crowds a large network."""
    return np.repeat([size ** (-2 / dims), EFFECT_PRECISION], [dims, effects])


def count_unit(network: Network) -> float:
    """The weight that counts as one event: 1, or the median weight if that is less."""
    return min(1.0, float(np.median(network.adjacency.weights)))
