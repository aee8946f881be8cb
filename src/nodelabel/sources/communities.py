"""Each node's place among the network's communities."""

from __future__ import annotations

import numpy as np

from nodelabel.core.arrays import Floats
from nodelabel.core.graph import Graph
from nodelabel.graph.landmarks import landmark_coordinates
from nodelabel.graph.spectral import communities
from nodelabel.heads.table import Regime
from nodelabel.sources.budget import directions, is_large
from nodelabel.sources.contacts import leaning
from nodelabel.sources.forms import log_lift
from nodelabel.sources.lookalikes import Lookalikes
from nodelabel.sources.source import Spread
from nodelabel.sources.ties import Ties
from nodelabel.sources.views import View, ViewSource, unit_rows

LANDMARK_RANK = 48

COMMUNITY = leaning("community", "labels in its community")
IN_EIGENVECTORS = Spread("communities", COMMUNITY, 0.2, regimes={Regime.HOMOPHILY: 0.35, Regime.SHARED_CONTACTS: 0.2})
LOOKALIKES = Spread("look-alikes in communities", COMMUNITY, 0.15, regimes={Regime.HOMOPHILY: 0.25}, form=log_lift)
CENTRES = Spread("centres of communities", COMMUNITY, 0.15, regimes={Regime.HOMOPHILY: 0.25})
BY_LANDMARKS = Spread("landmarks", COMMUNITY, 0.55, regimes={Regime.HOMOPHILY: 0.75}, first_guess=0.6)


class Communities(ViewSource):
    def views(self, graph: Graph) -> list[View]:
        if not graph.network.edge_count:
            return []
        by_landmarks = View(positions(graph), {BY_LANDMARKS: 0.7})
        if is_large(graph):
            return [by_landmarks]
        vectors, sizes = communities(Ties.of(graph).both, min(directions(graph), (graph.size + 1) // 2))
        values = unit_rows(vectors * sizes.astype(np.float32) ** 2)
        return [View(values, {IN_EIGENVECTORS: 0.5}, (LOOKALIKES, Lookalikes.of(values)), (CENTRES, 10)), by_landmarks]


def positions(graph: Graph) -> Floats:
    return graph.cached(
        positions, lambda: unit_rows(landmark_coordinates(Ties.of(graph).both, 2 * directions(graph), LANDMARK_RANK))
    )
