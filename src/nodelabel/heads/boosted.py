"""Gradient-boosted trees on the columns and the evidence, for what the pool cannot add up."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from nodelabel.core.arrays import Floats, Ints
from nodelabel.heads.head import Examples
from nodelabel.heads.table import Basis, Table
from nodelabel.heads.trees import Binning, Trees
from nodelabel.validation.losses import Loss, Sigmoid

FEWEST_ROWS, ROWS_FOR_HALF_TRUST, TRUST_SPREAD = 30, 300, 0.3
MOST_OUTPUTS = 12  # with more, the classes share the trees, as several labels always do
CANDIDATES = 8  # of each row's classes, where they share the trees
MOST_EVIDENCE_COLUMNS = 128
STEPS_PER_LOGIT = 64  # rounding keeps the last bits of a sum from deciding a split
ROUNDS_PER_CHECK, MOST_CHECKS, PATIENCE = 5, 80, 4
LEARNING_RATE, DEPTH, PENALTY = 0.08, 4, 5
ROW_SHARE, COLUMN_SHARE = 0.6, 0.2


@dataclass(frozen=True, eq=False)
class Layout:
    """How a table becomes the trees' rows.

    Wide, each row holds the evidence for every class and has an output for each. Long, there is a row for each node
    and likely class, with one output, so that rare classes learn from common ones.
    """

    long: bool
    exclusive: bool
    order: Ints  # the classes, commonest first

    def values(self, table: Table, start: Floats) -> tuple[Floats, Ints]:
        """The trees' rows, and the (rows, outputs) classes that they are about."""
        pairs = zip(table.signals, table.evidence, strict=True)
        # Class sizes differ only by fold, which would tell the trees what is hidden in each.
        evidence = [start, *(values for signal, values in pairs if signal.topic.basis is not Basis.CLASS_SIZES)]
        if self.exclusive:
            evidence = [values - np.einsum("ij->i", values)[:, None] / values.shape[1] for values in evidence]
        evidence = [np.rint(values * STEPS_PER_LOGIT) for values in evidence]
        if not self.long:
            classes = self.order[1:] if len(self.order) == 2 and self.exclusive else self.order
            shown = (values[:, classes] for values in evidence[: max(1, MOST_EVIDENCE_COLUMNS // len(classes))])
            return np.hstack([table.columns, *shown]), np.broadcast_to(classes, (len(table), len(classes)))
        count = min(CANDIDATES, start.shape[1])
        classes = self.order[np.argsort(-start[:, self.order], axis=1, kind="stable")[:, :count]]
        own = [np.take_along_axis(values, classes, axis=1) for values in evidence]
        own += [own[0] - own[0][:, :1], np.argsort(self.order)[classes].astype(np.float32)]
        return np.hstack([table.columns.repeat(count, axis=0), np.stack(own, axis=-1).reshape(-1, len(own))]), classes


@dataclass(frozen=True)
class Boosted:
    def trust(self, rows: int) -> tuple[float, float] | None:
        return (0.8 * rows / (rows + ROWS_FOR_HALF_TRUST), TRUST_SPREAD) if rows >= FEWEST_ROWS else None

    def fit(self, examples: Examples, rng: np.random.Generator) -> FittedBoosted:
        truth, loss, outputs = examples.truth, examples.loss, examples.truth.shape[1]
        order = np.lexsort((truth.argmax(axis=0), -truth.sum(axis=0)))  # not by name, even in a tie
        layout = Layout(outputs > MOST_OUTPUTS or isinstance(loss, Sigmoid), loss.exclusive, order)
        values, classes = layout.values(examples.table, examples.start)
        scale = Binning.fit(values)
        bins, start = scale(values), examples.start
        if loss.exclusive and classes.shape[1] < outputs:  # each class against the rest
            mean = loss.mean(start).clip(1e-6, 1 - 1e-6)
            start, loss = np.log(mean / (1 - mean)), Sigmoid()
        start, truth = (np.take_along_axis(part, classes, axis=1).reshape(len(bins), -1) for part in (start, truth))
        # The last group decides when to stop, or a part of it where it is most of the rows.
        last = np.flatnonzero(examples.groups == examples.groups.max())
        stopping = np.isin(np.arange(len(classes)), last[:: -(-5 * len(last) // len(classes))]).repeat(
            len(bins) // len(classes)
        )
        loss = Sigmoid() if layout.long else loss
        grown, costs = [], []
        checked_bins, checked_truth, checked = bins[stopping], truth[stopping], start[stopping]
        for trees, gains in islice(
            _boosting(bins[~stopping], truth[~stopping], start[~stopping], loss, rng), MOST_CHECKS
        ):
            grown.append((trees, gains))
            checked += trees(checked_bins)
            costs.append(loss.total(loss.mean(checked), checked_truth))
            if len(costs) - np.argmin(costs) > PATIENCE:
                break
        # The stopping rows are few, so their best round comes early more often than late: go one check further.
        grown = grown[: np.argmin(costs) + 2]
        if examples.is_final:
            grown = list(islice(_boosting(bins, truth, start, loss, rng), len(grown)))
        gains = np.sum([gains for _, gains in grown], axis=0)[: len(examples.table.names)]
        return FittedBoosted(((layout, scale, Trees.joined([trees for trees, _ in grown])),), gains)


def _boosting(
    bins: Ints, truth: Floats, logits: Floats, loss: Loss, rng: np.random.Generator
) -> Iterator[tuple[Trees, Floats]]:
    """A few more trees at a time, with the gain of each column. It adds them to `logits`."""
    varied = np.flatnonzero(bins.min(axis=0) < bins.max(axis=0)) if (bins != bins[0]).any() else np.arange(1)
    smallest_leaf = int(np.clip(len(bins) // 100, 5, 20))
    gradients = np.empty((len(bins), truth.shape[1] + 1), np.float32)
    while True:
        grown, gains = [], np.zeros(bins.shape[1])
        for _ in range(ROUNDS_PER_CHECK):
            mean = loss.mean(logits)
            gradients[:, :-1] = truth - mean
            gradients[:, -1] = np.einsum("ij->i", loss.curvature(mean)) / np.sqrt(truth.shape[1]) + 1e-3
            rows = np.flatnonzero(rng.random(len(bins), np.float32) < ROW_SHARE)
            columns = np.sort(rng.permutation(varied)[: max(8, int(COLUMN_SHARE * len(varied)))])
            tree, gained = Trees.grow(bins, rows, columns, gradients, DEPTH, PENALTY, smallest_leaf)
            grown.append(replace(tree, leaves=tree.leaves * np.float32(LEARNING_RATE)))
            logits += grown[-1](bins)
            gains += gained
        yield Trees.joined(grown), gains


@dataclass(frozen=True, eq=False)
class FittedBoosted:
    members: tuple[tuple[Layout, Binning, Trees], ...]
    gains: Floats  # of each of the table's columns

    def logits(self, table: Table, start: Floats) -> Floats:
        total = np.zeros_like(start)
        for layout, scale, trees in self.members:
            values, classes = layout.values(table, start)
            added = trees(scale(values)).reshape(classes.shape) / len(self.members)
            total[np.arange(len(table))[:, None], classes] += added
        return total

    @classmethod
    def average(cls, heads: Sequence[FittedBoosted]) -> FittedBoosted:
        return cls(sum((head.members for head in heads), ()), np.sum([head.gains for head in heads], axis=0))
