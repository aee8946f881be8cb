"""A log-linear pool: one weight for each signal, shared by all classes. Its priors let it work from a few labels."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nodelabel.core.arrays import Floats
from nodelabel.heads.head import Examples
from nodelabel.heads.priors import priors_over
from nodelabel.heads.table import Table
from nodelabel.validation.log_linear import most_probable
from nodelabel.validation.losses import softmax

MOST_ROWS_FOR_REGIMES = 800
TEMPERING = 0.6  # hidden labels are not independent, so they count for less in choosing a regime
MOST_CELLS = 60_000  # rows times outputs


@dataclass(frozen=True)
class Pool:
    def trust(self, rows: int) -> tuple[float, float]:
        return 1.0, 0.1

    def fit(self, examples: Examples, rng: np.random.Generator) -> FittedPool:
        """The most probable weights under each prior, averaged by how well each explains the labels."""
        rows = np.flatnonzero(examples.usable)
        priors = priors_over(examples.table.signals, len(rows))[: None if len(rows) < MOST_ROWS_FOR_REGIMES else 1]
        rows = rows[:: 1 + len(rows) * examples.truth.shape[1] // MOST_CELLS]
        values = np.stack([evidence[rows] for evidence in examples.table.evidence], axis=-1, dtype=np.float32)
        if examples.loss.exclusive:  # only differences count, and small numbers keep the sums exact
            values -= values.mean(axis=1, keepdims=True)
        fits = [most_probable(values, examples.truth[rows], examples.loss, prior, prior.mean) for prior in priors]
        shares = softmax(TEMPERING * np.array([fit for _, fit in fits]) + np.log([prior.odds for prior in priors]))
        return FittedPool((shares @ np.array([mode for mode, _ in fits])).astype(np.float32))


@dataclass(frozen=True, eq=False)
class FittedPool:
    weights: Floats

    def logits(self, table: Table, start: Floats) -> Floats:
        total = np.zeros_like(start)
        for weight, evidence in zip(self.weights, table.evidence, strict=True):
            if weight:
                total += weight * evidence
        return total

    @classmethod
    def average(cls, heads: Sequence[FittedPool]) -> FittedPool:
        return cls(np.mean([head.weights for head in heads], axis=0))
