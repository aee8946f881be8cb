"""Judging positions by how well they tell hidden edges from pairs without an edge."""

from dataclasses import dataclass

import numpy as np
from sklearn.metrics import roc_auc_score

from nodelabel.core.arrays import Bools, Floats, Ints
from nodelabel.core.network import Network


@dataclass(frozen=True)
class HeldOutLinks:
    network: Network  # without the hidden edges, and without nodes that have no other
    sources: Ints
    targets: Ints
    linked: Bools

    @classmethod
    def hide(cls, network: Network, share: float = 0.1, seed: int = 0) -> "HeldOutLinks":
        """`network` is undirected."""
        rng, (source, target, weight) = np.random.default_rng(seed), network.edges()
        hidden = rng.random(len(source)) < share
        rest = Network.from_edges(network.ids, source[~hidden], target[~hidden], weight[~hidden])
        tied = rest.adjacency.degrees > 0
        first, second = rng.integers(network.size, size=(2, 200_000))
        apart = (network.adjacency.to_scipy()[first, second] == 0) & (first != second)
        sources, targets = np.append(source[hidden], first[apart]), np.append(target[hidden], second[apart])
        kept, number = tied[sources] & tied[targets], np.cumsum(tied) - 1
        linked = np.arange(len(sources)) < hidden.sum()
        return cls(rest.subnetwork(np.flatnonzero(tied)), number[sources[kept]], number[targets[kept]], linked[kept])

    def auc(self, points: Floats, dims: int) -> float:
        first, second = points[self.sources], points[self.targets]
        scores = (first + second)[:, dims:].sum(axis=1) - np.linalg.norm((first - second)[:, :dims], axis=1)
        return float(roc_auc_score(self.linked, scores))
