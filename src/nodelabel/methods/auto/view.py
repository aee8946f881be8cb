"""Coordinates of the nodes that need no labels, and a ridge regression in them for each fold."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.labels import Labels
from nodelabel.methods.auto.holdout import Seen
from nodelabel.methods.auto.lookalikes import Lookalikes
from nodelabel.methods.auto.ridge import Ridge

MOST_RIDGE_ROWS, MOST_TUNING_ROWS, MOST_SKILL_ROWS = 20_000, 5000, 500


@dataclass(frozen=True)
class View:
    """Coordinates in which a linear model may tell the classes apart. Rows have a length of about 1."""

    name: str
    values: Floats
    penalties: tuple[float, ...] = (1.0, 3.0, 10.0)  # until `tuned` picks one
    pull: float = 0  # log-odds for each unit of cosine to a class's centre; 0 where classes form no clusters
    lookalikes: Lookalikes | None = None
    starts_pattern: bool = False  # it owes nothing to the edges, so the pattern of links can start from it

    def tuned(self, labels: Labels) -> View:
        if len(self.penalties) == 1:
            return self
        sample = labels[:: 1 + len(labels) // MOST_TUNING_ROWS]
        targets = np.eye(len(labels.classes))[sample.codes] - sample.counts / len(sample)
        return replace(self, penalties=(Ridge.fit(self.values[sample.nodes], targets, self.penalties).penalty,))

    def regressed(self, seen: Seen) -> Floats:
        fits = [np.linalg.solve(gram, self.values[rows].T @ targets) for rows, targets, gram in self._systems(seen)]
        return self.values @ np.hstack(fits, dtype=np.float32)

    def regressed_with_skill(self, seen: Seen) -> tuple[Floats, Floats]:
        """The skill, as a column, is how well each fold's leave-one-out predictions correlate with its labels."""
        fits, skills = [], []
        for rows, targets, gram in self._systems(seen):
            inverse, sample = np.linalg.inv(gram), slice(None, None, 1 + len(rows) // MOST_SKILL_ROWS)
            fits.append(inverse @ (self.values[rows].T @ targets))
            values, targets = self.values[rows[sample]], targets[sample]
            leverage = np.einsum("ij,ij->i", values @ inverse.astype(np.float32), values)[:, None]
            left_out = (values @ fits[-1] - leverage * targets) / (1 - leverage)
            skills.append([np.vdot(left_out, targets) / (np.linalg.norm(left_out) * np.linalg.norm(targets) + 1e-20)])
        return self.values @ np.hstack(fits, dtype=np.float32), np.maximum(np.array(skills, np.float32), 0)

    def _systems(self, seen: Seen) -> Iterator[tuple[Ints, Floats, Floats]]:
        """Each fold's nodes, targets and penalised Gram matrix. Folds share most rows, so those are summed once."""
        (penalty,) = self.penalties
        step = 1 + max(map(len, seen.labels)) // MOST_RIDGE_ROWS
        known = np.flatnonzero(seen.is_labelled.any(axis=1))[::step]
        whole = self._gram(known) + penalty * np.eye(self.values.shape[1])
        for fold, is_seen in enumerate(seen.by_fold(seen.is_labelled[known])[:, :, 0].T > 0):
            yield known[is_seen], seen.by_fold(seen.centred)[known[is_seen], fold], whole - self._gram(known[~is_seen])

    def _gram(self, rows: Ints) -> Floats:
        values = self.values[rows]
        return values.T @ values


def balanced(values: Floats) -> Floats:
    """Centred, with rows of length 1 on average."""
    values = values - values.mean(axis=0)
    return np.ascontiguousarray(values / (np.sqrt((values**2).sum(axis=1).mean()) + 1e-20))


def unit_rows(values: Floats) -> Floats:
    return (values / (np.linalg.norm(values, axis=1, keepdims=True) + 1e-9)).astype(np.float32)
