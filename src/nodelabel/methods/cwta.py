"""A committee of Weighted Tree Algorithms, each on its own random tree."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pyarrow as pa

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.errors import InputError
from nodelabel.core.labels import Labels
from nodelabel.core.scores import Scores
from nodelabel.core.threads import thread_map
from nodelabel.core.wording import phrase
from nodelabel.dataset.dataset import Dataset
from nodelabel.methods.tree_method import TreeMethod
from nodelabel.methods.wta import Line, WeightedTree


@dataclass(frozen=True)
class Committee(TreeMethod):
    """The majority vote of `members` trees. A class's share is its share of the votes."""

    tree: str = "rwst"
    members: int = 11
    learns_nothing: ClassVar[bool] = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.members < 1:
            raise InputError(f"The parameter members is {self.members}, but a committee needs at least 1.")

    def fit(self, dataset: Dataset, labels: Labels, rng: np.random.Generator) -> Lines:
        member = WeightedTree(self.tree, self.algorithm)
        return Lines(thread_map(lambda own_rng: member.fit(dataset, labels, own_rng), rng.spawn(self.members)))


@dataclass(frozen=True, eq=False)
class Lines:
    lines: list[Line]
    argues_for_any_class: ClassVar[bool] = True

    def reveal(self, node: int, code: int) -> None:
        for line in self.lines:
            line.reveal(node, code)

    def scores(self, nodes: Ints) -> Scores:
        return Scores.from_mass(self._votes(nodes))

    def reasons(self, nodes: Ints, codes: Ints) -> pa.Array:
        def sentence(half_votes: int, code: int) -> str:
            return f"{half_votes / 2:g} of {len(self.lines)} random trees vote {self.lines[0].classes[code]}"

        return phrase(sentence, (2 * self._votes(nodes)[np.arange(len(nodes)), codes]).astype(np.int64), codes)

    def _votes(self, nodes: Ints) -> Floats:
        votes = np.zeros((len(nodes), len(self.lines[0].classes)))
        for line in self.lines:
            line.add_votes(nodes, votes)
        return votes
