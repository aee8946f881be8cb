"""Views of each node's place in the network: its communities, its position and its contacts."""

from __future__ import annotations

from itertools import chain

import numpy as np

from nodelabel.core.arrays import Floats
from nodelabel.core.threads import side_by_side
from nodelabel.dataset.dataset import Dataset
from nodelabel.graph.landmarks import landmark_coordinates
from nodelabel.graph.spectral import communities
from nodelabel.methods.auto.contacts import audience_coordinates, contact_coordinates
from nodelabel.methods.auto.lookalikes import Lookalikes
from nodelabel.methods.auto.profile import Profile
from nodelabel.methods.auto.ties import Ties
from nodelabel.methods.auto.view import View, balanced, unit_rows

COMMUNITY_RANK = 128
LANDMARKS, LANDMARK_RANK = 256, 48
MOST_WORK_FOR_COMMUNITIES = 4_000_000  # edges + 10 * nodes


def network_views(dataset: Dataset, ties: Ties, described: Profile) -> list[View]:
    if not 0 < len(ties.both.indices) <= MOST_WORK_FOR_COMMUNITIES - 10 * ties.both.size:
        return []
    return list(chain(*side_by_side(lambda: _community_views(ties), lambda: _position_views(dataset, described, ties))))


def _community_views(ties: Ties) -> list[View]:
    vectors, sizes = communities(ties.both, min(COMMUNITY_RANK, (ties.both.size + 1) // 2))
    values = unit_rows(vectors * sizes**2)
    return [View("communities", values, (0.5,), 10, Lookalikes.of(values))]


def _position_views(dataset: Dataset, described: Profile, ties: Ties) -> list[View]:
    position = unit_rows(landmark_coordinates(ties.both, LANDMARKS, LANDMARK_RANK))
    joint = _joint_view(dataset, described, ties, position)
    return [View("landmarks", position, (0.7,)), View("profile and contacts", joint)]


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
    return np.hstack([balanced(values) * np.float32(length) for values, length in blocks if values.size])
