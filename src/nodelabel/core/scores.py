"""What a method says about some nodes."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from nodelabel.core.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Scores:
    """Class shares for the nodes asked.

    `shares` is (nodes, classes), not negative, and each row sums to 1. Where `has_evidence` is false
    the row is uniform. Shares rank the classes; they need not be calibrated.

    For several labels a node, each share stands by itself. For numbers, the one column holds the number.
    """

    shares: Floats
    has_evidence: Bools

    @classmethod
    def from_mass(cls, mass: Floats) -> Scores:
        """From amounts that are not negative, such as votes. A row of zeros is no evidence."""
        totals = mass @ np.ones(mass.shape[1])
        has_evidence = totals > 0
        shares = mass / np.where(has_evidence, totals, 1)[:, None]
        shares[~has_evidence] = 1 / mass.shape[1]
        return cls(shares, has_evidence)

    @classmethod
    def from_margins(cls, margins: Floats, has_evidence: Bools) -> Scores:
        """From signed scores, by softmax."""
        return cls.from_mass(np.exp(margins - margins.max(axis=1, keepdims=True)) * has_evidence[:, None])

    def __getitem__(self, rows: Ints | Bools | slice) -> Scores:
        return Scores(self.shares[rows], self.has_evidence[rows])

    def best(self, class_counts: Ints) -> Ints:
        """The winning class of each row. A tie, or no evidence, goes to the commoner class."""
        rounding = 1e-12
        commonness = np.argsort(np.argsort(-class_counts, kind="stable")) / len(class_counts)
        return (self.shares - rounding * commonness).argmax(axis=1)
