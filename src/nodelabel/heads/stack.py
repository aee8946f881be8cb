"""The heads in turn, each adding to the logits of those before it, and blended by how they did out of fold."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nodelabel.core.arrays import Bools, Floats, Ints
from nodelabel.core.labels import Labels
from nodelabel.core.threads import thread_map
from nodelabel.heads.boosted import Boosted, FittedBoosted
from nodelabel.heads.head import Examples, FittedHead, Head
from nodelabel.heads.linear import Linear
from nodelabel.heads.pool import FittedPool, Pool
from nodelabel.heads.table import Table
from nodelabel.validation.log_linear import Prior, most_probable
from nodelabel.validation.losses import Loss, row_max, softmax
from nodelabel.validation.splitters import Folds, Split

HEADS: tuple[Head, ...] = (Pool(), Boosted())
HEADS_FOR_TIMED_LABELS: tuple[Head, ...] = (Pool(), Linear(), Boosted())  # no source is then linear in the columns
SPLITS = 4
ROWS_TO_BE_SURE, LEAST_GAIN = 5000, 0.002
MOST_BLENDED_CELLS = 200_000
ENOUGH_TESTED, MOST_TRAINING_ROWS = 10_000, 40_000
# With many classes, the pool is too sure of its clear cases and too unsure of the rest.
USUAL_CONFIDENCE, SPREAD_OF_TEMPERING = 0.7, 0.2


@dataclass(frozen=True, eq=False)
class Stack:
    signals: tuple[str, ...]  # by name, those that the heads were fitted to
    names: tuple[str, ...]  # and likewise the columns
    loss: Loss
    heads: tuple[FittedHead, ...]
    weights: Floats  # of each head, and last of the first head's logits times its own confidence

    @classmethod
    def fit(
        cls,
        table: Table,
        folds: Folds,
        loss: Loss,
        rng: np.random.Generator,
        heads: Sequence[Head] = HEADS,
        *,
        test_all: bool = False,
    ) -> tuple[Stack, Ints, Floats]:
        """`table` has a row for each hidden label. Also return some of those rows, and their out-of-fold logits."""
        signals = tuple(signal.name for signal in table.signals)
        table = table.select(signals, _varied(table))
        truth, splits = loss.truth(folds.hidden), folds.splits_of_hidden(SPLITS)
        # When the only label of a class is hidden, nothing can point to it, and that says nothing about the evidence.
        usable = truth @ folds.target.counts > 1 if isinstance(folds.target, Labels) else np.ones(len(truth), bool)
        trusts = [head.trust(len(table)) for head in heads]
        heads = [head for head, trust in zip(heads, trusts, strict=True) if trust]
        if not (folds.forward or test_all):
            splits = splits[: -(-ENOUGH_TESTED // len(splits[0].test))]

        def chain(job: tuple[Split, np.random.Generator]) -> tuple[list[FittedHead], list[Floats]]:
            (split, rng), fitted = job, []
            rows = split.train[:: 1 + len(split.train) // (MOST_TRAINING_ROWS * (1 + folds.forward))]
            training, start = table[rows], np.zeros_like(truth[rows])
            for head in heads:
                fitted.append(
                    head.fit(
                        Examples(
                            training, truth[rows], loss, start, folds.groups[rows], usable[rows], not len(split.test)
                        ),
                        rng,
                    )
                )
                if head is not heads[-1]:
                    start = start + fitted[-1].logits(training, start)
            return fitted, _parts(fitted, table[split.test], loss)

        # Later rows are the most like those to come, so forward in time the heads learn once more, from all.
        everything = [Split(np.arange(len(table)), np.arange(0))] * folds.forward
        chains = thread_map(chain, zip([*splits, *everything], rng.spawn(len(splits) + 1), strict=False))
        members = zip(*(fitted for fitted, _ in chains[-1 if folds.forward else 0 :]), strict=True)
        averaged = tuple(type(alike[0]).average(alike) for alike in members)
        tested = np.concatenate([np.arange(0), *(split.test for split in splits)])
        parts = np.concatenate([np.stack(parts, axis=-1) for _, parts in chains])
        weights, logits = _blend(parts, truth[tested], usable[tested], loss, list(filter(None, trusts)))
        # A head that hardly lowers the loss on many rows is not worth its time at every node.
        while len(averaged) > 1 and len(tested) >= ROWS_TO_BE_SURE:
            fewer = np.delete(parts, len(averaged) - 1, axis=-1)
            simpler = _blend(
                fewer, truth[tested], usable[tested], loss, list(filter(None, trusts))[: len(averaged) - 1]
            )
            with_it, without = (loss.total(loss.mean(own), truth[tested]) for own in (logits, simpler[1]))
            if with_it < (1 - LEAST_GAIN) * without:
                break
            averaged, parts, (weights, logits) = averaged[:-1], fewer, simpler
        return cls(signals, table.names, loss, averaged, weights), np.sort(tested), logits[np.argsort(tested)]

    @property
    def pool(self) -> FittedPool:
        assert isinstance(self.heads[0], FittedPool)
        return self.heads[0]

    @property
    def gains(self) -> dict[str, float]:
        """How much the trees made of each column."""
        trees = [head for head in self.heads if isinstance(head, FittedBoosted)]
        return dict(zip(self.names, trees[0].gains.tolist(), strict=True)) if trees else {}

    def evaluate(self, table: Table) -> tuple[Floats, Floats, Floats]:
        """The logits, the factor on the pool's part of them at each row, and the part of the later heads."""
        pooled, *later, _ = _parts(self.heads, table.select(self.signals, self.names), self.loss)
        trust = np.maximum(self.weights[0] + self.weights[-1] * _confidence(pooled, self.loss), 0)
        added = sum(map(np.multiply, self.weights[1:], later), np.zeros_like(pooled))
        return trust * pooled + added, trust, added


def _varied(table: Table) -> list[str]:
    """The columns that are neither constant nor a copy of an earlier one."""
    sample = np.nan_to_num(table.columns[:: 1 + len(table) // MOST_TRAINING_ROWS].T, nan=np.inf)
    firsts = {
        hash(column.tobytes()): name
        for name, column in zip(table.names[::-1], sample[::-1], strict=True)
        if column.min() < column.max()
    }
    return [name for name in table.names if name in firsts.values()]


def _parts(heads: Sequence[FittedHead], table: Table, loss: Loss) -> list[Floats]:
    parts: list[Floats] = []
    for head in heads:
        parts.append(head.logits(table, sum(parts, np.zeros(table.evidence[0].shape, np.float32))))
    return [*parts, parts[0] * _confidence(parts[0], loss)]


def _confidence(logits: Floats, loss: Loss) -> Floats:
    return row_max(softmax(logits))[:, None] - USUAL_CONFIDENCE if loss.exclusive else np.zeros_like(logits[:, :1])


def _blend(
    parts: Floats, truth: Floats, usable: Bools, loss: Loss, trusts: list[tuple[float, float]]
) -> tuple[Floats, Floats]:
    """The weights of the parts, and each row's logits under weights that were fitted without it."""
    means, spreads = np.array([*trusts, (0, SPREAD_OF_TEMPERING)]).T
    prior = Prior(means, np.diag(spreads**2), np.arange(len(means)) < len(trusts))
    values = parts - parts.mean(axis=1, keepdims=True) if loss.exclusive else parts
    # A class's only label stands for the classes that have none yet (Good and Turing), so it tempers confidence.
    values[~usable] *= 1 - truth[~usable, :, None]
    counted = usable | (2 * usable.sum() >= len(usable))

    def fit_on(rows: Bools, start: Floats) -> Floats:
        sample = np.flatnonzero(rows & counted)[:: 1 + truth.size // MOST_BLENDED_CELLS]
        return most_probable(values[sample], truth[sample], loss, prior, start)[0].astype(np.float32)

    part = np.arange(len(parts)) % SPLITS
    weights, logits = fit_on(part >= 0, means), np.empty_like(truth)
    for own in range(SPLITS):
        logits[part == own] = parts[part == own] @ fit_on(part != own, weights)
    return weights, logits
