"""Attributes that count a node's contacts by class, such as "flagged partners", say much about each unlabelled one.

A regression learns how many contacts of each class a node's attributes imply, and how exactly. What its labelled
contacts leave over is shared among the others, in rounds of approximate belief propagation.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Self

import numpy as np

from nodelabel.core.arrays import Floats
from nodelabel.core.graph import Graph
from nodelabel.core.labels import Labels
from nodelabel.sources.attributes import AROUND
from nodelabel.sources.budget import is_large
from nodelabel.sources.forms import shares, unchanged
from nodelabel.sources.profile import attribute_columns, commonest_levels
from nodelabel.sources.source import Source, Spread, Task
from nodelabel.sources.ties import Ties
from nodelabel.sources.visible import Visible
from nodelabel.validation.losses import sigmoid

ROUNDS, DAMPING = 6, 0.5
MOST_COLUMNS, MOST_CONTACTS, FEWEST_LABELLED_CONTACTS = 32, 30, 1  # beyond these a total says little of one contact
MOST_ROWS = 20_000
IMPLIED = Spread("totals in contacts' attributes", AROUND, form=unchanged)


class ContactTotals(Source):
    def fit(self, task: Task, rng: np.random.Generator) -> Self | None:
        graph = task.graph
        degree = len(graph.network.adjacency.indices) / graph.size
        is_sparse = FEWEST_LABELLED_CONTACTS * graph.size / len(
            task.target
        ) <= degree <= MOST_CONTACTS and not is_large(graph)
        return (
            self
            if is_sparse and isinstance(task.target, Labels) and not graph.kinds and _design(graph).shape[1] > 1
            else None
        )

    def spread(self, graph: Graph, visible: Visible) -> Iterator[tuple[Spread, Floats]]:
        ties, design = Ties.of(graph), _design(graph)
        prior, free = shares(visible.counts).reshape(-1), 1 - visible.is_labelled
        votes, labelled, degree = ties.both @ visible.mass, ties.both @ visible.is_labelled, ties.strength
        sample = slice(None, None, 1 + graph.size // MOST_ROWS)

        def regressed(sums: Floats) -> Floats:
            """Least squares for `sums / labelled`, in which a node counts once for each labelled contact."""
            rows, weights, right = design[sample], visible.by_fold(labelled[sample]), visible.by_fold(sums[sample])
            fits = [
                np.linalg.solve((rows * weights[:, fold, :1]).T @ rows + np.eye(rows.shape[1]), rows.T @ right[:, fold])
                for fold in range(weights.shape[1])
            ]
            return design @ np.hstack(fits, dtype=np.float32)

        rate, variance = regressed(votes).clip(0, 1), prior * (1 - prior)
        # A rate seen among some of the contacts errs by chance as well, which is not the attributes' fault.
        by_chance = rate * (1 - rate) * (degree - labelled) / np.maximum(degree - 1, 1)
        noise = regressed((votes - rate * labelled) ** 2 / np.maximum(labelled, 1) - by_chance * (labelled > 0))
        noise = np.maximum(noise, 0) * degree**2 + 0.05
        precision = np.maximum(1 / noise - 1 / (degree * variance), 0)  # beyond what the prior says of a total
        left_over, logits = rate * degree - votes, np.zeros_like(votes)
        for _ in range(ROUNDS):
            belief = sigmoid(logits + np.log(prior / (1 - prior)))
            weight = precision / (1 + precision * (ties.both @ (free * belief * (1 - belief))))
            surplus = left_over - ties.both @ (free * belief)
            logits += DAMPING * (ties.both @ (weight * surplus) + (belief - 0.5) * (ties.both @ weight) - logits)
        yield IMPLIED, logits.clip(-8, 8) / 2


def _design(graph: Graph) -> Floats:
    def compute() -> Floats:
        values = attribute_columns(graph, commonest_levels(graph)).values[:, :MOST_COLUMNS].astype(np.float64)
        known = ~np.isnan(values)
        values = np.where(known, values - np.nansum(values, axis=0) / known.sum(axis=0).clip(1), 0)
        return np.column_stack([values / (values.std(axis=0) + 1e-20), np.ones(graph.size)]).astype(np.float32)

    return graph.cached(_design, compute)
