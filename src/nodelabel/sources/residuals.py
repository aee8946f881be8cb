"""Predict from each node's columns, and then spread the residuals (Jia and Benson 2020; Huang et al. 2021)."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Self

import numpy as np

from nodelabel.core.arrays import Floats
from nodelabel.core.graph import Graph
from nodelabel.sources.attributes import coordinates
from nodelabel.sources.profile import PROFILE, described
from nodelabel.sources.source import Source, Spread, Task
from nodelabel.sources.ties import Ties
from nodelabel.sources.views import View, centred_rows
from nodelabel.sources.visible import Visible
from nodelabel.sources.walks import NEARBY
from nodelabel.validation.normal_scores import normal_scores

STEPS, FADE = 6, 0.8
LINEAR = Spread("linear in the columns", PROFILE)
OF_CONTACTS = Spread("residuals of contacts", NEARBY, signed=True)
NEARBY_RESIDUALS = Spread("residuals nearby", NEARBY, signed=True)


class Residuals(Source):
    def fit(self, task: Task, rng: np.random.Generator) -> Self | None:
        return self if task.graph.attributes else None

    def spread(self, graph: Graph, visible: Visible) -> Iterator[tuple[Spread, Floats]]:
        def view() -> View:
            blocks = normal_scores(described(graph).values), coordinates(graph)[0]
            return View(np.hstack([centred_rows(block) for block in blocks]), {LINEAR: 1.0})

        ((_, predicted),) = graph.cached(Residuals, view).regressed(visible)
        yield LINEAR, predicted
        ties, folds = Ties.of(graph), visible.seen.shape[1]
        residuals = visible.centred - visible.mask * predicted[visible.nodes]
        start = step = visible.placed(np.hstack([residuals, visible.seen]))
        for length in range(STEPS):
            near = ties.average(step)
            if length in (0, STEPS - 1):
                weight = near[:, -folds:] + 0.2 * near[:, -folds:].mean(axis=0) + 1e-20
                yield (
                    NEARBY_RESIDUALS if length else OF_CONTACTS,
                    visible.by_fold(near[:, :-folds]) / weight[:, :, None],
                )
            step = start + FADE * near
