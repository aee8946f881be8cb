"""Walks between nodes that lie close in some coordinates, whether or not they are linked."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from nodelabel.core.adjacency import Adjacency
from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.jit import kernel
from nodelabel.core.threads import thread_map
from nodelabel.sources.visible import Visible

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
            similarities = values[start : start + ROWS_AT_A_TIME] @ anchors.T
            _largest(similarities, best := np.empty((len(similarities), width), np.int64), np.empty(width, np.float32))
            return best

        nearest = np.vstack(thread_map(nearest_to, range(0, len(values), ROWS_AT_A_TIME)))
        pairs = (nearest[:, :, None] * size + nearest[:, None, :]).reshape(-1)
        shared = np.bincount(pairs, minlength=size**2).reshape(size, size).astype(np.float32)
        return cls(nearest, np.linalg.inv(np.diag(shared.sum(axis=1) + 1e-3) - FADE * shared).astype(np.float32))

    def walks(self, visible: Visible) -> Floats:
        anchors, labelled = self.nearest[visible.nodes], np.arange(len(visible.nodes)).repeat(self.nearest.shape[1])
        to_anchors = Adjacency.rectangular(len(self.visits), len(visible.nodes), anchors.ravel(), labelled, None)
        visits = np.maximum(self.visits @ (to_anchors @ visible.mass[visible.nodes]), 0)
        starts = np.arange(len(self.nearest) + 1) * self.nearest.shape[1]
        return Adjacency(starts, self.nearest.ravel().astype(np.int32), np.ones(self.nearest.size)) @ visits


@kernel
def _largest(values: Floats, places: Ints, kept: Floats) -> None:
    """The places of each row's few largest values, by insertion. Most values fail the first comparison."""
    last = len(kept) - 1
    for row in range(len(values)):
        for slot in range(len(kept)):
            kept[slot], places[row, slot] = -np.inf, slot
        for column in range(values.shape[1]):
            value, slot = values[row, column], last
            if value > kept[last]:
                while slot and value > kept[slot - 1]:
                    kept[slot], places[row, slot] = kept[slot - 1], places[row, slot - 1]
                    slot -= 1
                kept[slot], places[row, slot] = value, column
