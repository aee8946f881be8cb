"""Edges as every reader hands them on."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from nodelabel.core.arrays import Floats, Ints
from nodelabel.io.table import Table

WEIGHT_NAMES = frozenset(
    [
        "weight",
        "weights",
        "edgeweight",
        "w",
        "wt",
        "value",
        "count",
        "n",
        "strength",
        "frequency",
        "freq",
        "score",
        "similarity",
        "amount",
        "volume",
        "total",
        "messages",
        "emails",
        "calls",
        "interactions",
    ]
)
LARGEST_WEIGHT = 1e100  # sums and squares must stay finite


@dataclass(frozen=True, eq=False)
class EdgeList:
    """Edges as they were given, with repeats and self-loops."""

    name: str
    ids: pa.Array
    source: Ints
    target: Ints
    weight: Floats | None = None
    directed: bool | None = None  # as the input declares
    node_table: Table | None = None  # node attributes; row i describes ids[i]


def first_bad_weight(weights: Floats) -> int | None:
    if not len(weights) or (weights.min() >= 0 and weights.max() <= LARGEST_WEIGHT):
        return None
    return int(np.argmin((weights >= 0) & (weights <= LARGEST_WEIGHT)))
