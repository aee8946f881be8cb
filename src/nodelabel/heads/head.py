"""What a head must do."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from nodelabel.core.arrays import Bools, Floats, Ints
from nodelabel.heads.table import Table
from nodelabel.validation.losses import Loss


@dataclass(frozen=True, eq=False)
class Examples:
    """Rows to learn from, and the logits that the earlier heads gave them."""

    table: Table
    truth: Floats  # (rows, outputs)
    loss: Loss
    start: Floats
    groups: Ints  # rows that a test of its own should keep together, numbered in order of time
    usable: Bools  # false for a class's only label, to which no evidence can point while it is hidden
    is_final: bool = False  # no other fit is averaged with this one, so it should keep no rows back


class FittedHead(Protocol):
    def logits(self, table: Table, start: Floats) -> Floats:
        """What this head adds to the logits of the earlier ones."""

    @classmethod
    def average(cls, heads: Sequence[Self]) -> Self:
        """One head that adds the mean of what these add."""


class Head(Protocol):
    def fit(self, examples: Examples, rng: np.random.Generator) -> FittedHead: ...

    def trust(self, rows: int) -> tuple[float, float] | None:
        """The mean and the spread of the prior on its weight in the blend. None if so few rows can teach it nothing."""
