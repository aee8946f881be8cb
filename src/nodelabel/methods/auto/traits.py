"""The feature that best stands for a model's answer, for a reason in words."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.labels import Labels

Describe = Callable[[Ints], Floats]  # from nodes to their features, on a standard scale
Phrases = tuple[tuple[str, str], ...]  # what a low and a high value say, for the first features


@dataclass(frozen=True)
class Traits:
    """Which feature is the most telling for a node of a class: one that is unusual in the way that the class is."""

    describe: Describe
    phrases: Phrases
    leaning: Floats  # (classes, features)

    @classmethod
    def of(cls, describe: Describe, phrases: Phrases, values: Floats, labels: Labels, importances: Floats) -> Traits:
        """`values` describe the labelled nodes."""
        values = values[:, : len(phrases)]
        sums = np.eye(len(labels.classes), dtype=np.float32)[labels.codes].T @ (values - values.mean(axis=0))
        leaning = sums / (labels.counts[:, None] + 2) * importances[: len(phrases)] ** 2
        return cls(describe, phrases, leaning.astype(np.float32))

    def most_telling(self, nodes: Ints, codes: Ints) -> Ints:
        """Twice the feature, plus 1 if it is high; -1 where no feature stands out."""
        values = self.describe(nodes)[:, : len(self.phrases)]
        support = values * self.leaning[codes] * (np.abs(values) > 0.25)
        best, rows = support.argmax(axis=1), np.arange(len(values))
        return np.where(support[rows, best] > 0, 2 * best + (values[rows, best] > 0), -1)

    def phrase(self, trait: int) -> str:
        return self.phrases[trait // 2][trait % 2]
