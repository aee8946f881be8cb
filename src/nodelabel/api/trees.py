"""`spanning_tree`: the five kinds of spanning tree, on their own."""

from __future__ import annotations

from typing import Unpack

import numpy as np
import pyarrow as pa

from nodelabel.core.seeds import check_seed
from nodelabel.dataset.load import load
from nodelabel.dataset.options import ReadOptions, Source
from nodelabel.graph.trees.kinds import draw_edges
from nodelabel.results.overview import Overview
from nodelabel.results.tables import SpanningTree


def spanning_tree(
    data: Source,
    kind: str = "mst",
    *,
    algorithm: str = "wilson",
    seed: int | np.random.Generator | None = 0,
    **options: Unpack[ReadOptions],
) -> SpanningTree:
    """A spanning tree of each component. Weights are similarities, and direction is ignored.

    `kind` is one of:

    - "mst": the greatest total weight, which is the least total length 1/weight; ties are broken at random.
    - "rwst": random, with probability proportional to the product of its weights.
    - "nwst": uniformly random; its edges keep their weights.
    - "dfst": depth-first from a random root, to neighbours drawn in proportion to weight.
    - "spst": a shortest-path tree whose diameter is at most twice the least possible.

    `algorithm` is "wilson" or "broder", for "rwst" and "nwst". To draw many trees, `load` the data once and pass
    one Generator as `seed`; None gives a different tree each time.

    >>> sorted(spanning_tree([("a", "b", 5), ("b", "c", 3), ("a", "c", 1)]).table["weight"].to_pylist())
    [3.0, 5.0]
    """
    if not isinstance(seed, np.random.Generator | None):
        check_seed(seed)
    dataset = load(data, **options)
    edges, ids = draw_edges(dataset, kind, np.random.default_rng(seed), algorithm), dataset.network.ids
    table = pa.table([ids.take(edges.source), ids.take(edges.target), edges.weight], ["source", "target", "weight"])
    return SpanningTree(table, Overview.of(dataset), kind, len(ids) - len(edges.source), edges, dataset)
