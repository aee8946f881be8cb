"""What a source of features is."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from typing import ClassVar, Self

import numpy as np
import pyarrow as pa

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.graph import Features, Graph
from nodelabel.core.labels import Known
from nodelabel.core.targets import Target
from nodelabel.heads.table import Signal, Topic
from nodelabel.sources.forms import Form, standard
from nodelabel.sources.visible import Visible
from nodelabel.validation.losses import Loss
from nodelabel.validation.splitters import Folds

UNSAVED = {"saved": False}  # marks a field that serves only the fit that made it, such as out-of-fold predictions


@dataclass(frozen=True, eq=False)
class Task:
    """A graph, its known labels in folds, and the rows that need features: the hidden labels, then those asked for."""

    graph: Graph
    folds: Folds
    loss: Loss
    rows: Known

    @property
    def target(self) -> Target:
        return self.folds.target

    @property
    def times(self) -> Ints:
        assert self.rows.times is not None
        return self.rows.times


@dataclass(frozen=True, eq=False)
class Spread(Signal):
    """A signal that is computed afresh from the labels that each fold sees."""

    form: Form = standard  # from its raw amounts to logits
    first_guess: float = 0  # its weight in the guess from which the second round starts


@dataclass(frozen=True, eq=False)
class Case:
    """Answers to give reasons for. `codes` are their classes or, for numbers, 0 for low and 1 for high."""

    task: Task
    topic: Topic
    rows: Ints  # positions in the task's rows
    codes: Ints

    @property
    def nodes(self) -> Ints:
        return self.task.rows.nodes[self.rows]


@dataclass(frozen=True, eq=False)
class Source:
    """Override what applies. The fields are what it has learned, and are saved with the model."""

    second_round: ClassVar[bool] = False  # then `spread` may read the guesses of the first
    untimed: ClassVar[bool] = True  # whether it serves labels without times
    timed: ClassVar[bool] = False  # and labels with times, for which it must not look past a row's time
    reads_labels: ClassVar[bool] = False  # whether the columns from `transform` do

    def fit(self, task: Task, rng: np.random.Generator) -> Self | None:
        """A copy that holds what it has learned, or None where it has nothing to give."""
        return self

    def transform(self, task: Task) -> Iterator[Features | tuple[Signal, Floats]]:
        """Plain columns, or a signal with its logits, for the task's rows."""
        yield from ()

    def spread(self, graph: Graph, visible: Visible) -> Iterator[tuple[Spread | str, Floats]]:
        """Amounts at every node: (nodes, folds * classes) for a signal, or (nodes, folds) for a named column."""
        yield from ()

    def cite(self, case: Case) -> pa.Array | None:
        """A reason that a person can check, in place of the topic's own wording. Null where it has none."""
        return None

    def portable(self) -> Self:
        """Without what serves only the fit that made it."""
        return replace(self, **{own.name: None for own in fields(self) if own.metadata == UNSAVED})
