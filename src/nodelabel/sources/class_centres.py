"""Soft spherical k-means in several views at once, so that unlabelled nodes help to place each class's centre."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from nodelabel.core.arrays import Floats
from nodelabel.core.graph import Graph
from nodelabel.sources.attributes import NearbyAttributes, OwnAttributes
from nodelabel.sources.collective import SecondRound, beliefs
from nodelabel.sources.communities import Communities
from nodelabel.sources.source import Spread, Task
from nodelabel.sources.views import ViewSource, unit_rows
from nodelabel.sources.visible import Visible

ROUNDS = 3


@dataclass(frozen=True, eq=False)
class ClassCentres(SecondRound):
    sources: tuple[ViewSource, ...] = (Communities(), OwnAttributes(), NearbyAttributes())

    def fit(self, task: Task, rng: np.random.Generator) -> ClassCentres | None:
        sources = tuple(fitted for source in self.sources if (fitted := source.fit(task, rng)))
        return ClassCentres(sources) if sources and super().fit(task, rng) else None

    def spread(self, graph: Graph, visible: Visible) -> Iterator[tuple[Spread, Floats]]:
        views = [view for source in self.sources for view in source.cached_views(graph)]
        clustered = [(view.values, *view.centres) for view in views if view.centres]
        if not clustered:
            return
        logits = guess = visible.guess
        assert logits is not None and guess is not None
        cosines, in_cohort = {}, graph.same_kind_as(visible.nodes)[:, None]
        for _ in range(ROUNDS):
            believed, logits = beliefs(visible, logits) * in_cohort, guess / 2
            for values, signal, pull in clustered:
                cosines[signal] = values @ unit_rows(believed.T @ values).T
                logits += pull * visible.by_fold(cosines[signal])
        yield from cosines.items()
