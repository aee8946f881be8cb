"""Graphs that are already in memory: networkx, igraph and SciPy."""

from typing import Any

import numpy as np
import pyarrow as pa

from nodelabel.core.errors import InputError
from nodelabel.io import cells
from nodelabel.io.edge_list import LARGEST_WEIGHT, EdgeList, first_bad_weight
from nodelabel.io.formats.frames import column_of, library_of, spell
from nodelabel.io.ids import number_ids, sort_ids
from nodelabel.io.table import Table


def edges_from_object(graph: Any, weight: str | None) -> EdgeList | None:
    """None if the object is not a graph. `weight` is the edge attribute that the user named."""
    libraries = library_of(graph)
    if "networkx" in libraries and hasattr(graph, "is_directed"):
        number = {node: index for index, node in enumerate(graph)}
        rows = list(graph.edges(data=weight or "weight"))
        ends = [(number[source], number[target]) for source, target, _ in rows]
        keys = dict.fromkeys(key for _, values in graph.nodes(data=True) for key in values)
        attributes = {str(key): [value for _, value in graph.nodes(data=key)] for key in keys}
        return _from_parts(list(graph), ends, [row[2] for row in rows], weight, graph.is_directed(), attributes)
    if "igraph" in libraries:
        attributes = {key: graph.vs[key] for key in graph.vs.attributes()}
        nodes = attributes.pop("name", None) or attributes.pop("_nx_name", None) or list(range(graph.vcount()))
        weights = graph.es[weight or "weight"] if (weight or "weight") in graph.es.attributes() else []
        return _from_parts(nodes, graph.get_edgelist(), weights, weight, graph.is_directed(), attributes)
    if "scipy" in libraries and hasattr(graph, "tocoo"):
        return _from_matrix(graph, weight)
    return None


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
    return _checked(EdgeList("the graph", ids, pairs[:, 0], pairs[:, 1], weight, directed, node_table))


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
    return _checked(EdgeList("the matrix", ids, entries.row[keep], entries.col[keep], weight, directed))


def _checked(edges: EdgeList) -> EdgeList:
    if edges.weight is not None and (edge := first_bad_weight(edges.weight)) is not None:
        source, target = (edges.ids[end[edge]].as_py() for end in (edges.source, edges.target))
        raise InputError(
            f"In {edges.name}, the edge {source!r} to {target!r} has the weight {edges.weight[edge]}, which is not a "
            f"number from 0 to {LARGEST_WEIGHT:g}. Correct it, or ignore weights with weight_column='none'."
        )
    return edges
