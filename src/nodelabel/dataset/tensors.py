"""PyTorch Geometric's Data and HeteroData, read through their attributes so that PyTorch is never imported."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from nodelabel.core.columns import Category
from nodelabel.core.errors import InputError, examples
from nodelabel.core.graph import Relation
from nodelabel.dataset.assembly import UNTYPED, Part
from nodelabel.dataset.dataset import NodeTable, Reading
from nodelabel.dataset.linked_tables import Linked
from nodelabel.dataset.options import ReadOptions
from nodelabel.dataset.relations import PLAIN, by_name, by_sign
from nodelabel.io.edge_list import first_bad_weight
from nodelabel.io.table import Table

KIND = "PyG graph"
MOST_EDGE_COLUMNS = 32
_USED = {
    "x",
    "y",
    "num_nodes",
    "train_mask",
    "val_mask",
    "test_mask",
    "edge_index",
    "edge_weight",
    "edge_attr",
    "edge_type",
}


def from_geometric(graph: Any, options: ReadOptions) -> Linked:
    """Node i of a kind is called "i"."""
    is_typed = hasattr(graph, "node_items")
    nodes = dict(graph.node_items()) if is_typed else {UNTYPED: graph}
    edges = dict(graph.edge_items()) if is_typed else {(UNTYPED, PLAIN, UNTYPED): graph}
    stores = {key: store.to_dict() for key, store in (*nodes.items(), *edges.items())}
    linked, sizes = (
        Linked(Reading("the graph", KIND)),
        {kind: int(store.num_nodes or 0) for kind, store in nodes.items()},
    )
    if unused := sorted({name for store in stores.values() for name in store} - _USED):
        linked.reading.notes.append(f"Attributes of the graph that are not used: {examples(unused, 20)}.")
    ends = {key: _ends(key, stores[key]) for key in edges}
    for (source, _, target), pair in ends.items():
        for kind, end in zip((source, target), pair, strict=True):
            sizes[kind] = max(sizes.get(kind, 0), int(end.max(initial=-1)) + 1)
    starts = dict(zip(sizes, np.cumsum([0, *sizes.values()]), strict=False))
    ids = {kind: pa.array(np.arange(size)).cast(pa.large_string()) for kind, size in sizes.items()}

    relations, seen = [], set()
    for key, (source, target) in ends.items():
        source, target = source + starts[key[0]], target + starts[key[2]]
        forward, backward = (np.sort(near << 32 | far).tobytes() for near, far in ((source, target), (target, source)))
        if key[0] != key[2] and backward in seen:  # PyG needs each relation once more, the other way round
            continue
        seen.add(forward)
        name = key[1] if [own[1] for own in ends].count(key[1]) == 1 and key[1] != "to" else "-".join(key)
        name = f"{key[0]}-{key[2]}" if key[1] == "to" else name
        directed = key[0] == key[2] and forward != backward
        linked.directed |= directed and not is_typed
        once = slice(None) if directed or key[0] != key[2] else source <= target
        relations += _relations(Relation(name, source, target, directed=directed), stores[key], once, options)
    codes = np.repeat(np.arange(len(sizes)), list(sizes.values()))
    linked.parts.append(Part("the graph", pa.concat_arrays(list(ids.values())), codes, tuple(sizes), relations))
    for kind in nodes:
        store, columns = stores[kind], {"node": ids[kind]}
        if "y" in store:
            columns["label"], linked.reading.main_kind = _labels(store, sizes[kind], linked.reading.notes), kind
        table = Table(f"the nodes {kind!r}" if is_typed else "the nodes", pa.table(columns))
        matrix = _array(store["x"]).reshape(sizes[kind], -1) if "x" in store else None
        linked.nodes.append(NodeTable(kind, table, "node", kind, held_out=("label",), matrix=matrix))
    return linked


def _array(tensor: Any) -> np.ndarray:
    if hasattr(tensor, "detach"):
        tensor = tensor.detach().cpu().to_dense()
        tensor = tensor.float() if "bfloat" in str(tensor.dtype) else tensor
    return np.asarray(tensor)


def _ends(key: tuple[str, str, str], store: Mapping[str, Any]) -> np.ndarray:
    ends = _array(store["edge_index"]) if "edge_index" in store else np.zeros(0)
    if ends.ndim != 2 or len(ends) != 2 or ends.min(initial=0) < 0:
        raise InputError(f"The graph's relation {key[1]!r} needs an edge_index: two rows of node numbers.")
    return ends.astype(np.int64)


def _relations(edges: Relation, store: Mapping[str, Any], once: Any, options: ReadOptions) -> list[Relation]:
    weight = (
        _array(store["edge_weight"]).ravel()
        if "edge_weight" in store and options.get("weight_column") != "none"
        else None
    )
    if weight is not None and first_bad_weight(np.abs(weight := weight.astype(np.float64))) is not None:
        raise InputError(
            "An edge_weight of the graph is missing or infinite. Correct it, or use `weight_column='none'`."
        )
    values = (
        _array(store["edge_attr"]).reshape(len(edges.source), -1).T
        if "edge_attr" in store and len(edges.source)
        else ()
    )
    columns = {
        f"edge attribute {place}": own.astype(np.float64) for place, own in enumerate(values[:MOST_EDGE_COLUMNS])
    }
    names = None
    if "edge_type" in store:
        types, codes = np.unique(_array(store["edge_type"])[once], return_inverse=True)
        names = Category(codes, tuple(f"type {number}" for number in types))
    listed = Relation(edges.name, edges.source, edges.target, weight, edges.directed, None, columns)[once]
    return [signed for relation in by_name(listed, names) for signed in by_sign(relation, relation.weight)]


def _labels(store: Mapping[str, Any], size: int, notes: list[str]) -> pa.Array:
    """Masks hide the labels of the test. Of several splits, the first counts."""
    y = _array(store["y"])
    if len(y := y.reshape(len(y) if y.ndim else 1, -1)) != size:  # a label of the whole graph
        return pa.nulls(size)
    is_known = ~np.isnan(y).all(axis=1) if y.dtype.kind == "f" else (y >= 0).any(axis=1)
    if masks := [_array(store[name]).reshape(size, -1)[:, 0] for name in ("train_mask", "val_mask") if name in store]:
        is_known &= np.any(masks, axis=0)
        notes.append("Of the graph's y, only the labels under train_mask and val_mask are known.")
    if y.shape[1] == 1:
        return pa.array(y[:, 0], mask=~is_known)
    if not np.isin(y[is_known & ~np.isnan(y).any(axis=1)], (0, 1)).all():
        return pa.nulls(size)
    starts = pa.array(np.append(0, (y == 1).sum(axis=1).cumsum()), pa.int32())
    return pa.ListArray.from_arrays(starts, np.nonzero(y == 1)[1], mask=pa.array(~is_known))
