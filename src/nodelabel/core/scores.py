"""What a method says about some nodes."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from nodelabel.core.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Scores:
    """What a predictor says about some nodes.

    Parameters
    ----------
    shares : array of shape (nodes, classes)
        Not negative, and each row sums to 1. They rank the classes, and need not be calibrated. For several
        labels a node, each share stands by itself. For numbers, the one column holds the number.
    has_evidence : array of bool
        False where the method knows nothing of the node. Its shares are then equal.

    Examples
    --------
    >>> Scores.from_mass(np.array([[3.0, 1.0], [0.0, 0.0]])).has_evidence.tolist()
    [True, False]
    """

    shares: Floats
    has_evidence: Bools

    @classmethod
    def from_mass(cls, mass: Floats) -> Scores:
        """Scores from amounts such as votes.

        Parameters
        ----------
        mass : array of shape (nodes, classes)
            Not negative. A row of zeros means no evidence.

        Returns
        -------
        Scores
        """
        totals = mass @ np.ones(mass.shape[1])
        has_evidence = totals > 0
        shares = mass / np.where(has_evidence, totals, 1)[:, None]
        shares[~has_evidence] = 1 / mass.shape[1]
        return cls(shares, has_evidence)

    @classmethod
    def from_margins(cls, margins: Floats, has_evidence: Bools) -> Scores:
        """Scores from signed numbers, by softmax.

        Parameters
        ----------
        margins : array of shape (nodes, classes)
            The higher, the likelier.
        has_evidence : array of bool
            False where the method knows nothing of the node.

        Returns
        -------
        Scores
        """
        return cls.from_mass(np.exp(margins - margins.max(axis=1, keepdims=True)) * has_evidence[:, None])

    def __getitem__(self, rows: Ints | Bools | slice) -> Scores:
        return Scores(self.shares[rows], self.has_evidence[rows])

    def best(self, class_counts: Ints) -> Ints:
        """The winning class of each row. A tie, or no evidence, goes to the commoner class."""
        rounding = 1e-12
        commonness = np.argsort(np.argsort(-class_counts, kind="stable")) / len(class_counts)
        return (self.shares - rounding * commonness).argmax(axis=1)
