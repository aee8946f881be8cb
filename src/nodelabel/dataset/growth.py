"""Nodes that have no edge, but attributes or a row that asks for them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.adjacency import Adjacency
from nodelabel.core.arrays import Ints
from nodelabel.core.graph import Kinds, renumbered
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
    network, size, kinds = dataset.network, dataset.size, dataset.kinds
    every = pa.concat_arrays([network.ids, sort_ids(new, [])[0]])
    if kinds:
        codes = np.append(
            kinds.codes, np.full(len(new), np.bincount(kinds.codes[nodes[nodes >= 0]], minlength=1).argmax())
        )
        for code, kind in enumerate(kinds.names):
            if kind in dataset.reading.prefixed:
                codes[size:][np.asarray(pc.starts_with(every[size:], f"{kind}:"))] = code
        kinds = replace(kinds, codes=codes)
    # The old nodes must keep their order, or the rows of each matrix would need sorting again.
    order = next(
        order for order in _orders(every, kinds, dataset.reading.prefixed) if (np.diff(order[order < size]) > 0).all()
    )
    number = np.empty(len(order), np.int32)
    number[order] = np.arange(len(order))
    is_new, old, ordered = order >= size, order.clip(max=size - 1), every.take(order)

    def moved(matrix: Adjacency) -> Adjacency:
        starts = np.append(0, np.where(is_new, 0, matrix.degrees[old]).cumsum())
        return Adjacency(starts, look_up(number, matrix.indices), matrix.weights)

    counts, degrees = dataset.reading.counts, None if network.full_degrees is None else network.degrees[old] * ~is_new
    grown = replace(
        dataset,
        network=Network(ordered, moved(network.adjacency), network.outgoing and moved(network.outgoing), degrees),
        attributes=dataset.attributes
        and {name: own.take(old).blanked(is_new) for name, own in dataset.attributes.items()},
        kinds=kinds and replace(kinds, codes=kinds.codes[order]),
        relations=renumbered(dataset.relations, number),
        reading=replace(dataset.reading, counts=counts | {ADDED: counts.get(ADDED, 0) + len(new)}),
    )
    return grown, find_nodes(grown, ids)


def _orders(ids: pa.Array, kinds: Kinds | None, prefixed: tuple[str, ...]) -> Iterator[Ints]:
    """The orders that readers give the nodes: by kind and id, by id, and as they come."""

    def by_id(own: pa.Array) -> Ints:
        return np.argsort(sort_ids(own, [np.arange(len(own), dtype=np.int32)])[1][0])

    if kinds:
        groups = [np.flatnonzero(kinds.codes == code) for code in range(len(kinds.names))]
        starts = [(len(kind) + 1) * (kind in prefixed) for kind in kinds.names]
        bare = (pc.utf8_slice_codeunits(ids.take(nodes), start) for nodes, start in zip(groups, starts, strict=True))
        yield np.concatenate([nodes[by_id(own)] for nodes, own in zip(groups, bare, strict=True) if len(nodes)])
    yield by_id(ids)
    yield np.arange(len(ids))
