"""Views of each node's own attributes, and of those around it."""

from __future__ import annotations

from itertools import chain

import numpy as np

from nodelabel.core.arrays import Floats
from nodelabel.core.threads import side_by_side
from nodelabel.graph.spectral import leading_directions, principal_components
from nodelabel.methods.auto.encoded import Attributes
from nodelabel.methods.auto.gaussian import GaussianFeatures
from nodelabel.methods.auto.lookalikes import Lookalikes
from nodelabel.methods.auto.ties import Ties
from nodelabel.methods.auto.view import View, balanced, unit_rows
from nodelabel.validation.normal_scores import normal_scores

ATTRIBUTE_RANK, TOPIC_RANK = 256, 40
MOST_ATTRIBUTE_CELLS = 64_000_000
SMOOTHING_STEPS, SMOOTHING_FADE = 8, 0.9
FEWEST_CENTRES, MOST_CENTRES = 64, 512
KERNEL_PENALTIES = (0.03, 0.1, 0.3, 1.0, 3.0)
SHARPNESS = 1.0


def attribute_views(attributes: Attributes, ties: Ties) -> list[View]:
    own = _coordinates(attributes)
    return list(chain(*side_by_side(lambda: _own_views(own), lambda: _nearby_views(own, ties))))


def _own_views(own: Floats) -> list[View]:
    """These leave out the network, which would only blur them where it says little."""
    centres = min(MOST_CENTRES, MOST_ATTRIBUTE_CELLS // 2 // len(own))
    alike = Lookalikes.of(unit_rows(principal_components(own, TOPIC_RANK)))
    linear = View("attributes", own, pull=6, lookalikes=alike, starts_pattern=centres < FEWEST_CENTRES)
    if linear.starts_pattern:
        return [linear]
    curved = balanced(GaussianFeatures.of(own, centres, SHARPNESS, np.random.default_rng(0))(own))
    return [linear, View("attribute kernel", curved, KERNEL_PENALTIES, starts_pattern=True)]


def _nearby_views(own: Floats, ties: Ties) -> list[View]:
    step, nearby, root = own, own.copy(), np.sqrt(ties.strength + 1)
    for length in range(1, SMOOTHING_STEPS + 1):
        step = step / root
        step = (ties.both @ step + step) / root
        nearby += SMOOTHING_FADE**length * step
    nearby = unit_rows(nearby)
    topics = unit_rows(principal_components(nearby, TOPIC_RANK))
    return [
        View("contacts' attributes", unit_rows(ties.average(own))),
        View("attributes nearby", nearby, pull=6),
        View("topics", topics, (1.0,), lookalikes=Lookalikes.of(topics)),
    ]


def _coordinates(attributes: Attributes) -> Floats:
    """Measurements as normal scores, and categories or words weighted by rarity, cut to their leading directions.

    Each column of a table counts alike. A matrix's words together count as much as its measurements together.
    """
    size = len(attributes.numbers)
    rank = int(np.clip(MOST_ATTRIBUTE_CELLS // size // 4, 16, ATTRIBUTE_RANK))
    columns = len(attributes.categories) or max(attributes.numbers.shape[1], 1)
    numbers = normal_scores(attributes.numbers) / np.float32(np.sqrt(columns))
    words = attributes.indicators.astype(np.float32)
    words.eliminate_zeros()
    if words.nnz:  # a word's tenth use says less than its first
        words.data = np.sign(words.data) * np.log1p(np.abs(words.data) / np.median(np.abs(words.data)))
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
    return balanced(np.hstack(parts))
