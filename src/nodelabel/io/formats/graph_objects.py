"""Graphs that are already in memory: networkx, igraph and SciPy."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from nodelabel.core.errors import InputError
from nodelabel.io import cells
from nodelabel.io.edge_list import (
    LARGEST_WEIGHT,
    EdgeList,
    are_signed,
    first_bad_weight,
    read_relations,
    relation_attribute,
)
from nodelabel.io.formats.frames import column_of, library_of, spell
from nodelabel.io.ids import number_ids, sort_ids
from nodelabel.io.table import Table


def edges_from_object(graph: Any, weight: str | None, relation: str | None = None) -> EdgeList | None:
    """None if the object is not a graph. `weight` and `relation` are the edge attributes that the user named."""
    libraries = library_of(graph)
    if "networkx" in libraries and hasattr(graph, "is_directed"):
        number = {node: index for index, node in enumerate(graph)}
        rows = list(graph.edges(data=True))
        ends = [(number[source], number[target]) for source, target, _ in rows]
        attributes = _by_attribute([values for _, values in graph.nodes(data=True)])
        of_edges = _by_attribute([values for _, _, values in rows])
        if graph.is_multigraph() and all(isinstance(key, str) for *_, key in graph.edges(keys=True)):
            of_edges.setdefault("kind", [key for *_, key in graph.edges(keys=True)])
        if all(isinstance(node, tuple) and len(node) == 2 and isinstance(node[0], str) for node in graph):
            attributes.setdefault("type", [kind for kind, _ in graph])
        edges = _from_parts(
            list(graph), ends, of_edges.get(weight or "weight", []), weight, graph.is_directed(), attributes
        )
        return _with_relation(edges, of_edges, relation)
    if "igraph" in libraries:
        attributes = {key: graph.vs[key] for key in graph.vs.attributes()}
        nodes = attributes.pop("name", None) or attributes.pop("_nx_name", None) or list(range(graph.vcount()))
        of_edges = {key: graph.es[key] for key in graph.es.attributes()}
        weights = of_edges.get(weight or "weight", [])
        edges = _from_parts(nodes, graph.get_edgelist(), weights, weight, graph.is_directed(), attributes)
        return _with_relation(edges, of_edges, relation)
    if "scipy" in libraries and hasattr(graph, "tocoo"):
        return _from_matrix(graph, weight)
    return None


def _by_attribute(items: list[dict[Any, Any]]) -> dict[str, list[Any]]:
    keys = dict.fromkeys(key for values in items for key in values)
    return {str(key): [values.get(key) for values in items] for key in keys}


def _with_relation(edges: EdgeList, attributes: dict[str, list[Any]], chosen: str | None) -> EdgeList:
    if chosen not in (None, "none", *attributes):
        raise InputError(f"No edge of the graph has the attribute {chosen!r}. Check `relation_column`.")
    if (name := chosen or relation_attribute(attributes)) not in attributes:
        return edges
    names = pa.chunked_array([list(map(spell, attributes[name]))], pa.large_string())
    return replace(edges, relation=read_relations(names))


def _from_parts(
    nodes: list[Any],
    ends: list[tuple[int, int]],
    weights: list[Any],
    weight_name: str | None,
    directed: bool,
    attributes: dict[str, list[Any]],
) -> EdgeList:
    names = cells.as_ids(cells.as_text(pa.array([spell(node) for node in nodes], pa.large_string())))
    cells.refuse_rounded(names, "the graph")
    cells.refuse_rounded(pa.array([node for node in nodes if isinstance(node, np.float32)]), "the graph")
    ids, (number,) = sort_ids(*number_ids(names))
    pairs = number[np.array(ends, np.int64).reshape(-1, 2)]
    values = None
    if weight_name != "none" and any(weight is not None for weight in weights):
        values = Table("the graph's edges", pa.table({"weight": column_of([1 if w is None else w for w in weights])}))
    elif weight_name not in (None, "none"):
        raise InputError(f"No edge of the graph has the attribute {weight_name!r}. Check weight_column.")
    first = np.unique(number, return_index=True)[1]
    columns = {name: column_of(column).take(first) for name, column in attributes.items()}
    node_table = Table("the graph's nodes", pa.table(columns)) if columns else None
    weight = values.numbers("weight") if values else None
    return _checked(EdgeList("the graph", ids, pairs[:, 0], pairs[:, 1], weight, directed, node_table), weight_name)


def _from_matrix(matrix: Any, weight_name: str | None) -> EdgeList:
    """Node i is named "i". A symmetric matrix is undirected."""
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"The matrix has the shape {matrix.shape}. An adjacency matrix must be square.")
    rows = matrix.tocsr()
    directed = bool((rows != rows.T).nnz)
    entries = rows.tocoo()
    keep = slice(None) if directed else entries.row <= entries.col
    weight = (entries.data[keep] != 0 if weight_name == "none" else entries.data[keep]).astype(np.float64)
    ids = pa.array(np.arange(matrix.shape[0])).cast(pa.large_string())
    return _checked(EdgeList("the matrix", ids, entries.row[keep], entries.col[keep], weight, directed), weight_name)


def _checked(edges: EdgeList, weight_name: str | None) -> EdgeList:
    if edges.weight is None:
        return edges
    is_signed = weight_name is not None or are_signed(edges.weight, "weight")
    if (edge := first_bad_weight(np.abs(edges.weight) if is_signed else edges.weight)) is not None:
        source, target = (edges.ids[end[edge]].as_py() for end in (edges.source, edges.target))
        raise InputError(
            f"In {edges.name}, the edge {source!r} to {target!r} has the weight {edges.weight[edge]}, which is not a "
            f"number from 0 to {LARGEST_WEIGHT:g}. Correct it, or ignore weights with weight_column='none'."
        )
    return edges
