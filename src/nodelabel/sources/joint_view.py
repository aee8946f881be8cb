"""One ridge regression on a node's profile together with who its contacts are."""

from __future__ import annotations

from typing import Self

import numpy as np

from nodelabel.core.adjacency import Adjacency
from nodelabel.core.arrays import Floats
from nodelabel.core.graph import Graph
from nodelabel.graph.spectral import leading_directions
from nodelabel.heads.table import Regime
from nodelabel.sources.budget import directions, is_large
from nodelabel.sources.communities import positions
from nodelabel.sources.profile import PROFILE, described, structure
from nodelabel.sources.source import Spread, Task
from nodelabel.sources.ties import Ties
from nodelabel.sources.views import View, ViewSource, centred_rows
from nodelabel.validation.normal_scores import normal_scores

OUTGOING_WEIGHT = 0.36  # a node chooses its own links, so those of others say more about it
_REGIMES = {Regime.HOMOPHILY: 0.25, Regime.SHARED_CONTACTS: 0.5, Regime.ROLES: 1.0}
JOINT = Spread("profile and contacts", PROFILE, 0.45, regimes=_REGIMES)


class JointView(ViewSource):
    def fit(self, task: Task, rng: np.random.Generator) -> Self | None:
        return None if is_large(task.graph) and task.graph.attributes else self  # `Residuals` then does nearly the same

    def views(self, graph: Graph) -> list[View]:
        """Each block has a set length, so that the one with the most columns does not drown the others."""
        if not graph.network.edge_count:
            return []
        place, own = np.hsplit(normal_scores(described(graph).values), [len(structure(graph).names)])
        contacts = [] if is_large(graph) else _contact_coordinates(graph)
        if graph.records:
            blocks, of_contacts = [(place, 0.5), (own, 0.5)], 1.0
            # A personal note and a circular from one sender say different things about those who get them.
            if not is_large(graph) and (layers := graph.records.layers(graph.network.ids)):
                audiences = [(1.0, own.incoming or own.adjacency, own.outgoing or own.adjacency) for own in layers]
                blocks.append((_leading(graph, audiences), 0.6))
        else:
            blocks, of_contacts = [(place, 0.6), (positions(graph), 0.6), (own, 0.4)], 0.56
        blocks += [(values, of_contacts / np.sqrt(len(contacts))) for values in contacts]
        joint = np.hstack([centred_rows(values) * np.float32(length) for values, length in blocks if values.size])
        return [View(joint, {JOINT: 2.0})]


def _contact_coordinates(graph: Graph) -> list[Floats]:
    """From who the contacts are and, in a weighted network, from how much passes between them."""

    def of(incoming: Adjacency, outgoing: Adjacency) -> Floats:
        return _leading(
            graph, [(1, incoming, outgoing), *[(OUTGOING_WEIGHT, outgoing, incoming)] * graph.network.directed]
        )

    ties = Ties.of(graph)
    incoming, outgoing = ties.incoming or ties.both, ties.outgoing or ties.both
    plain = of(incoming.unweighted(), outgoing.unweighted())
    return [plain, of(incoming, outgoing)] if graph.network.weighted else [plain]


def _leading(graph: Graph, terms: list[tuple[float, Adjacency, Adjacency]]) -> Floats:
    """Of a weighted sum of products, each of a matrix and its transpose."""

    def shared(columns: Floats) -> Floats:
        total = np.zeros_like(columns)
        for weight, matrix, transpose in terms:
            total += weight * (matrix @ (transpose @ columns))
        return total

    vectors, sizes = leading_directions(shared, graph.size, min(directions(graph), graph.size), 3)
    return vectors * np.sqrt(sizes, dtype=np.float32)
