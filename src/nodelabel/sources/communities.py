"""Each node's place among the network's communities."""

from __future__ import annotations

from typing import Self

import numpy as np

from nodelabel.core.arrays import Floats
from nodelabel.core.graph import Graph
from nodelabel.graph.landmarks import landmark_coordinates
from nodelabel.graph.spectral import communities
from nodelabel.heads.table import Regime
from nodelabel.sources.contacts import leaning
from nodelabel.sources.forms import log_lift
from nodelabel.sources.lookalikes import Lookalikes
from nodelabel.sources.source import Spread, Task
from nodelabel.sources.ties import Ties
from nodelabel.sources.views import View, ViewSource, unit_rows

EIGENVECTORS = 128
LANDMARKS, LANDMARK_RANK = 256, 48
MOST_WORK = 4_000_000  # edges + 10 * nodes

COMMUNITY = leaning("community", "labels in its community")
IN_EIGENVECTORS = Spread("communities", COMMUNITY, 0.2, regimes={Regime.HOMOPHILY: 0.35, Regime.SHARED_CONTACTS: 0.2})
LOOKALIKES = Spread("look-alikes in communities", COMMUNITY, 0.15, regimes={Regime.HOMOPHILY: 0.25}, form=log_lift)
CENTRES = Spread("centres of communities", COMMUNITY, 0.15, regimes={Regime.HOMOPHILY: 0.25})
BY_LANDMARKS = Spread("landmarks", COMMUNITY, 0.55, regimes={Regime.HOMOPHILY: 0.75}, first_guess=0.6)


class Communities(ViewSource):
    def fit(self, task: Task, rng: np.random.Generator) -> Self | None:
        return self if is_affordable(task.graph) else None

    def views(self, graph: Graph) -> list[View]:
        if not graph.network.edge_count:
            return []
        vectors, sizes = communities(Ties.of(graph).both, min(EIGENVECTORS, (graph.size + 1) // 2))
        values = unit_rows(vectors * sizes.astype(np.float32) ** 2)
        in_eigenvectors = View(values, {IN_EIGENVECTORS: 0.5}, (LOOKALIKES, Lookalikes.of(values)), (CENTRES, 10))
        return [in_eigenvectors, View(positions(graph), {BY_LANDMARKS: 0.7})]


def is_affordable(graph: Graph) -> bool:
    return 0 < len(graph.network.adjacency.indices) <= MOST_WORK - 10 * graph.size


def positions(graph: Graph) -> Floats:
    return graph.cached(
        positions, lambda: unit_rows(landmark_coordinates(Ties.of(graph).both, LANDMARKS, LANDMARK_RANK))
    )
