"""The Weighted Tree Algorithm (Cesa-Bianchi, Gentile, Vitale and Zappella 2010)."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pyarrow as pa

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.jit import kernel
from nodelabel.core.labels import Labels
from nodelabel.core.scores import Scores
from nodelabel.core.wording import phrase
from nodelabel.dataset.dataset import Dataset
from nodelabel.graph.trees.forest import Forest
from nodelabel.methods.tree_method import TreeMethod, naming

BEFORE, AFTER = 0, 1


@dataclass(frozen=True)
class WeightedTree(TreeMethod):
    """Flatten a spanning tree into a line, and give each node the nearest label on it."""

    learns_nothing: ClassVar[bool] = True

    def fit(self, dataset: Dataset, labels: Labels, rng: np.random.Generator) -> Line:
        return Line(self.forest(dataset, rng), labels, dataset.network.ids)


class Line:
    """The tree's nodes in preorder. Neighbours are as far apart as the longest edge on the tree path between them."""

    def __init__(self, forest: Forest, labels: Labels, ids: pa.Array) -> None:
        self.nodes, self.place, self.classes, self.ids = forest.nodes, forest.place, labels.classes, ids
        self.gaps = np.empty(forest.size)  # to the place before
        _measure_gaps(forest.parent, forest.lengths, self.gaps)
        self.codes = labels.per_node(forest.size)[forest.nodes]
        # The nearest labelled place before and after each place, and the distances to them.
        self.nearest, self.distances = np.zeros((forest.size, 2), np.int32), np.full((forest.size, 2), np.inf)
        _spread(self.place[labels.nodes], self.gaps, self.codes, self.nearest, self.distances)

    def reveal(self, node: int, code: int) -> None:
        self.codes[self.place[node]] = code
        _spread(self.place[node : node + 1], self.gaps, self.codes, self.nearest, self.distances)

    def scores(self, nodes: Ints) -> Scores:
        """The labels on either side share the score in inverse proportion to their distance."""
        mass = np.zeros((len(nodes), len(self.classes)))
        _tally(self.place[nodes], self.codes, self.nearest, self.distances, False, mass)
        return Scores.from_mass(mass)

    def add_votes(self, nodes: Ints, votes: Floats) -> None:
        """Add to (nodes, classes) one vote for the nearest label, or half a vote each in a tie."""
        _tally(self.place[nodes], self.codes, self.nearest, self.distances, True, votes)

    def reasons(self, nodes: Ints, codes: Ints) -> pa.Array:
        places = self.place[nodes]
        nearest, distances = self.nearest.take(places, axis=0), self.distances.take(places, axis=0)
        side = np.where(self.codes[nearest] == codes[:, None], distances, np.inf).argmin(axis=1)
        names = self.ids.take(self.nodes[nearest[np.arange(len(nodes)), side]])
        return naming(
            names, phrase(lambda code: f", the nearest labelled node along the tree, is {self.classes[code]}", codes)
        )


@kernel
def _measure_gaps(parent: Ints, lengths: Floats, gaps: Floats) -> None:
    for place in range(len(parent)):
        gaps[place], passed = np.inf, place - 1
        if parent[place] >= 0:
            gaps[place] = lengths[place]
            while passed != parent[place]:
                gaps[place], passed = max(gaps[place], lengths[passed]), parent[passed]


@kernel
def _spread(labelled: Ints, gaps: Floats, codes: Ints, nearest: Ints, distances: Floats) -> None:
    """Go both ways from each of these places, as far as the next label or the end of its tree."""
    for turn in range(len(labelled)):
        origin = labelled[turn]
        for side in (BEFORE, AFTER):
            step = 1 if side == BEFORE else -1
            place, distance = origin + step, 0.0
            while 0 <= place < len(codes) and codes[place] < 0 and gaps[place + side] < np.inf:
                distance += gaps[place + side]
                nearest[place, side], distances[place, side] = origin, distance
                place += step


@kernel
def _tally(places: Ints, codes: Ints, nearest: Ints, distances: Floats, winner_only: bool, mass: Floats) -> None:
    for row in range(len(places)):
        for side in (BEFORE, AFTER):
            distance, other = distances[places[row], side], distances[places[row], 1 - side]
            if distance < np.inf:
                vote = 1.0 if distance < other else 0.5 if distance == other else 0.0
                mass[row, codes[nearest[places[row], side]]] += vote if winner_only else 1 / distance
