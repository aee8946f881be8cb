"""Label spreading (Zhou et al. 2004, "Learning with local and global consistency")."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from nodelabel.core.errors import InputError
from nodelabel.core.labels import Labels
from nodelabel.dataset.dataset import Dataset
from nodelabel.graph.laplacian import Laplacian
from nodelabel.methods.everywhere import MassEverywhere, check_solver_limits


@dataclass(frozen=True)
class Spreading:
    """Solves F = alpha * S F + Y, with S the symmetrically normalised adjacency.

    Labels fade by `alpha` at each hop. A node that they do not reach within the tolerance has no evidence.
    """

    alpha: float = 0.9
    tolerance: float = 1e-8
    max_steps: int = 2000
    learns_nothing: ClassVar[bool] = True

    def __post_init__(self) -> None:
        check_solver_limits(self.tolerance, self.max_steps)
        if not 0 < self.alpha < 1:
            raise InputError(f"The parameter alpha is {self.alpha}, but must lie between 0 and 1.")

    def fit(self, dataset: Dataset, labels: Labels, rng: np.random.Generator) -> MassEverywhere:
        network = dataset.network
        strengths = network.adjacency.strengths
        system = Laplacian(network.adjacency, np.where(strengths > 0, strengths, 1) / self.alpha)
        # This is the same equation in G = F / sqrt(strength), whose rows have the same class shares as F's.
        sources = labels.one_hot(network.size) * np.sqrt(strengths)[:, None]
        solution = system.solve(sources, self.tolerance, self.max_steps)
        wording = "{share}% of the label weight that spreads to it is {name}"
        return MassEverywhere(network, labels, np.maximum(solution.values, 0), wording, solution.warnings)
