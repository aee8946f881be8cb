"""Random spanning trees, uniform or in proportion to the product of their weights, on any network."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from nodelabel.core.adjacency import Adjacency
from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.network import Network
from nodelabel.graph.trees.exchange import exchange_tree, mixing_steps
from nodelabel.graph.trees.forest import TreeEdges
from nodelabel.graph.trees.shortest_paths import shortest_path_tree
from nodelabel.graph.trees.walks import Walker

NEGLIGIBLE = 1e-6  # the most that drawing light edges apart from heavy ones may change any probability
STEPS_PER_EXCHANGE = 8  # a walk may go on for about as long as the exchange chain would take
STEPS_PER_NODE = 50
LEAST_STEPS = 100_000


def random_trees(adjacency: Adjacency, components: Ints, *, weighted: bool) -> WalkedTrees | LayeredTrees:
    """Prepare, once, to draw any number of trees."""
    weights = adjacency.weights
    weighted = weighted and bool(len(weights) and weights.min() < weights.max())
    layered = LayeredTrees.find(adjacency) if weighted and weights.min() < NEGLIGIBLE * weights.max() else None
    return layered or WalkedTrees(Walker.on(adjacency, components, weighted=weighted), weighted)


@dataclass(frozen=True, eq=False)
class WalkedTrees:
    walker: Walker
    weighted: bool

    def draw(self, rng: np.random.Generator, algorithm: str) -> TreeEdges:
        adjacency = self.walker.adjacency
        spare_edges = len(adjacency.indices) // 2 - adjacency.size + len(self.walker.roots)
        steps = STEPS_PER_EXCHANGE * mixing_steps(spare_edges) + STEPS_PER_NODE * adjacency.size + LEAST_STEPS
        walk = self.walker.wilson if algorithm == "wilson" else self.walker.broder
        return walk(rng, steps) or exchange_tree(adjacency, rng, weighted=self.weighted)


@dataclass(frozen=True, eq=False)
class LayeredTrees:
    """Clusters of heavy edges that hang together by very light ones, which a walk would never cross.

    The tree all but surely spans each cluster. So draw a tree in each, and then one among the clusters.
    """

    within: WalkedTrees | LayeredTrees
    between: WalkedTrees | LayeredTrees
    crossing: TreeEdges  # the light edges between clusters
    cluster: Ints

    @classmethod
    def find(cls, adjacency: Adjacency) -> LayeredTrees | None:
        """Split the edges at the widest gap between their weights, if that is wide enough."""
        exponents = (np.log2(adjacency.weights) - np.log2(adjacency.weights.min()) + 0.3).astype(np.int16)
        present = np.flatnonzero(np.bincount(exponents))
        if len(present) < 2 or 2.0 ** -(np.diff(present).max() + 1.0) > NEGLIGIBLE:
            return None
        is_heavy = exponents > present[np.diff(present).argmax()]
        rows = adjacency.rows()
        indptr = np.append(0, np.cumsum(np.bincount(rows[is_heavy], minlength=adjacency.size)))
        heavy = Adjacency(indptr, adjacency.indices[is_heavy], adjacency.weights[is_heavy])
        is_light = ~is_heavy & (rows < adjacency.indices)
        source, target, weight = rows[is_light], adjacency.indices[is_light], adjacency.weights[is_light]
        cluster = _components(heavy)
        # A tree's diameter bounds the resistance within a cluster, and so the chance that a light edge is used there.
        diameter = shortest_path_tree(heavy, cluster, np.arange(heavy.size), 0)[2].max()
        if weight.sum() / heavy.weights.max() * diameter > NEGLIGIBLE:
            return None
        crosses = cluster[source] != cluster[target]
        crossing = TreeEdges(source[crosses], target[crosses], weight[crosses])
        ends = cluster[crossing.source], cluster[crossing.target]
        light = Adjacency.from_edges(int(cluster.max()) + 1, *ends, crossing.weight, symmetric=True)
        within = random_trees(heavy, cluster, weighted=True)
        return cls(within, random_trees(light, _components(light), weighted=True), crossing, cluster)

    def draw(self, rng: np.random.Generator, algorithm: str) -> TreeEdges:
        inner, outer = self.within.draw(rng, algorithm), self.between.draw(rng, algorithm)
        # Of the edges between two clusters, the first in an exponential race is chosen in proportion to its weight.
        pairs = _pair_keys(self.cluster[self.crossing.source], self.cluster[self.crossing.target])
        finish: Floats = np.log(rng.exponential(size=len(pairs))) - np.log(self.crossing.weight)
        order = np.lexsort((finish, pairs))
        chosen = order[np.searchsorted(pairs[order], _pair_keys(outer.source, outer.target))]
        return TreeEdges(*(np.append(own, other[chosen]) for own, other in zip(inner, self.crossing, strict=True)))


def _components(adjacency: Adjacency) -> Ints:
    return Network(pa.nulls(adjacency.size), adjacency).components


def _pair_keys(first: Ints, second: Ints) -> Ints:
    return np.minimum(first, second).astype(np.int64) << 32 | np.maximum(first, second)
