"""What heads learn from: evidence for each class, and plain columns."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

import numpy as np

from nodelabel.core.arrays import Bools, Floats, Ints
from nodelabel.core.graph import Features


class Regime(Enum):
    """Kinds of network. A few dozen labels cannot fix twenty weights, but they can tell which of these applies."""

    HOMOPHILY = auto()  # like links to like
    SHARED_CONTACTS = auto()  # like has the same contacts as like
    ROLES = auto()  # a class is a way of being linked
    NOTHING = auto()  # the network says nothing about the labels


class Basis(Enum):
    """What a piece of evidence rests on."""

    LABELS_IN_REACH = auto()  # so it is void in a component without labels
    PROFILE = auto()  # a model of what each class is like, which needs several examples
    OWN_ATTRIBUTES = auto()
    ATTRIBUTES_NEARBY = auto()
    CLASS_SIZES = auto()


@dataclass(frozen=True)
class Topic:
    """A group of signals as the user reads of it. In the wordings, {} stands for the class."""

    name: str
    basis: Basis
    wording: str
    contrary_wording: str | None = None  # for a network on which this evidence works the other way


@dataclass(frozen=True, eq=False)
class Signal:
    """One piece of evidence, with the Gaussian prior on its weight."""

    name: str
    topic: Topic
    mean: float = 0
    spread: float = 0.5
    signed: bool = False  # whether the weight may be negative
    regimes: Mapping[Regime, float] = field(default_factory=dict)  # its mean in those in which it counts
    portable: bool = False  # it needs no label in the network that it is applied to


@dataclass(frozen=True, eq=False)
class Table:
    """No row has seen its own label."""

    signals: tuple[Signal, ...]
    evidence: tuple[Floats, ...]  # for each signal, logits up to a weight, as (rows, outputs)
    names: tuple[str, ...]
    columns: Floats  # (rows, names), with NaN where missing

    def __len__(self) -> int:
        return len(self.columns)

    def __getitem__(self, rows: Ints | Bools | slice) -> Table:
        return Table(self.signals, tuple(values[rows] for values in self.evidence), self.names, self.columns[rows])

    def select(self, signals: Sequence[str], names: Sequence[str]) -> Table:
        """These signals and columns, in this order. One that is not here says nothing."""
        pairs = {signal.name: (signal, values) for signal, values in zip(self.signals, self.evidence, strict=True)}
        chosen = [pairs.get(name) or (Signal(name, _ABSENT), np.zeros_like(self.evidence[0])) for name in signals]
        columns = self.columns
        if tuple(names) != self.names:
            columns = Features.unworded(columns, self.names).take(np.arange(len(self)), names).values
        return Table(tuple(signal for signal, _ in chosen), tuple(values for _, values in chosen), (*names,), columns)


_ABSENT = Topic("absent", Basis.PROFILE, "")
