"""Walks between nodes that lie close in some coordinates, whether or not they are linked."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.threads import thread_map
from nodelabel.methods.auto.holdout import Seen

MOST_ANCHORS, FEWEST_ANCHORS, COMPARISON_BUDGET = 768, 128, 20_000_000
NEAREST = 6
FADE = 0.75
ROWS_AT_A_TIME = 1024


@dataclass(frozen=True)
class Lookalikes:
    """Some nodes are anchors. A step goes to one of a node's nearest anchors, and on to a node near that anchor."""

    nearest: Ints  # (nodes, NEAREST) anchors
    visits: Floats  # (anchors, anchors): of all walks, the longer ones faded

    @classmethod
    def of(cls, values: Floats) -> Lookalikes:
        """`values` has rows of length 1."""
        count = np.clip(COMPARISON_BUDGET // len(values), FEWEST_ANCHORS, MOST_ANCHORS)
        anchors = values[np.random.default_rng(0).permutation(len(values))[:count]]
        size, width = len(anchors), min(NEAREST, len(anchors))

        def nearest_to(start: int) -> Ints:
            return np.argpartition(values[start : start + ROWS_AT_A_TIME] @ anchors.T, -width)[:, -width:].copy()

        nearest = np.vstack(thread_map(nearest_to, range(0, len(values), ROWS_AT_A_TIME)))
        pairs = (nearest[:, :, None] * size + nearest[:, None, :]).reshape(-1)
        shared = np.bincount(pairs, minlength=size**2).reshape(size, size).astype(np.float32)
        return cls(nearest, np.linalg.inv(np.diag(shared.sum(axis=1) + 1e-3) - FADE * shared))

    def walks(self, seen: Seen) -> Floats:
        starts = np.zeros((len(self.visits), *seen.counts.shape), np.float32)
        for fold, visible in enumerate(seen.labels):
            np.add.at(starts[:, fold], (self.nearest[visible.nodes], visible.codes[:, None]), 1)
        visits = np.maximum(self.visits @ starts.reshape(len(starts), -1), 0)
        mass = visits[self.nearest[:, 0]]
        for anchors in self.nearest.T[1:]:
            mass += visits[anchors]
        return mass
