"""Coordinates of the nodes that need no labels, for linear models: communities, positions and attributes."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import chain
from typing import ClassVar

import numpy as np

from nodelabel.core.arrays import Floats
from nodelabel.core.threads import side_by_side
from nodelabel.dataset.attributes import Attributes
from nodelabel.dataset.dataset import Dataset
from nodelabel.graph.landmarks import landmark_coordinates
from nodelabel.graph.spectral import communities, leading_directions, principal_components
from nodelabel.predictors.auto.contacts import audience_coordinates, contact_coordinates
from nodelabel.predictors.auto.lookalikes import Lookalikes
from nodelabel.predictors.auto.profile import Profile
from nodelabel.predictors.auto.ties import Ties
from nodelabel.scoring.normal_scores import normal_scores

COMMUNITY_RANK = 128
LANDMARKS, LANDMARK_RANK = 256, 48
ATTRIBUTE_RANK, TOPIC_RANK = 256, 40
MOST_WORK_FOR_COMMUNITIES = 4_000_000  # edges + 10 * nodes
MOST_ATTRIBUTE_CELLS = 64_000_000
SMOOTHING_STEPS, SMOOTHING_FADE = 8, 0.9


@dataclass(frozen=True)
class View:
    """Coordinates in which a linear model may tell the classes apart. Rows have a length of about 1."""

    name: str
    values: Floats
    penalty: float = 0  # 0: the best of PENALTIES
    pull: float = 0  # log-odds for each unit of cosine to a class's centre; 0 where classes form no clusters
    lookalikes: Lookalikes | None = None
    PENALTIES: ClassVar[tuple[float, ...]] = (1.0, 3.0, 10.0)


def linear_views(dataset: Dataset, ties: Ties, described: Profile) -> list[View]:
    views: list[View] = []
    if 0 < len(ties.both.indices) <= MOST_WORK_FOR_COMMUNITIES - 10 * ties.both.size:
        views += chain(*side_by_side(lambda: _community_views(ties), lambda: _position_views(dataset, described, ties)))
    return views + (_attribute_views(dataset.attributes, ties) if dataset.attributes else [])


def _community_views(ties: Ties) -> list[View]:
    vectors, sizes = communities(ties.both, min(COMMUNITY_RANK, (ties.both.size + 1) // 2))
    values = unit_rows(vectors * sizes**2)
    return [View("communities", values, 0.5, 10, Lookalikes.of(values))]


def _position_views(dataset: Dataset, described: Profile, ties: Ties) -> list[View]:
    position = unit_rows(landmark_coordinates(ties.both, LANDMARKS, LANDMARK_RANK))
    joint = _joint_view(dataset, described, ties, position)
    return [View("landmarks", position, 0.7), View("profile and contacts", joint)]


def _joint_view(dataset: Dataset, described: Profile, ties: Ties, position: Floats) -> Floats:
    """Each block has a set length, so that the one with the most columns does not drown the others."""
    place, own = np.hsplit(described.values, [described.structural])
    contacts = contact_coordinates(ties)
    if dataset.records:
        blocks, of_contacts = [(place, 0.5), (own, 0.5)], 1.0
        if layers := dataset.records.layers(dataset.network.ids):
            blocks.append((audience_coordinates(layers), 0.6))
    else:
        blocks, of_contacts = [(place, 0.6), (position, 0.6), (own, 0.4)], 0.56
    blocks += [(values, of_contacts / np.sqrt(len(contacts))) for values in contacts]
    return np.hstack([_balanced(values) * np.float32(length) for values, length in blocks if values.size])


def _attribute_views(attributes: Attributes, ties: Ties) -> list[View]:
    own = _attribute_coordinates(attributes)
    step, nearby, root = own, own.copy(), np.sqrt(ties.strength + 1)
    for length in range(1, SMOOTHING_STEPS + 1):
        step = step / root
        step = (ties.both @ step + step) / root
        nearby += SMOOTHING_FADE**length * step
    nearby = unit_rows(nearby)
    topics = unit_rows(principal_components(nearby, TOPIC_RANK))
    return [
        View("attributes", own, pull=6),
        View("contacts' attributes", unit_rows(ties.average(own))),
        View("attributes nearby", nearby, pull=6),
        View("topics", topics, 1.0, lookalikes=Lookalikes.of(topics)),
    ]


def _attribute_coordinates(attributes: Attributes) -> Floats:
    """Measurements as normal scores, and categories or words weighted by rarity, cut to their leading directions."""
    size = len(attributes.numbers)
    rank = int(np.clip(MOST_ATTRIBUTE_CELLS // size // 4, 16, ATTRIBUTE_RANK))
    numbers = normal_scores(attributes.numbers) / np.float32(np.sqrt(max(attributes.numbers.shape[1], 1)))
    words = attributes.indicators.astype(np.float32)
    words.data *= np.log1p(size / np.bincount(words.indices, minlength=1).clip(1))[words.indices]
    lengths = np.sqrt(words.multiply(words).sum(axis=1))
    words.data /= np.repeat(lengths, np.diff(words.indptr)) + 1e-20
    parts = []
    for matrix in (numbers, words):
        if matrix.shape[1] > rank:
            basis, _ = leading_directions(lambda x, m=matrix: m.T @ (m @ x), matrix.shape[1], rank, 3)  # type: ignore[misc]
            parts.append(matrix @ basis)
        else:
            parts.append(matrix if isinstance(matrix, np.ndarray) else matrix.toarray())
    return _balanced(np.hstack(parts))


def _balanced(values: Floats) -> Floats:
    """Centred, with rows of length 1 on average."""
    values = values - values.mean(axis=0)
    return np.ascontiguousarray(values / (np.sqrt((values**2).sum(axis=1).mean()) + 1e-20))


def unit_rows(values: Floats) -> Floats:
    return (values / (np.linalg.norm(values, axis=1, keepdims=True) + 1e-9)).astype(np.float32)
