"""GEXF, Gephi's format, in any version. Times are ignored: of a value that changes, the last one listed is kept."""

from nodelabel.io.formats.graph_files.markup import NUMBER_TYPES, Element, Markup, without_nan
from nodelabel.io.formats.graph_files.parts import Attributes, GraphFile, Parts


def read(name: str, text: str, weight: str | None) -> GraphFile:
    reader = _Reader(Parts(name, "GEXF", len(text)))
    tags = ("graph", "attributes", "attribute", "node", "edge", "attvalue")
    starts = {tag: getattr(reader, f"start_{tag}") for tag in tags} | {"default": lambda _: reader.listen()}
    reader.parse(text, starts, {"node": reader.end_owner, "edge": reader.end_owner, "default": reader.end_default})
    if reader.replaced:
        reader.parts.notes.append(f"Values that change over time, of which the last is used: {len(reader.replaced):,}.")
    return reader.parts.finish(weight, "label", by_name=False)


class _Reader(Markup):
    def __init__(self, parts: Parts) -> None:
        super().__init__(parts)
        self.attributes: dict[str, Attributes] = {"node": parts.node_attributes, "edge": parts.edge_attributes}
        self.titles: dict[tuple[str, str], tuple[str, bool]] = {}  # (domain, id): (title, is a number)
        self.domain, self.title = "node", ""  # of the attribute being declared
        self.owners: list[tuple[str, int]] = []  # the open nodes and edges
        self.declares_label = False
        self.replaced: set[tuple[str, int, str]] = set()

    def start_graph(self, element: Element) -> None:
        self.parts.directed = element.get("defaultedgetype", "").lower() == "directed"

    def start_attributes(self, element: Element) -> None:
        self.domain = element.get("class", "node")

    def start_attribute(self, element: Element) -> None:
        key = element.get("id", "")
        self.title = element.get("title") or key
        if self.domain == "edge" and "weight" in (key.lower(), self.title.lower()):
            self.title = "weight"  # as in Gephi, its values override an edge's own weight
        self.titles[self.domain, key] = self.title, element.get("type") in NUMBER_TYPES
        self.declares_label |= (self.domain, self.title) == ("node", "label")

    def end_default(self) -> None:
        self.attributes.get(self.domain, Attributes()).defaults[self.title] = self.heard()

    def start_node(self, element: Element) -> None:
        node = self.parts.add_node(element.get("id", ""), self.line)
        self.owners.append(("node", node))
        # A declared attribute of this name is data, where the node's own label is only what Gephi shows.
        if "label" in element and not self.declares_label:
            self.parts.node_attributes.values["label"][node] = element["label"]

    def start_edge(self, element: Element) -> None:
        edge = self.parts.add_edge(element.get("source", ""), element.get("target", ""), self.line)
        self.owners.append(("edge", edge))
        if "weight" in element:
            self.parts.edge_attributes.values["weight"][edge] = element["weight"]
        if "type" in element:
            self.parts.own_directions[edge] = element["type"].lower() == "directed"

    def end_owner(self) -> None:
        self.owners.pop()

    def start_attvalue(self, element: Element) -> None:
        if not self.owners:
            return
        domain, item = self.owners[-1]
        key, value = element.get("for") or element.get("id", ""), element.get("value", "")
        title, is_number = self.titles.get((domain, key), (key, False))
        values = self.attributes[domain].values[title]
        if values.get(item, value) != value:
            self.replaced.add((domain, item, title))
        values[item] = without_nan(value) if is_number and domain == "node" else value
