"""Poisson learning (Calder et al. 2020), which stays informative with very few labels."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.labels import Labels
from nodelabel.core.network import Network
from nodelabel.dataset.dataset import Dataset
from nodelabel.graph.laplacian import DRAFT_TOLERANCE, Laplacian, Solution
from nodelabel.methods.everywhere import MassEverywhere, check_solver_limits
from nodelabel.validation.losses import softmax


@dataclass(frozen=True)
class Poisson:
    """Labels are sources and sinks of current; a node takes the class whose potential is highest there."""

    tolerance: float = 1e-6
    max_steps: int = 2000
    learns_nothing: ClassVar[bool] = True

    def __post_init__(self) -> None:
        check_solver_limits(self.tolerance, self.max_steps)

    def draft(self) -> Self:
        return replace(self, tolerance=max(self.tolerance, DRAFT_TOLERANCE))

    def fit(self, dataset: Dataset, labels: Labels, rng: np.random.Generator) -> MassEverywhere:
        network = dataset.network
        solution = self.potentials(network, labels)
        present = _sum_by(network.components, labels.one_hot(network.size))[network.components] > 0
        margins = solution.values / (np.abs(solution.values).mean() or 1)
        mass = softmax(np.where(present, margins, margins.min() - 1)) * present
        return MassEverywhere(network, labels, mass, "the pull of {name} is strongest here", solution.warnings)

    def potentials(self, network: Network, labels: Labels) -> Solution:
        """Solve L u = b, with b centred and the strength-weighted mean of u zero in each component."""
        component, strengths = network.components, network.adjacency.strengths
        sources = labels.one_hot(network.size)
        counts = _sum_by(component, sources)[component[labels.nodes]]
        sources[labels.nodes] -= counts / counts.sum(axis=1, keepdims=True)
        diagonal = np.where(strengths > 0, strengths, 1)
        solution = Laplacian(network.adjacency, diagonal).solve(sources, self.tolerance, self.max_steps)
        means = _sum_by(component, solution.values * diagonal[:, None]) / np.bincount(component, diagonal)[:, None]
        solution.values[...] -= means[component]
        return solution


def _sum_by(group: Ints, rows: Floats) -> Floats:
    return np.column_stack([np.bincount(group, column) for column in rows.T])
