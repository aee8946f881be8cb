"""Nodes that have no edge, but attributes or a row that asks for them."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.adjacency import Adjacency
from nodelabel.core.arrays import Ints
from nodelabel.core.graph import renumbered
from nodelabel.core.network import Network
from nodelabel.dataset.dataset import Dataset
from nodelabel.dataset.nodes import find_nodes, resolve_aliases
from nodelabel.io.cells import without_float_marks
from nodelabel.io.ids import look_up, sort_ids
from nodelabel.io.transactions import DROPPED

ADDED = "nodes_without_edges_added"


def with_nodes(
    dataset: Dataset, ids: pa.ChunkedArray, nodes: Ints, wanted: np.ndarray | None = None
) -> tuple[Dataset, Ints]:
    """The dataset with a node for each `wanted` id that has none, and the node of each id in it.

    `nodes` holds the node of each id so far, or -1. A new one is of the kind that it starts with, or else of that
    of most of the others.
    """
    new = resolve_aliases(ids.filter((nodes < 0) if wanted is None else (nodes < 0) & wanted), dataset.aliases)
    new = pc.unique(new if without_float_marks(ids) is ids else without_float_marks(new)).cast(pa.large_string())
    new = new.filter(pc.invert(pc.is_in(new, pa.array(["", DROPPED]))))
    if not len(new):
        return dataset, nodes
    network, size = dataset.network, dataset.size
    every = pa.concat_arrays([network.ids, sort_ids(new, [])[0]])
    ordered, (number,) = sort_ids(every, [np.arange(len(every), dtype=np.int32)])
    if (np.diff(number[:size]) < 0).any():  # the rows of a matrix must keep their order
        ordered, number = every, np.arange(len(every), dtype=np.int32)
    old = np.argsort(number)
    is_new, old = old >= size, old.clip(max=size - 1)

    def moved(matrix: Adjacency) -> Adjacency:
        starts = np.append(0, np.where(is_new, 0, matrix.degrees[old]).cumsum())
        return Adjacency(starts, look_up(number, matrix.indices), matrix.weights)

    kinds, counts = dataset.kinds, dataset.reading.counts
    if kinds:
        usual = np.bincount(kinds.codes[nodes[nodes >= 0]], minlength=1).argmax()
        codes = np.where(is_new, usual, kinds.codes[old])
        for code, kind in enumerate(kinds.names):
            if kind in dataset.reading.prefixed:
                codes[is_new & np.asarray(pc.starts_with(ordered, f"{kind}:"))] = code
        kinds = replace(kinds, codes=codes)
    grown = replace(
        dataset,
        network=Network(ordered, moved(network.adjacency), network.outgoing and moved(network.outgoing)),
        attributes=dataset.attributes
        and {name: own.take(old).blanked(is_new) for name, own in dataset.attributes.items()},
        kinds=kinds,
        relations=renumbered(dataset.relations, number),
        reading=replace(dataset.reading, counts=counts | {ADDED: counts.get(ADDED, 0) + len(new)}),
    )
    return grown, find_nodes(grown, ids)
