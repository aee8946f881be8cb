"""How well a method did on hidden labels."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from nodelabel.core.arrays import Bools, Floats, Ints
from nodelabel.core.labels import Labels

FEWEST_LABELS = 20
_Z95 = 1.959964


@dataclass(frozen=True)
class Estimate:
    """Known labels, and what the method said of each while it was hidden."""

    hidden: Labels
    probabilities: Floats
    predicted: Ints  # the commonest class where the method had no evidence
    has_evidence: Bools

    @property
    def right(self) -> Bools:
        return self.predicted == self.hidden.codes

    @property
    def accuracy(self) -> float:
        return float(self.right.mean())

    @property
    def confidence(self) -> Floats:
        return self.probabilities[np.arange(len(self.hidden)), self.predicted]

    @property
    def confusion(self) -> Ints:
        """Counts, with a row for each true class and a column for each predicted one."""
        classes = len(self.hidden.classes)
        return np.bincount(self.hidden.codes * classes + self.predicted, minlength=classes**2).reshape(classes, classes)

    @property
    def recall(self) -> dict[str, float | None]:
        rows = zip(self.hidden.classes, self.confusion.diagonal(), self.hidden.counts, strict=True)
        return {name: float(found / count) if count else None for name, found, count in rows}


def wilson_interval(share: float, count: float) -> tuple[float, float]:
    """The 95% interval of a proportion.

    >>> [round(end, 3) for end in wilson_interval(0.8, 100)]
    [0.711, 0.867]
    """
    pull = _Z95**2 / count
    half = _Z95 * (share * (1 - share) / count + pull / (4 * count)) ** 0.5
    return max(0.0, (share + pull / 2 - half) / (1 + pull)), min(1.0, (share + pull / 2 + half) / (1 + pull))
