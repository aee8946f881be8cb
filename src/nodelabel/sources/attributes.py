"""Views of each node's own attributes, and of those around it."""

from __future__ import annotations

from typing import Self

import numpy as np

from nodelabel.core.arrays import Bools, Floats, as_matrix
from nodelabel.core.columns import Category, Numeric
from nodelabel.core.graph import Graph
from nodelabel.graph.spectral import leading_directions, principal_components
from nodelabel.heads.table import Basis, Topic
from nodelabel.sources.budget import is_large
from nodelabel.sources.forms import log_lift
from nodelabel.sources.gaussian import GaussianFeatures
from nodelabel.sources.lookalikes import Lookalikes
from nodelabel.sources.source import Spread, Task
from nodelabel.sources.ties import Ties
from nodelabel.sources.views import View, ViewSource, centred_rows, unit_rows
from nodelabel.sources.words import Words
from nodelabel.validation.normal_scores import normal_scores

FEWEST_DIRECTIONS, MOST_DIRECTIONS, TOPIC_RANK = 32, 192, 40
MOST_CELLS = 3_000_000  # nodes times directions. Every word also counts by itself, in `word_ridge.py`
SMOOTHING_STEPS, SMOOTHING_FADE = 6, 0.9
FEWEST_CENTRES, MOST_CENTRES = 64, 256

ATTRIBUTES = Topic("attributes", Basis.OWN_ATTRIBUTES, "its attributes are typical of {}")
AROUND = Topic("attributes nearby", Basis.ATTRIBUTES_NEARBY, "attributes around it are typical of {}")
LINEAR = Spread("attributes", ATTRIBUTES, 0.1, first_guess=2.0)
SMOOTH_KERNEL = Spread("attribute kernel", ATTRIBUTES, 0.2)
SHARP_KERNEL = Spread("sharp attribute kernel", ATTRIBUTES, 0.1, 0.7)
LOOKALIKES = Spread("look-alikes in attributes", ATTRIBUTES, 0.2, form=log_lift)
CENTRES = Spread("centres of attributes", ATTRIBUTES, 0.2)
OF_CONTACTS = Spread("contacts' attributes", AROUND, 0.1, signed=True)
SMOOTHED = Spread("attributes nearby", AROUND, 0.4, first_guess=2.0)
SMOOTHED_CENTRES = Spread("centres of attributes nearby", AROUND, 0.3)
TOPICS = Spread("topics", AROUND, 0.3)
TOPIC_LOOKALIKES = Spread("look-alikes in topics", AROUND, 0.3, form=log_lift)


class OwnAttributes(ViewSource):
    """These leave out the network, which would only blur them where it says little."""

    def fit(self, task: Task, rng: np.random.Generator) -> Self | None:
        return self if task.graph.attributes and coordinates(task.graph)[0].any() else None

    def views(self, graph: Graph) -> list[View]:
        own, _ = coordinates(graph)
        alike = Lookalikes.of(_topics(own))
        views = [View(own, {LINEAR: 3.0}, (LOOKALIKES, alike), (CENTRES, 6))]
        is_measured = any(isinstance(column, Numeric) for column in (graph.attributes or {}).values())
        if is_measured and (centres := min(MOST_CENTRES, 2 * MOST_CELLS // len(own))) >= FEWEST_CENTRES:
            curved = centred_rows(GaussianFeatures.of(own, centres, 1.0, np.random.default_rng(0))(own))
            views.append(View(curved, {SMOOTH_KERNEL: 1.5, SHARP_KERNEL: 0.1}))
        return views


class NearbyAttributes(OwnAttributes):
    def views(self, graph: Graph) -> list[View]:
        ties, (own, _) = Ties.of(graph), coordinates(graph)
        step, nearby, root = own, own.copy(), np.sqrt(ties.strength + 1)
        for length in range(1, SMOOTHING_STEPS // (1 + 2 * is_large(graph)) + 1):
            step = step / root
            step += ties.both @ step
            step /= root
            nearby += SMOOTHING_FADE**length * step
        nearby = unit_rows(nearby)
        topics = _topics(nearby)
        return [
            View(unit_rows(ties.average(own)), {OF_CONTACTS: 3.0}),
            View(nearby, {SMOOTHED: 2.0}, centres=(SMOOTHED_CENTRES, 6)),
            View(topics, {TOPICS: 1.0}, (TOPIC_LOOKALIKES, Lookalikes.of(topics))),
        ]


def _topics(values: Floats) -> Floats:
    return unit_rows(principal_components(values, TOPIC_RANK) if values.shape[1] > TOPIC_RANK else values)


def coordinates(graph: Graph) -> tuple[Floats, Bools]:
    """Measurements as normal scores and words as tf-idf, cut to their leading directions, and which nodes have any."""
    return graph.cached(coordinates, lambda: _coordinates(graph))


def _coordinates(graph: Graph) -> tuple[Floats, Bools]:
    """Each column of a table counts alike. A block of words counts as much as the measurements together."""
    columns = list((graph.attributes or {}).values())
    rank = int(np.clip(MOST_CELLS // graph.size, FEWEST_DIRECTIONS, MOST_DIRECTIONS))
    parts, having = [np.empty((graph.size, 0), np.float32)], np.zeros(graph.size, bool)
    if measured := [column.values for column in columns if isinstance(column, Numeric)]:
        numbers = as_matrix(measured)
        having |= ~np.isnan(numbers).all(axis=1)
        scale = np.sqrt(sum(isinstance(column, Category) for column in columns) or len(measured))
        numbers = normal_scores(numbers) / np.float32(scale)
        parts.append(principal_components(numbers, rank) if len(measured) > rank else numbers)
    if (words := Words.of(graph)) and len(shared := np.flatnonzero(words.rarity)):
        having |= words.counts.degrees > 0
        matrix = words.weighted(words.rarity).among(np.arange(graph.size), shared, len(words.names))
        basis: Floats = np.eye(min(len(shared), rank), dtype=np.float32)
        if len(shared) > rank:
            transposed = matrix.transposed(len(shared))
            basis, _ = leading_directions(lambda columns: transposed @ (matrix @ columns), len(shared), rank, 3)
        parts.append(matrix @ basis)
    values = np.hstack(parts)
    if having.any():
        values[having] = centred_rows(values[having])
    return values, having
