"""Forests on a node's own columns. Unlike boosting, they can learn from a few dozen labels."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import ClassVar, Self

import numpy as np

from nodelabel.core.arrays import Floats
from nodelabel.core.graph import Features, Graph
from nodelabel.core.labels import Labels
from nodelabel.heads.forest import Forest, tree_count
from nodelabel.heads.table import Regime, Signal
from nodelabel.sources.attributes import ATTRIBUTES
from nodelabel.sources.budget import is_large
from nodelabel.sources.profile import PROFILE, Levels, attribute_columns, commonest_levels, described
from nodelabel.sources.source import UNSAVED, Source, Task
from nodelabel.validation.normal_scores import NormalScores
from nodelabel.validation.splitters import NEVER

MOST_TRAINING_ROWS, ROWS_TO_BE_SURE = 12_000, 1000
MOST_CLASSES = 100  # each leaf holds a share of each


@dataclass(frozen=True, eq=False)
class ProfileForest(Source):
    signal: ClassVar[Signal] = Signal("profile forest", PROFILE, 0.2, 0.4, regimes={Regime.ROLES: 0.35}, portable=True)
    levels: Levels = ()
    names: tuple[str, ...] = ()
    fitted: tuple[NormalScores, Forest] | None = None  # with the scale of its columns
    out_of_bag: Floats | None = field(default=None, metadata=UNSAVED)

    def columns(self, graph: Graph, levels: Levels) -> Features:
        return described(graph, levels)

    def fit(self, task: Task, rng: np.random.Generator) -> Self | None:
        levels, folds, hidden = commonest_levels(task.graph), task.folds, len(task.folds.hidden)
        if not isinstance(folds.target, Labels) or len(folds.target.classes) > MOST_CLASSES:
            return None
        if not (columns := self.columns(task.graph, levels)).names:
            return None
        rows = np.argsort(folds.fold == NEVER, kind="stable")
        rows[hidden:] = rng.permutation(rows[hidden:])
        training = folds.target[rows[:MOST_TRAINING_ROWS]]
        scale, trees = NormalScores.fit(columns.values[training.nodes]), tree_count(len(training), len(task.rows))
        forest, *left_out = Forest.fit(
            scale(columns.values[training.nodes]), training.codes, len(training.classes), trees, rng
        )
        lifts = _log_lift(*left_out)
        if is_large(task.graph) and len(training) >= ROWS_TO_BE_SURE and not _has_skill(lifts, training):
            return None
        return type(self)(levels, columns.names, (scale, forest), lifts[:hidden])

    def transform(self, task: Task) -> Iterator[tuple[Signal, Floats]]:
        assert self.fitted is not None
        (scale, forest), known = self.fitted, [] if self.out_of_bag is None else [self.out_of_bag]
        values = self.columns(task.graph, self.levels).take(task.rows.nodes[sum(map(len, known)) :], self.names).values
        yield self.signal, np.vstack([*known, _log_lift(forest.shares(scale(values)), forest.root_shares)])


class AttributeForest(ProfileForest):
    """Without the network, whose columns would only blur the attributes where it says little."""

    signal = Signal("attribute forest", ATTRIBUTES, 0.3, 0.7, portable=True)

    def columns(self, graph: Graph, levels: Levels) -> Features:
        return attribute_columns(graph, levels)


def _log_lift(shares: Floats, prior: Floats) -> Floats:
    floor = 0.1 / shares.shape[1]
    return np.log((shares + floor) / (prior + floor))


def _has_skill(lifts: Floats, labels: Labels) -> bool:
    """Whether the true class's lift exceeds what a class drawn by its share would get, by more than chance."""
    gains = lifts[np.arange(len(labels)), labels.codes] - lifts @ (labels.counts / len(labels))
    return bool(gains.mean() > 3 * gains.std() / np.sqrt(len(gains)))
