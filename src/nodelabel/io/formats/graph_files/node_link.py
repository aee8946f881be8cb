"""Graphs in JSON: a list of nodes and a list of edges, as D3, networkx, Cytoscape, vis.js and graphology write them."""

import json
from collections.abc import Mapping
from typing import Any

from nodelabel.io.formats.frames import spell
from nodelabel.io.formats.graph_files.parts import GraphFile, Parts

_ENDS = (("source", "target"), ("from", "to"))
_NESTED = ("data", "attributes", "metadata", "properties")


def read(name: str, text: str, weight: str | None) -> GraphFile | None:
    """None for JSON that is no graph, which may be a table."""
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return from_document(name, document, weight, len(text))


def from_document(name: str, document: Any, weight: str | None, size: int = 0) -> GraphFile | None:
    """As `read`, from parsed JSON. Messages count the nodes and the edges from 1, each in their own list."""
    if not isinstance(document, dict):
        return None
    inner = (document, *(document.get(key) for key in ("elements", "graph")))
    graph = next((part for part in inner if isinstance(part, Mapping) and _edges(part) is not None), None)
    if graph is None:
        return None
    parts = Parts(name, "node-link JSON", size, place_word="entry")
    options = graph.get("options")
    parts.directed = graph.get("directed") is True or (isinstance(options, dict) and options.get("type") == "directed")
    listed = graph.get("nodes") or []
    if isinstance(listed, Mapping):
        listed = [_flat(node) | {"id": key} for key, node in listed.items()]
    nodes, edges = [_flat(node) for node in listed], [_flat(edge) for edge in _edges(graph) or ()]
    ends = next((pair for pair in _ENDS if edges and pair[0] in edges[0]), _ENDS[0])
    key = _id_key(nodes, [edge.get(end) for edge in edges for end in ends])
    for place, node in enumerate(nodes):
        parts.add_node(spell(node.pop(key, None)) if key else str(place), place + 1)
        for attribute, value in node.items():
            parts.node_attributes.values[str(attribute)][place] = spell(value)
    for place, edge in enumerate(edges):
        given = (edge.pop(end, None) for end in ends)
        source, target = (spell(end.get(key) if isinstance(end, dict) else end) for end in given)
        parts.add_edge(source, target, place + 1)
        for attribute, value in edge.items():
            if value is not None and attribute not in ("id", "key"):
                parts.edge_attributes.values[str(attribute)][place] = spell(value)
    names = next((name for name in ("name", "id", "label") if name in parts.node_attributes.values), None)
    return parts.finish(weight, names, by_name=key is None or "SUID" in parts.node_attributes.values)


def _edges(graph: Mapping[str, Any]) -> list[Any] | None:
    if isinstance(lists := graph.get("adjacency"), list) and isinstance(nodes := graph.get("nodes"), list):
        pairs = zip(map(_flat, nodes), lists, strict=False)
        ends = [(node.get("id"), _flat(edge)) for node, row in pairs if isinstance(row, list) for edge in row]
        listed = [edge | {"source": source, "target": edge.get("id")} for source, edge in ends]
        is_directed = graph.get("directed") is True  # otherwise each edge is listed from both of its ends
        return [edge for edge in listed if is_directed or spell(edge["source"]) <= spell(edge["target"])]
    for key in ("links", "edges"):
        edges = graph.get(key)
        if isinstance(edges, list) and (isinstance(edges[0], dict | list) if edges else "nodes" in graph):
            return edges
    return None


def _flat(item: Any) -> dict[str, Any]:
    if isinstance(item, list):
        return dict(zip(("source", "target", "weight"), item, strict=False))
    if not isinstance(item, dict):
        return {"id": item}
    nested = [item[key] for key in _NESTED if isinstance(item.get(key), dict)]
    own = {key: value for key, value in item.items() if not (key in _NESTED and isinstance(value, dict))}
    return {key: value for part in (*nested, own) for key, value in part.items()}


def _id_key(nodes: list[dict[str, Any]], ends: list[Any]) -> str | None:
    """What the edges call the nodes by. None is their place in the list, as in early D3."""
    keys = [key for key in ("id", "key", "name") if nodes and key in nodes[0]]
    named = {spell(end) for end in ends if not isinstance(end, dict)}
    fitting = next((key for key in keys if named <= {spell(node.get(key)) for node in nodes}), None)
    are_places = {spell(end) for end in ends} <= set(map(str, range(len(nodes))))
    return fitting or (None if are_places else next(iter(keys), "id"))
