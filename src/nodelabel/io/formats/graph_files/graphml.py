"""GraphML, as Gephi, Cytoscape, yEd, igraph and networkx write it. Nested graphs are flattened."""

import re
from typing import NamedTuple

from nodelabel.io.formats.graph_files.markup import NUMBER_TYPES, Element, Markup, without_nan
from nodelabel.io.formats.graph_files.parts import Attributes, GraphFile, Parts


class _Key(NamedTuple):
    name: str
    domain: str = "all"
    is_number: bool = False
    is_drawing: bool = False


def read(name: str, text: str, weight: str | None) -> GraphFile:
    reader = _Reader(Parts(name, "GraphML", len(text)))
    starts = {tag: getattr(reader, f"start_{tag}") for tag in ("key", "graph", "node", "edge", "data", "hyperedge")}
    starts |= {"port": lambda _: reader.owners.append((Attributes(), 0))}  # its data is not its node's
    starts |= {"default": lambda _: reader.listen(), "NodeLabel": lambda _: reader.listen()}
    ends = {"node": reader.end_owner, "edge": reader.end_owner, "port": reader.end_owner, "graph": reader.end_graph}
    reader.parse(
        text,
        starts,
        ends | {"data": reader.end_data, "default": reader.end_default, "NodeLabel": reader.end_drawn_label},
    )
    parts = reader.parts
    names = "name" if "name" in parts.node_attributes.values else "label"
    # igraph, yEd and others number the nodes n0, n1, ... afresh on each export.
    return parts.finish(weight, names, by_name=all(re.fullmatch(r"n\d+(::n\d+)*", node) for node in parts.nodes))


class _Reader(Markup):
    def __init__(self, parts: Parts) -> None:
        super().__init__(parts)
        self.keys: dict[str, _Key] = {}
        self.key = _Key("")  # the one being declared, or given a value
        self.owners: list[tuple[Attributes, int]] = []  # the open graphs, nodes and edges
        self.graphs = 0
        self.directed: list[bool] = []  # the default of each open graph

    def start_key(self, element: Element) -> None:
        key = element.get("id", "")
        is_number, is_drawing = element.get("attr.type") in NUMBER_TYPES, "yfiles.type" in element
        self.key = _Key(element.get("attr.name") or key, element.get("for", "all"), is_number, is_drawing)
        self.keys[key] = self.key

    def end_default(self) -> None:
        value = self._value()
        for domain, attributes in ("node", self.parts.node_attributes), ("edge", self.parts.edge_attributes):
            if self.key.domain in (domain, "all") and not self.key.is_drawing:
                attributes.defaults[self.key.name] = value

    def start_graph(self, element: Element) -> None:
        if not self.owners:
            self.graphs += 1
            if self.graphs > 1:
                raise self.parts.error(self.line, "a second graph begins. Save each graph in a file of its own.")
            self.parts.directed = element.get("edgedefault", "").lower() == "directed"
        default = element.get("edgedefault", "").lower()
        self.directed.append(default == "directed" if default else any(self.directed[-1:]))
        self.owners.append((Attributes(), 0))

    def end_graph(self) -> None:
        self.directed.pop()
        self.end_owner()

    def start_node(self, element: Element) -> None:
        self.owners.append((self.parts.node_attributes, self.parts.add_node(element.get("id", ""), self.line)))

    def start_edge(self, element: Element) -> None:
        edge = self.parts.add_edge(element.get("source", ""), element.get("target", ""), self.line)
        self.owners.append((self.parts.edge_attributes, edge))
        if "directed" in element:
            self.parts.own_directions[edge] = element["directed"].lower() in ("true", "1")
        elif len(self.directed) > 1:
            self.parts.own_directions[edge] = self.directed[-1]

    def start_hyperedge(self, element: Element) -> None:
        raise self.parts.error(self.line, "hyperedges cannot be read. Replace each by edges between its nodes.")

    def end_owner(self) -> None:
        self.owners.pop()

    def start_data(self, element: Element) -> None:
        key = element.get("key", "")
        self.key = self.keys.get(key) or _Key(key)
        self.listen()

    def end_data(self) -> None:
        value = self._value()
        if self.owners and not self.key.is_drawing:
            attributes, item = self.owners[-1]
            attributes.values[self.key.name][item] = value

    def end_drawn_label(self) -> None:
        """yEd keeps a node's name inside its drawing."""
        if self.owners and (label := self.heard().strip()):
            attributes, item = self.owners[-1]
            attributes.values["label"].setdefault(item, label)

    def _value(self) -> str:
        return without_nan(self.heard()) if self.key.is_number and self.key.domain == "node" else self.heard()
