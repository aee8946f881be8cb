"""Online Majority Vote (Ali et al. 2012, section 3.1)."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pyarrow as pa

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.labels import Labels
from nodelabel.core.network import Network
from nodelabel.core.scores import Scores
from nodelabel.core.wording import joined, percent, phrase, spoken, tally
from nodelabel.dataset.dataset import Dataset
from nodelabel.graph.neighbours import agreeing_neighbours, neighbour_votes


@dataclass(frozen=True)
class Vote:
    """A node takes the class to which its edges carry the most weight.

    >>> import nodelabel as nl
    >>> edges = [("a", "x", 9), ("b", "x", 1), ("c", "x", 1)]
    >>> nl.predict(edges, {"a": "A", "b": "B", "c": "B"}, method="vote").to_dict()
    {'x': 'A'}
    """

    weighted: bool = True
    learns_nothing: ClassVar[bool] = True

    def fit(self, dataset: Dataset, labels: Labels, rng: np.random.Generator) -> FittedVote:
        return FittedVote(dataset.network, labels.per_node(dataset.network.size), labels.classes, self.weighted)

    def averages(self, dataset: Dataset, known: Ints, values: Floats) -> tuple[Floats, Floats]:
        """Over each node's labelled neighbours."""
        adjacency = dataset.network.adjacency
        placed = np.zeros((dataset.size, values.shape[1] + 1))
        placed[known] = np.column_stack([values, np.ones(len(known))])
        sums = (adjacency if self.weighted else adjacency.unweighted()) @ placed
        return sums[:, :-1], sums[:, -1]


@dataclass(frozen=True)
class FittedVote:
    network: Network
    known: Ints
    classes: tuple[str, ...]
    weighted: bool
    argues_for_any_class: ClassVar[bool] = True

    def scores(self, nodes: Ints) -> Scores:
        adjacency = self.network.adjacency
        return Scores.from_mass(
            neighbour_votes(adjacency, self.known, len(self.classes), nodes, weighted=self.weighted)
        )

    def reveal(self, node: int, code: int) -> None:
        self.known[node] = code

    def reasons(self, nodes: Ints, codes: Ints) -> pa.Array:
        agreeing, total = agreeing_neighbours(self.network.adjacency, self.known, len(self.classes), nodes, codes)
        by_weight = np.zeros(len(nodes), np.int64)
        if self.weighted and self.network.weighted:
            outweighing = np.flatnonzero((2 * agreeing <= total) & (total > 0))  # the count alone would not explain it
            shares = self.scores(nodes[outweighing]).shares
            by_weight[outweighing] = percent(shares[np.arange(len(shares)), codes[outweighing]])

        names = [spoken(name) for name in self.classes]
        return joined(
            phrase(lambda agreeing, total, code: tally(agreeing, total, names[code]), agreeing, total, codes),
            phrase(lambda weight: f" ({weight}% by weight)" if weight else "", by_weight),
        )
