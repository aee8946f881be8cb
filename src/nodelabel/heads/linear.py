"""A linear model on the columns' normal scores, which follows a trend where trees can only step."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nodelabel.core.arrays import Floats
from nodelabel.heads.head import Examples
from nodelabel.heads.table import Table
from nodelabel.validation.normal_scores import NormalScores

NEWTON_STEPS = 3
PENALTY = (
    0.02  # for each row and column. It is high, since rows that follow each other in time are far from independent
)


@dataclass(frozen=True)
class Linear:
    def trust(self, rows: int) -> tuple[float, float]:
        return 1.0, 0.2

    def fit(self, examples: Examples, rng: np.random.Generator) -> FittedLinear:
        scale, loss = NormalScores.fit(examples.table.columns), examples.loss
        design = _design(examples.table, scale)
        penalties = np.append(np.full(design.shape[1] - 1, PENALTY * design.size), 1).astype(np.float32)
        weights, gram = np.zeros((design.shape[1], examples.truth.shape[1]), np.float32), design.T @ design
        # The greatest curvature that the loss can have bounds every step, and one factorisation then serves them all.
        bound = 0.5 if loss.exclusive else loss.curvature(np.array([0.5]))[0]
        inverse = np.linalg.inv(bound * gram + np.diag(penalties)).astype(np.float32)
        for _ in range(NEWTON_STEPS):
            residuals = examples.truth - loss.mean(examples.start + design @ weights)
            weights += inverse @ (design.T @ residuals - penalties[:, None] * weights)
        return FittedLinear(((scale, weights),))


@dataclass(frozen=True, eq=False)
class FittedLinear:
    members: tuple[tuple[NormalScores, Floats], ...]

    def logits(self, table: Table, start: Floats) -> Floats:
        return np.mean([_design(table, scale) @ weights for scale, weights in self.members], axis=0)

    @classmethod
    def average(cls, heads: Sequence[FittedLinear]) -> FittedLinear:
        return cls(sum((head.members for head in heads), ()))


def _design(table: Table, scale: NormalScores) -> Floats:
    return np.column_stack([scale(table.columns), np.ones(len(table), np.float32)])
