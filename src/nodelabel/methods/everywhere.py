"""What the methods that score every node at once share."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.errors import InputError
from nodelabel.core.labels import Labels
from nodelabel.core.network import Network
from nodelabel.core.scores import Scores
from nodelabel.core.wording import joined, percent, phrase, spoken, tally
from nodelabel.graph.neighbours import agreeing_neighbours


def check_solver_limits(tolerance: float, max_steps: int) -> None:
    if not 0 < tolerance < 1:
        raise InputError(f"The parameter tolerance is {tolerance}, but must lie between 0 and 1.")
    if max_steps < 1:
        raise InputError(f"The parameter max_steps is {max_steps}, but must be at least 1.")


@dataclass(frozen=True)
class MassEverywhere:
    network: Network
    labels: Labels
    mass: Floats  # (all nodes, classes), zero where there is no evidence
    wording: str  # with the places {share} and {name}
    warnings: list[str] = field(default_factory=list)

    @property
    def argues_for_any_class(self) -> bool:
        return "{share}" in self.wording

    def scores(self, nodes: Ints) -> Scores:
        return Scores.from_mass(self.mass.take(nodes, axis=0))

    def reasons(self, nodes: Ints, codes: Ints) -> pa.Array:
        classes, known = self.labels.classes, self.labels.per_node(self.network.size)
        agreeing, total = agreeing_neighbours(self.network.adjacency, known, len(classes), nodes, codes)
        shares = percent(self.scores(nodes).shares[np.arange(len(nodes)), codes])

        names = [spoken(name) for name in classes]
        return joined(
            phrase(lambda share, code: self.wording.format(share=share, name=names[code]), shares, codes),
            phrase(lambda agreeing, total, code: "; " + tally(agreeing, total, names[code]), agreeing, total, codes),
        )
