"""Which labels are hidden, and the label matrices that result. Several folds travel through one product."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.labels import Labels
from nodelabel.core.network import Network
from nodelabel.validation.folds import deal_folds

FOLDS = 10
MOST_HIDDEN = 6000
FEWEST_HIDDEN = 400
WORK_BUDGET = 100_000_000  # (edges + nodes) * classes * folds, weighted as below
NEGLIGIBLE_SHARE = 0.02  # of the labels: predicting without them saves a whole pass
CELLS_PER_BATCH = 8_000_000
NEVER = -1


@dataclass(frozen=True)
class Seen:
    """The labels that some folds see. Matrices are float32 (nodes, folds * classes)."""

    labels: list[Labels]
    one_hot: Floats
    centred: Floats  # less each fold's class shares, at labelled nodes
    is_labelled: Floats
    counts: Floats  # (folds, classes)

    @classmethod
    def of(cls, labels: list[Labels], size: int) -> Seen:
        one_hot = np.zeros((size, len(labels), len(labels[0].classes)), np.float32)
        is_labelled = np.zeros_like(one_hot)
        for fold, visible in enumerate(labels):
            one_hot[visible.nodes, fold, visible.codes] = 1
            is_labelled[visible.nodes, fold] = 1
        counts = np.array([visible.counts for visible in labels], np.float32)
        centred = one_hot - is_labelled * (counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))
        return cls(labels, one_hot.reshape(size, -1), centred.reshape(size, -1), is_labelled.reshape(size, -1), counts)

    def by_fold(self, matrix: Floats) -> Floats:
        """The same matrix as (nodes, folds, classes)."""
        return matrix.reshape(len(matrix), *self.counts.shape)


@dataclass(frozen=True)
class Holdout:
    labels: Labels
    fold: Ints  # in which each label is hidden, or NEVER
    size: int

    @classmethod
    def plan(cls, network: Network, labels: Labels, rng: np.random.Generator) -> Holdout:
        """As many folds as are useful and affordable."""
        affordable = WORK_BUDGET // ((len(network.adjacency.indices) + 10 * network.size) * len(labels.classes))
        folds = max(FOLDS, len(labels) // MOST_HIDDEN)
        if affordable < FOLDS // 2 and len(labels) < FEWEST_HIDDEN * FOLDS // 2:
            folds = FOLDS // 2
        folds = min(folds, len(labels))
        size = len(labels) / folds
        used = min(folds, np.ceil(MOST_HIDDEN / size - 0.5), max(affordable, np.ceil(FEWEST_HIDDEN / size)))
        fold = deal_folds(labels.codes, folds, rng)
        return cls(labels, np.where(fold < used, fold, NEVER), network.size)

    @property
    def hidden(self) -> Labels:
        return self.labels[self.fold != NEVER]

    def batches(self) -> Iterator[tuple[Seen, list[Ints]]]:
        """Folds in groups that fit in memory, each fold with the nodes that take their evidence from it."""
        labels, unlabelled = self.labels, np.flatnonzero(self.labels.per_node(self.size) < 0)
        folds = [(labels[self.fold != fold], labels.nodes[self.fold == fold]) for fold in range(self.fold.max() + 1)]
        if len(folds[0][1]) <= NEGLIGIBLE_SHARE * len(labels):
            folds[0] = folds[0][0], np.concatenate([folds[0][1], unlabelled])
        else:
            folds.append((labels, unlabelled))
        step = max(1, CELLS_PER_BATCH // (self.size * len(labels.classes)))
        for first in range(0, len(folds), step):
            visible, served = zip(*folds[first : first + step], strict=True)
            yield Seen.of(list(visible), self.size), list(served)
