"""The text files of networkx: adjacency lists, and edge lists with a dict of data on each line."""

import re
from ast import literal_eval
from functools import cache

from nodelabel.io.formats.graph_files.parts import GraphFile, Parts

_EDGE_WITH_DATA = re.compile(r"([^\s,;]+)[\s,;]([^\s,;]+)[\s,;](\{.*\})")
_NUMPY_SCALAR = re.compile(r"np\.\w+\(([^()]*)\)")


def read(name: str, text: str, weight: str | None) -> GraphFile:
    lines = {number: line.strip() for number, line in enumerate(text.split("\n"), 1) if line.strip()}
    comments = [number for number, line in lines.items() if line.startswith("#")]
    for number in comments:
        del lines[number]
    has_data = bool(_EDGE_WITH_DATA.fullmatch(next(iter(lines.values()), "")))
    parts = Parts(name, "edge list" if has_data else "adjacency list", len(text))
    (_read_edges if has_data else _read_lists)(parts, lines)
    if comments:
        parts.notes.append(f"Lines that start with #, passed over as comments: {len(comments):,}.")
    return parts.finish(weight, None, by_name=False)


def _read_edges(parts: Parts, lines: dict[int, str]) -> None:
    @cache
    def data_of(typed: str) -> dict[object, object]:
        return dict(literal_eval(_NUMPY_SCALAR.sub(r"\1", typed)))

    for number, line in lines.items():
        found = _EDGE_WITH_DATA.fullmatch(line)
        source, target, typed = found.groups() if found else ("", "", "")
        try:
            data = data_of(typed)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            raise parts.error(number, f"{line[:60]!r} is not two nodes and a dict of plain values.") from None
        edge = parts.add_edge(source, target, number)
        for key, value in data.items():
            parts.edge_attributes.values[str(key)][edge] = str(value)


def _read_lists(parts: Parts, lines: dict[int, str]) -> None:
    separator = next((mark for mark in "\t,;" if any(mark in line for line in lines.values())), None)
    nodes: dict[str, int] = {}
    for number, line in lines.items():
        if line.endswith("}"):
            raise parts.error(number, "this is a multiline adjacency list. Save it with networkx.write_edgelist.")
        row = [cell.strip() for cell in line.split(separator) if cell.strip()]
        for node in row:
            nodes.setdefault(node, number)
        for target in row[1:]:
            parts.add_edge(row[0], target, number)
    parts.nodes, parts.node_places = list(nodes), list(nodes.values())
