"""Each node's own features, all of which can be named in a reason."""

from dataclasses import dataclass

import numpy as np

from nodelabel.core.graph import Features
from nodelabel.dataset.dataset import Dataset
from nodelabel.graph.structure import structural_features
from nodelabel.methods.auto.attribute_columns import AttributeColumns
from nodelabel.methods.auto.encoded import Attributes
from nodelabel.methods.auto.ties import Ties
from nodelabel.validation.normal_scores import normal_scores

MOST_MEASUREMENTS, MOST_CATEGORIES = 64, 32


@dataclass(frozen=True)
class Profile(Features):
    structural: int  # so many columns describe a node's place in the network; activity and attributes follow


def profile(dataset: Dataset, ties: Ties) -> Profile:
    """Each node's place in the network, its activity and its plainer attributes, as normal scores."""
    parts = [structural_features(dataset.network)]
    attributes = Attributes.of(dataset.attributes, dataset.size)
    for own in (dataset.activity(), _plain_attributes(attributes) if attributes else None):
        if own:
            around = ties.average(normal_scores(own.values))
            phrases = tuple((f"its typical contact {low}", f"its typical contact {high}") for low, high in own.phrases)
            parts += [own, Features(around, tuple(f"contacts' {name}" for name in own.names), phrases)]
    values = np.hstack([normal_scores(part.values) for part in parts])
    names, phrases = sum((part.names for part in parts), ()), sum((part.phrases for part in parts), ())
    return Profile(values, names, phrases, len(parts[0].names))


def _plain_attributes(attributes: Attributes) -> Features:
    columns = AttributeColumns.of(attributes, MOST_MEASUREMENTS, MOST_CATEGORIES if attributes.categories else 0)
    return Features(columns(np.arange(len(attributes.numbers))), columns.names, columns.phrases)
