"""The harmonic function (Zhu et al. 2003; LABPROP in Ali et al. 2012, section 3.2)."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.labels import Labels
from nodelabel.dataset.dataset import Dataset
from nodelabel.graph.laplacian import DRAFT_TOLERANCE, Laplacian, harmonic_extension
from nodelabel.graph.neighbours import neighbour_votes
from nodelabel.methods.everywhere import MassEverywhere, check_solver_limits

FEW_LABELS = 0.1
LARGEST_MASS_ERROR = 0.01
WARM_SHARE = 0.9


@dataclass(frozen=True)
class Harmonic:
    """Each unlabelled node's scores are the weighted mean of its neighbours'.

    The score of a class is the chance that a random walk meets that class before any other.
    `normalise` turns on class mass normalisation, which matches the scores to the labelled class sizes.

    >>> import nodelabel as nl
    >>> nl.predict([("a", "b"), ("b", "c"), ("c", "d")], {"a": "A", "d": "B"}, method="harmonic").to_dict()
    {'b': 'A', 'c': 'B'}
    """

    normalise: bool = False
    tolerance: float = 1e-6
    max_steps: int = 2000
    learns_nothing: ClassVar[bool] = True

    def __post_init__(self) -> None:
        check_solver_limits(self.tolerance, self.max_steps)

    def draft(self) -> Self:
        return replace(self, tolerance=max(self.tolerance, DRAFT_TOLERANCE))

    def fit(self, dataset: Dataset, labels: Labels, rng: np.random.Generator) -> MassEverywhere:
        return self.fit_warm(dataset, labels, None)

    def averages(self, dataset: Dataset, known: Ints, values: Floats) -> tuple[Floats, Floats]:
        """Over the labelled nodes that a random walk meets first."""
        centre, spread = values.mean(axis=0), np.maximum(values.std(axis=0), 1e-300)  # the tolerance is relative
        placed = np.zeros((dataset.size, values.shape[1] + 1))
        placed[known] = np.column_stack([(values - centre) / spread, np.ones(len(known))])
        sums = harmonic_extension(dataset.network.adjacency, known, placed, self.tolerance, self.max_steps)
        return sums[:, :-1] * spread + sums[:, -1:] * centre, sums[:, -1]

    def fit_warm(self, dataset: Dataset, labels: Labels, earlier: MassEverywhere | None) -> MassEverywhere:
        network, adjacency = dataset.network, dataset.network.adjacency
        known = labels.per_node(network.size)
        # With few labels the solve is long, and repays an order that keeps neighbours close in memory.
        order = network.breadth_first_order if len(labels) < FEW_LABELS * network.size else np.arange(network.size)
        free = order[((known < 0) & (adjacency.degrees > 0))[order]].astype(np.int64)
        system = Laplacian(adjacency.among(free), adjacency.strengths[free])
        votes = np.ascontiguousarray(neighbour_votes(adjacency, known, len(labels.classes), free))
        # Short of the whole mass, so that the test below still finds nodes which the solver has not moved.
        start = WARM_SHARE * earlier.mass.take(free, axis=0) if earlier and not self.normalise else None
        solution = system.solve(votes, self.tolerance, self.max_steps, start)
        warnings = solution.warnings

        def mass_is_lost() -> bool:
            lost = np.abs(np.einsum("ij->i", solution.values) - 1) > max(LARGEST_MASS_ERROR, 500 * self.tolerance)
            negligible = self.tolerance if self.tolerance >= DRAFT_TOLERANCE else 0  # a draft may miss a few nodes
            return bool(lost.sum() > negligible * len(lost) and network.connected_to(labels.nodes)[free[lost]].any())

        # Exact scores sum to 1. A cluster that hangs on a tiny weight misses that, however small the residual.
        if not warnings and mass_is_lost():
            solution = system.solve(votes, self.tolerance / 1000, self.max_steps, solution.values)
        if not warnings and mass_is_lost():
            solution = system.solve(votes, 1e-15, min(self.max_steps, 200), factor=True)
            if mass_is_lost():
                warnings = [
                    "The solver did not converge on nodes that hang on very small weights. Rescale the weights."
                ]
        values = np.maximum(solution.values, 0, out=solution.values)
        if self.normalise:
            values *= (labels.counts + 1) / np.maximum(values.sum(axis=0), np.finfo(float).tiny ** 0.5)
        mass = np.zeros((network.size, len(labels.classes)))
        mass[free] = values
        wording = "{share}% of walks from it reach {name} first" + " (adjusted for class sizes)" * self.normalise
        return MassEverywhere(network, labels, mass, wording, warnings)
