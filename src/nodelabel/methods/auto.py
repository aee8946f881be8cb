"""`auto`: hide labels, gather features about them, and learn how far to trust each."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np
import pyarrow as pa

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.graph import Features, Graph
from nodelabel.core.labels import Known
from nodelabel.core.progress import progress
from nodelabel.core.scores import Scores
from nodelabel.core.targets import Target, Values
from nodelabel.core.threads import one_blas_thread, thread_map, two_at_a_time
from nodelabel.heads.stack import HEADS, HEADS_FOR_TIMED_LABELS, Stack
from nodelabel.heads.table import Basis, Table
from nodelabel.methods.auto_folds import plan_folds, unlabelled
from nodelabel.methods.auto_reasons import Terms
from nodelabel.sources import registry
from nodelabel.sources.gather import Gathered, gather
from nodelabel.sources.history import LABEL_AGE
from nodelabel.sources.source import Source, Task
from nodelabel.validation.estimate import FEWEST_LABELS
from nodelabel.validation.losses import Loss, Squared, loss_for
from nodelabel.validation.shift import outgrown

CELLS_PER_CHUNK = 40_000
MOST_ROWS_PER_CHUNK = 4096
CLEAR_OF_THE_PRIOR = 0.15  # by which a class must gain where no label is in reach, and there are no attributes


@dataclass(frozen=True)
class Auto:
    """The default method. It has no parameters: what it needs, it learns from the labels."""

    takes_any_target: ClassVar[bool] = True

    def fit(
        self, graph: Graph, target: Target, rng: np.random.Generator, asked: Known | None = None, hide_all: bool = False
    ) -> FittedAuto:
        """By default it is `asked` for every unlabelled node of the labelled kind, and hides a sample of labels."""
        with one_blas_thread():
            task = _task(graph, target, asked, loss_for(target), rng, hide_all=hide_all)
            chosen = [own for own in registry.SOURCES if (own.untimed if target.times is None else own.timed)]
            with progress("Gathering evidence"):
                jobs = zip(chosen, rng.spawn(len(chosen)), strict=True)
                sources = tuple(filter(None, two_at_a_time(lambda job: job[0].fit(task, job[1]), jobs)))
                gathered = gather(sources, task)
                table = gathered.table(task)
            with progress("Weighing the evidence"):
                age = _label_ages(gathered.described)[: len(task.folds.hidden)]
                trained = TrainedAuto(tuple(own.portable() for own in sources), task.loss, _usual_age(age))
                fitted = FittedAuto(
                    trained, task, gathered, table, trained.can_use_labels(task, gathered, fitting=True)
                )
                return fitted.with_heads(fitted.uses_labels, rng, test_all=hide_all)


@dataclass(frozen=True, eq=False)
class Heads:
    """A stack, and some hidden labels with the scores that it gave them."""

    stack: Stack
    hidden: Target
    scores: Scores


@dataclass(frozen=True, eq=False)
class TrainedAuto:
    """What `auto` has learned, apart from any graph. Its `fit` gathers features anew, and learns nothing."""

    sources: tuple[Source, ...]
    loss: Loss
    usual_label_age: float  # for timed labels: the days by which the newest known one was behind a training row
    with_labels: Heads | None = None
    without_labels: Heads | None = None  # for a graph that has too few labels, or only stale ones

    def fit(
        self, graph: Graph, target: Target, rng: np.random.Generator, asked: Known | None = None, hide_all: bool = False
    ) -> FittedAuto:
        with one_blas_thread(), progress("Gathering evidence"):
            task = _task(graph, target, asked, self.loss, rng, sample=not hide_all, hide_all=hide_all)
            gathered = gather(self.sources, task)
            uses_labels = self.can_use_labels(task, gathered) or self.without_labels is None
            return FittedAuto(self, task, gathered, gathered.table(task), uses_labels)

    def can_use_labels(self, task: Task, gathered: Gathered, *, fitting: bool = False) -> bool:
        if task.rows.times is None:
            return fitting or len(task.target) >= FEWEST_LABELS
        ages = _label_ages(gathered.described)[len(task.folds.hidden) :]
        return not len(ages) or bool(np.mean(ages <= 2 * self.usual_label_age) >= 0.5)


@dataclass(frozen=True, eq=False)
class FittedAuto:
    """Its methods take node numbers or, for timed labels, places among the rows that were asked for."""

    trained: TrainedAuto
    task: Task
    gathered: Gathered
    table: Table
    uses_labels: bool

    def with_heads(self, with_labels: bool, rng: np.random.Generator, *, test_all: bool = False) -> FittedAuto:
        """A copy that has also learned these heads."""
        folds, table = self.task.folds, self.table[: len(self.task.folds.hidden)]
        if not with_labels:
            names = [name for name in table.names if name not in self.gathered.labelled_columns]
            table = table.select([signal.name for signal in table.signals if signal.portable], names)
        if folds.forward:
            latest, asked = (
                self.table.columns[: len(table)][folds.groups == folds.count - 1],
                self.table.columns[len(table) :],
            )
            gone = {name for name, has in zip(self.table.names, outgrown(latest, asked), strict=True) if has}
            table = table.select(
                [signal.name for signal in table.signals], [name for name in table.names if name not in gone]
            )
        heads = HEADS_FOR_TIMED_LABELS if folds.forward or not with_labels else HEADS
        stack, tested, logits = Stack.fit(table, folds, self.task.loss, rng, heads, test_all=test_all)
        learned = Heads(stack, folds.hidden[tested], self._as_scores(tested, logits, with_labels))
        trained = replace(self.trained, **{"with_labels" if with_labels else "without_labels": learned})  # type: ignore[arg-type]
        return replace(self, trained=trained)

    def completed(self, rng: np.random.Generator) -> TrainedAuto:
        """With heads both for graphs that have labels and for those that have none."""
        with one_blas_thread():
            is_whole = self.trained.with_labels and self.trained.without_labels
            return self.trained if is_whole else self.with_heads(not self.uses_labels, rng).trained

    @property
    def heads(self) -> Heads:
        heads = self.trained.with_labels if self.uses_labels else self.trained.without_labels
        assert heads is not None
        return heads

    def scores(self, nodes: Ints) -> Scores:
        rows = self._row_of[nodes]
        scores = self._as_scores(rows, self._evaluated[0][rows], self.uses_labels)
        return Scores(scores.shares, scores.has_evidence & (rows >= 0))

    def score_new(self, graph: Graph, nodes: Ints) -> Scores:
        return self.trained.fit(graph, self.task.target, np.random.default_rng(0), Known(nodes)).scores(nodes)

    def held_out(self) -> tuple[Target, Scores]:
        return self.heads.hidden, self.heads.scores

    def retested(self) -> tuple[Target, Scores]:
        """The labels that are hidden in this graph, with their scores. The heads may have learned from some."""
        rows = np.arange(len(self.task.folds.hidden))
        with one_blas_thread():
            logits = self.heads.stack.evaluate(self.table[rows])[0]
        return self.task.folds.hidden, self._as_scores(rows, logits, self.uses_labels)

    def reasons(self, nodes: Ints, codes: Ints) -> pa.Array:
        with one_blas_thread():
            return self._terms.reasons(self._row_of[nodes], codes)

    def importances(self) -> dict[str, float]:
        return self._terms.importances()

    def evidence(self, node: int, code: int) -> dict[str, float]:
        return self._terms.of_one_row(int(self._row_of[node]), code)

    @cached_property
    def _terms(self) -> Terms:
        stack = self.heads.stack
        table = self.table.select(stack.signals, self.table.names)
        return Terms(self.task, self.trained.sources, self.gathered, table, stack, *self._evaluated)

    @cached_property
    def _row_of(self) -> Ints:
        asked = np.arange(len(self.task.folds.hidden), len(self.task.rows))
        if self.task.rows.times is not None:
            return asked
        row = np.full(self.task.graph.size, -1)
        row[self.task.rows.nodes[asked]] = asked
        return row

    @cached_property
    def _evaluated(self) -> tuple[Floats, Floats, Floats]:
        """`Stack.evaluate` at every row that was asked for or, if there is none, at the hidden labels."""
        outputs, rows, first = self.table.evidence[0].shape[1], len(self.table), len(self.task.folds.hidden)
        logits, trust, added = (np.zeros((rows, width), np.float32) for width in (outputs, 1, outputs))
        step, first = int(np.clip(CELLS_PER_CHUNK // outputs, 256, MOST_ROWS_PER_CHUNK)), first * (first < rows)

        def evaluate(start: int) -> None:
            part = slice(start, start + step)
            logits[part], trust[part], added[part] = self.heads.stack.evaluate(self.table[part])
            advance(len(logits[part]))

        with one_blas_thread(), progress("Predicting", rows - first) as advance:
            thread_map(evaluate, range(first, rows, step))
        return logits, trust, added

    def _as_scores(self, rows: Ints, logits: Floats, with_labels: bool) -> Scores:
        """A row that no label reaches has evidence only where its own columns say something."""
        task, loss = self.task, self.task.loss
        means = loss.mean(logits.astype(np.float64))
        informed = np.ones(len(rows), bool)
        if task.rows.times is None and len(lone := np.flatnonzero(self.gathered.cut_off[rows] | (not with_labels))):
            nodes = task.rows.nodes[rows[lone]]
            pairs = zip(self.table.signals, self.table.evidence, strict=True)
            prior = loss.mean(next(values[rows[lone]] for own, values in pairs if own.topic.basis is Basis.CLASS_SIZES))
            gain = np.abs(means[lone] - prior).max(axis=1) / (4 if isinstance(task.target, Values) else 1)
            stands_out = (gain >= CLEAR_OF_THE_PRIOR) & (len(task.target) >= FEWEST_LABELS or not with_labels)
            informed[lone] = stands_out & (task.graph.network.adjacency.degrees[nodes] > 0)
            for column in (task.graph.attributes or {}).values():
                informed[lone] |= ~np.isnan(column.take(nodes).as_numbers())
        if isinstance(loss, Squared):
            return Scores(loss.unscaled(means), informed)
        return Scores.from_mass(means * informed[:, None]) if loss.exclusive else Scores(means, informed)


def _task(graph: Graph, target: Target, asked: Known | None, loss: Loss, rng: np.random.Generator, **how: bool) -> Task:
    asked, folds = unlabelled(graph, target) if asked is None else asked, plan_folds(graph, target, rng, **how)
    hidden = folds.hidden
    times = None if asked.times is None or hidden.times is None else np.append(hidden.times, asked.times)
    return Task(graph, folds, loss, Known(np.append(hidden.nodes, asked.nodes), times=times))


def _label_ages(columns: Features) -> Floats:
    return columns.values[:, columns.names.index(LABEL_AGE)] if LABEL_AGE in columns.names else np.zeros(0)


def _usual_age(ages: Floats) -> float:
    return float(np.quantile(ages[~np.isnan(ages)], 0.9)) if not np.isnan(ages).all() else 0.0
