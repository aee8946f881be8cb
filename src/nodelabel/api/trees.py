"""`spanning_tree`: the five kinds of spanning tree, on their own."""

from __future__ import annotations

from typing import Unpack

import numpy as np
import pyarrow as pa

from nodelabel.core.errors import InputError
from nodelabel.core.seeds import check_seed
from nodelabel.dataset.load import load
from nodelabel.dataset.options import ReadOptions, Source
from nodelabel.graph.trees.kinds import draw_edges
from nodelabel.graph.trees.streamed import read_forest
from nodelabel.results.overview import Overview
from nodelabel.results.tables import SpanningTree


def spanning_tree(
    data: Source,
    kind: str = "mst",
    *,
    algorithm: str = "wilson",
    seed: int | np.random.Generator | None = 0,
    stream: bool = False,
    **options: Unpack[ReadOptions],
) -> SpanningTree:
    """Draw a spanning tree of each component. Weights are similarities, and direction is ignored.

    Parameters
    ----------
    data : path or object
        As for `predict`. To draw many trees, `load` it once.
    kind : {"mst", "rwst", "nwst", "dfst", "spst"}, default "mst"
        "mst" has the greatest total weight. "rwst" is random, in proportion to the product of its weights, and
        "nwst" is uniformly random. "dfst" is depth-first from a random root. "spst" is a shortest-path tree
        whose diameter is at most twice the least possible.
    algorithm : {"wilson", "broder"}, default "wilson"
        The random walk that draws "rwst" and "nwst".
    seed : int, Generator or None, default 0
        To draw a different tree each time, pass the same Generator, or None.
    stream : bool, default False
        For "mst": read a table of edges a piece at a time, as `predict` can.
    **options
        The reading options.

    Returns
    -------
    SpanningTree
        The columns `source`, `target` and `weight`.

    Examples
    --------
    >>> sorted(spanning_tree([("a", "b", 5), ("b", "c", 3), ("a", "c", 1)]).table["weight"].to_pylist())
    [3.0, 5.0]
    """
    if not isinstance(seed, np.random.Generator | None):
        check_seed(seed)
    if stream and kind != "mst":
        raise InputError(f"`stream` builds the kind of tree 'mst', and not {kind!r}.")
    dataset = read_forest(data, options, seed) if stream else load(data, **options)
    edges, ids = draw_edges(dataset, kind, np.random.default_rng(seed), algorithm), dataset.network.ids
    table = pa.table([ids.take(edges.source), ids.take(edges.target), edges.weight], ["source", "target", "weight"])
    return SpanningTree(table, Overview.of(dataset), kind, len(ids) - len(edges.source), edges, dataset)
