"""Shazoo (Vitale, Cesa-Bianchi, Gentile and Zappella 2011): minimum cuts at a tree's forks, then the nearest one."""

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
from nodelabel.graph.trees.numbers import wide
from nodelabel.methods.tree_method import TreeMethod, naming

TIE = 1e-12  # cuts that differ by less than this share are equal but for rounding


@dataclass(frozen=True)
class Shazoo(TreeMethod):
    """Give each node the class of the nearest hinge that has one.

    Hinges are labelled nodes, and forks: nodes with three edge-disjoint paths to labels. A fork has the class that
    allows the lightest cut of the tree, if only one does.
    """

    learns_nothing: ClassVar[bool] = True

    def fit(self, dataset: Dataset, labels: Labels, rng: np.random.Generator) -> Hinges:
        return Hinges(self.forest(dataset, rng), labels, dataset.network.ids)


class Hinges:
    """For each place and class, the nearest hinge of that class that no other hinge with a class hides."""

    def __init__(self, forest: Forest, labels: Labels, ids: pa.Array) -> None:
        self.forest, self.classes, self.ids = forest, labels.classes, ids
        self.codes = labels.per_node(forest.size)[forest.nodes]
        self.nearest, self.distances = self._solve(np.arange(forest.size, dtype=np.int32), forest.parent)

    def reveal(self, node: int, code: int) -> None:
        """Labels cut the tree into regions that do not affect each other, and only one of them changes."""
        forest, place = self.forest, int(self.forest.place[node])
        room = np.empty(forest.size, np.int32)
        region = room[: _list_region(forest.parent, forest.subtree_sizes, self.codes, place, room)]
        self.codes[place] = code
        parent = np.searchsorted(region, forest.parent[region]).astype(np.int32)
        parent[0] = -1
        self.nearest[region], self.distances[region] = self._solve(region, parent)

    def scores(self, nodes: Ints) -> Scores:
        """Classes share the score in inverse proportion to their distance; a fork with a class has it all."""
        return Scores.from_mass(1 / np.maximum(self.distances[self.forest.place[nodes]], np.finfo(float).tiny))

    def reasons(self, nodes: Ints, codes: Ints) -> pa.Array:
        def sentence(is_fork: int, code: int) -> str:
            if is_fork:
                return f", the nearest fork of the tree, is tied most strongly to nodes that are {self.classes[code]}"
            return f", the nearest labelled node on the tree, is {self.classes[code]}"

        hinges = self.nearest[self.forest.place[nodes], codes]
        is_fork = (self.codes[hinges] < 0).astype(np.int8)
        return naming(self.ids.take(self.forest.nodes[hinges]), phrase(sentence, is_fork, codes))

    def _solve(self, places: Ints, parent: Ints) -> tuple[Ints, Floats]:
        codes, shape = self.codes[places], (len(places), len(self.classes))
        table, verdicts = np.zeros(shape), codes.copy()
        below, branches = np.zeros(len(places), np.int32), np.zeros(len(places), np.int32)
        _count_branches(parent, codes, below, branches)
        _judge_forks(parent, self.forest.weight[places], codes, branches, table, np.empty(shape[1]), verdicts)
        table.fill(np.inf)
        nearest = np.zeros(shape, np.int32)
        _find_nearest(places, parent, self.forest.lengths[places], verdicts, nearest, table)
        return nearest, table


@kernel
def _list_region(parent: Ints, sizes: Ints, codes: Ints, place: int, region: Ints) -> int:
    """List in preorder the unlabelled places around `place`, and the labelled ones that fence them in; count them."""
    count = 0
    while parent[place] >= 0 and codes[parent[place]] < 0:
        place = parent[place]
    if parent[place] >= 0:
        region[0], count = parent[place], 1
    stop = place + sizes[place]
    while place < stop:
        region[count] = place
        count += 1
        place += 1 if codes[place] < 0 else sizes[place]
    return count


@kernel
def _count_branches(parent: Ints, codes: Ints, below: Ints, branches: Ints) -> None:
    """How many of each place's edges lead to a label."""
    for place in range(len(parent) - 1, -1, -1):
        below[place] += codes[place] >= 0
        if parent[place] >= 0:
            below[parent[place]] += below[place]
            branches[parent[place]] += below[place] > 0
    in_tree = 0
    for place in range(len(parent)):
        in_tree = below[place] if parent[place] < 0 else in_tree
        branches[place] += in_tree > below[place]


@kernel
def _pass_over_edge(costs: Floats, code: int, weight: float) -> None:
    """Turn the least cut for each class of one end of an edge into that for each class of its other end."""
    least = np.inf
    for other in range(len(costs)):
        least = min(least, costs[other])
    for other in range(len(costs)):
        costs[other] = min(costs[other] - least, weight) if code < 0 else weight * (other != code)


@kernel
def _judge_forks(
    parent: Ints, weight: Floats, codes: Ints, branches: Ints, costs: Floats, message: Floats, verdicts: Ints
) -> None:
    """Min-sum message passing, up and then down, gives the least cut for each class of each place."""
    classes = len(message)
    for downward in (False, True):
        for turn in range(len(parent)):
            place = turn if downward else len(parent) - 1 - turn
            above = parent[place]
            if above >= 0:
                for code in range(classes):
                    message[code] = costs[place, code]
                _pass_over_edge(message, codes[place], weight[place])
                if downward:
                    for code in range(classes):
                        message[code] = costs[above, code] - message[code]
                    _pass_over_edge(message, codes[above], weight[place])
                for code in range(classes):
                    costs[place if downward else above, code] += message[code]
            if downward and codes[place] < 0 and branches[place] >= 3:
                least, second, most = np.inf, np.inf, 0.0
                for code in range(classes):
                    cost = costs[place, code]
                    if cost < least:
                        verdicts[place] = code
                    least, second, most = min(least, cost), min(second, max(least, cost)), max(most, cost)
                if second - least <= TIE * most:
                    verdicts[place] = -1


@kernel
def _find_nearest(
    places: Ints, parent: Ints, lengths: Floats, verdicts: Ints, nearest: Ints, distances: Floats
) -> None:
    for place in range(len(parent)):
        if verdicts[place] >= 0:
            nearest[place, verdicts[place]], distances[place, verdicts[place]] = places[place], 0.0
    for downward in (False, True):
        for turn in range(len(parent)):
            place = turn if downward else len(parent) - 1 - turn
            above = wide(parent[place])
            giver, taker = (above, wide(place)) if downward else (wide(place), above)
            if above < 0 or verdicts[taker] >= 0:
                continue
            for code in range(distances.shape[1]):
                offer = distances[giver, code] + lengths[place]
                if offer < distances[taker, code]:
                    nearest[taker, code], distances[taker, code] = nearest[giver, code], offer
