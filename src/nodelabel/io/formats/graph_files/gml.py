"""GML: nested lists of keys and values. Repeated edges are fine, whether or not the file says "multigraph"."""

import html
import re

from nodelabel.io.formats.graph_files.markup import without_nan
from nodelabel.io.formats.graph_files.parts import GraphFile, Parts

_ITEM = re.compile(
    r"""\s*+(?: (?P<key>[^\W\d][\w.-]*+) \s*+ (?: (?P<open>\[) | "(?P<text>[^"]*+)" | (?P<word>[^\s\[\]"]++) )
              | (?P<close>\]) | \#.* | (?P<other>\S) | \Z )""",
    re.VERBOSE,
)
_ENTITY = re.compile(r"&#?\w{1,32};")


def read(name: str, text: str, weight: str | None) -> GraphFile:
    parts = Parts(name, "GML", len(text), lambda place: text.count("\n", 0, place) + 1)
    path: list[str] = []  # the keys of the open lists
    record: dict[str, str] = {}
    graphs = place = 0
    for item in _ITEM.finditer(text):
        key, kind, depth = item["key"], item.lastgroup, len(path)
        if kind == "open":
            path.append(key.lower())
            graphs += path == ["graph"]
            if graphs > 1:
                raise parts.error(item.start("key"), "a second graph begins. Save each graph in a file of its own.")
            if depth == 1:
                record, place = {}, item.start("key")
        elif kind in ("text", "word"):
            value = item[kind]
            if depth == 2:
                record[key] = _ENTITY.sub(lambda found: html.unescape(found[0]), value) if "&" in value else value
            elif key == "directed" and path == ["graph"]:
                parts.directed = value.lower() in ("1", "true")
        elif kind == "close" and path:
            if depth == 2 and path[0] == "graph":
                _add(parts, path[1], record, place)
            path.pop()
        elif kind:
            found = text[item.start(kind) :][:30].partition("\n")[0]
            raise parts.error(item.start(kind), f"{found!r} is not GML. Check the quotes and brackets up to here.")
    if path:
        raise parts.error(len(text.rstrip()), f"the file ends inside {path[-1]!r}. It may be cut off: copy it again.")
    return parts.finish(weight, "name" if "name" in parts.node_attributes.values else "label", by_name=True)


def _add(parts: Parts, kind: str, record: dict[str, str], place: int) -> None:
    if kind == "node":
        node = parts.add_node(record.pop("id", ""), place)
        for key, value in record.items():
            parts.node_attributes.values[key][node] = value if key in ("label", "name") else without_nan(value)
    elif kind == "edge":
        edge = parts.add_edge(record.pop("source", ""), record.pop("target", ""), place)
        if "directed" in record:
            parts.own_directions[edge] = record.pop("directed").lower() in ("1", "true")
        for key, value in record.items():
            parts.edge_attributes.values[key][edge] = value
