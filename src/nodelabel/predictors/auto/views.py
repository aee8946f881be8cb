"""Descriptions of the nodes that need no labels: communities, attributes, and each node's profile."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import chain
from typing import ClassVar

import numpy as np

from nodelabel.core.adjacency import Adjacency
from nodelabel.core.arrays import Floats
from nodelabel.core.threads import side_by_side
from nodelabel.dataset.attributes import Attributes
from nodelabel.dataset.dataset import Dataset, Features
from nodelabel.graph.landmarks import landmark_coordinates
from nodelabel.graph.spectral import communities, leading_directions
from nodelabel.graph.structure import structural_features
from nodelabel.predictors.auto.lookalikes import Lookalikes
from nodelabel.predictors.auto.ties import Ties
from nodelabel.scoring.normal_scores import normal_scores

COMMUNITY_RANK = 128
LANDMARKS, LANDMARK_RANK = 256, 48
ATTRIBUTE_RANK = 256
MOST_WORK_FOR_COMMUNITIES = 4_000_000  # edges + 10 * nodes
MOST_ATTRIBUTE_CELLS = 64_000_000
MOST_PROFILE_ATTRIBUTES = 64
OUTGOING_WEIGHT = 0.36  # a node chooses its own links, so those of others say more about it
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


@dataclass(frozen=True)
class Profile(Features):
    structural: int  # so many columns describe a node's place in the network; activity and attributes follow


def linear_views(dataset: Dataset, ties: Ties, described: Profile) -> list[View]:
    views: list[View] = []
    if 0 < len(ties.both.indices) <= MOST_WORK_FOR_COMMUNITIES - 10 * ties.both.size:
        views += chain(*side_by_side(lambda: _community_views(ties), lambda: _position_views(described, ties)))
    return views + (_attribute_views(dataset.attributes, ties) if dataset.attributes else [])


def _community_views(ties: Ties) -> list[View]:
    vectors, sizes = communities(ties.both, min(COMMUNITY_RANK, (ties.both.size + 1) // 2))
    values = unit_rows(vectors * sizes**2)
    return [View("communities", values, 0.5, 10, Lookalikes.of(values))]


def _position_views(described: Profile, ties: Ties) -> list[View]:
    position = unit_rows(landmark_coordinates(ties.both, LANDMARKS, LANDMARK_RANK))
    return [View("landmarks", position, 0.7), View("profile and contacts", _joint_view(described, ties, position))]


def _attribute_views(attributes: Attributes, ties: Ties) -> list[View]:
    own = _attribute_coordinates(attributes)
    step, nearby, root = own, own.copy(), np.sqrt(ties.strength + 1)
    for length in range(1, SMOOTHING_STEPS + 1):
        step = step / root
        step = (ties.both @ step + step) / root
        nearby += SMOOTHING_FADE**length * step
    return [
        View("attributes", own, pull=6),
        View("contacts' attributes", unit_rows(ties.average(own))),
        View("attributes nearby", unit_rows(nearby), pull=6),
    ]


def profile(dataset: Dataset, ties: Ties) -> Profile:
    """Each node's place in the network, its activity and its plainer attributes, as normal scores."""
    parts = [structural_features(dataset.network)]
    for own in (dataset.activity(), _plain_attributes(dataset.attributes) if dataset.attributes else None):
        if own:
            around = ties.average(normal_scores(own.values))
            phrases = tuple((f"its typical contact {low}", f"its typical contact {high}") for low, high in own.phrases)
            parts += [own, Features(around, tuple(f"contacts' {name}" for name in own.names), phrases)]
    values = np.hstack([normal_scores(part.values) for part in parts])
    names, phrases = sum((part.names for part in parts), ()), sum((part.phrases for part in parts), ())
    return Profile(values, names, phrases, len(parts[0].names))


def _joint_view(described: Profile, ties: Ties, position: Floats) -> Floats:
    """Each block has a set length, so that the one with the most columns does not drown the others."""
    place, own = np.hsplit(described.values, [described.structural])
    incoming, outgoing = (side or ties.both for side in (ties.incoming, ties.outgoing))
    contacts = [_contact_coordinates(incoming.unweighted(), outgoing.unweighted(), ties.network.directed)]
    if ties.network.weighted:  # who the contacts are and how much passes between them tell different things
        contacts.append(_contact_coordinates(incoming, outgoing, ties.network.directed))
    length = (1 if own.size else 0.56) / np.sqrt(len(contacts))
    blocks = [(place, 0.5), (own, 0.5)] if own.size else [(place, 0.6), (position, 0.6)]
    blocks += [(values, length) for values in contacts]
    return np.hstack([_balanced(values) * np.float32(length) for values, length in blocks])


def _plain_attributes(attributes: Attributes) -> Features:
    """The measurements, and the commonest categories."""
    numbers, names = attributes.numbers[:, :MOST_PROFILE_ATTRIBUTES], attributes.number_names[:MOST_PROFILE_ATTRIBUTES]
    phrases = [(f"has low {name}", f"has high {name}") for name in names]
    gappy = np.flatnonzero(np.isnan(numbers).mean(axis=0) > 0.02)
    phrases += [(f"has a known {names[column]}", f"has no {names[column]}") for column in gappy]
    filled = np.bincount(attributes.indicators.indices, minlength=len(attributes.indicator_names))
    common = np.argsort(-filled, kind="stable")[: MOST_PROFILE_ATTRIBUTES // 2 if attributes.categories else 0]
    having = [attributes.indicator_names[column].replace(" is ", " ", 1) for column in common]
    phrases += [(f"does not have {name}", f"has {name}") for name in having]
    values = np.hstack([numbers, np.isnan(numbers[:, gappy]), attributes.indicators[:, common].toarray()])
    return Features(values, (*names, *(high for _, high in phrases[len(names) :])), tuple(phrases))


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


def _contact_coordinates(incoming: Adjacency, outgoing: Adjacency, directed: bool) -> Floats:
    """Who links to each node and, counting for less, whom it links to, in their leading directions."""

    def shared(columns: Floats) -> Floats:
        same_sources = incoming @ (outgoing @ columns)
        return same_sources + OUTGOING_WEIGHT * (outgoing @ (incoming @ columns)) if directed else same_sources

    vectors, sizes = leading_directions(shared, incoming.size, min(COMMUNITY_RANK, incoming.size), 3)
    return vectors * np.sqrt(sizes, dtype=np.float32)


def _balanced(values: Floats) -> Floats:
    """Centred, with rows of length 1 on average."""
    values = values - values.mean(axis=0)
    return np.ascontiguousarray(values / (np.sqrt((values**2).sum(axis=1).mean()) + 1e-20))


def unit_rows(values: Floats) -> Floats:
    return (values / (np.linalg.norm(values, axis=1, keepdims=True) + 1e-9)).astype(np.float32)
