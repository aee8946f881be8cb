"""Cytoscape's simple interaction format: on each line a node, a relation and any number of other nodes."""

import re

from nodelabel.io.formats.graph_files.parts import GraphFile, Parts


def read(name: str, text: str, weight: str | None) -> GraphFile | None:
    """None for a table that is only called SIF. Its columns are then told apart as those of any table are."""
    separator = "\t" if "\t" in text else None  # with tabs, names may hold spaces
    rows = [[cell.strip() for cell in line.split(separator) if cell.strip()] for line in text.split("\n")]
    lines = {number: row for number, row in enumerate(rows, 1) if row and not re.fullmatch("#+", row[0].split()[0])}
    if _is_table(list(lines.values())):
        return None
    parts = Parts(name, "SIF", len(text))
    nodes: dict[str, int] = {}
    edges: dict[tuple[str, str, str], int] = {}
    for number, (source, *rest) in lines.items():
        if len(rest) == 1:
            raise parts.error(number, "a line of SIF needs a node, a relation and another node. Correct it.")
        for node in (source, *rest[1:]):
            nodes.setdefault(node, number)
        for target in rest[1:]:
            edges.setdefault((source, rest[0], target), number)
    parts.nodes, parts.node_places = list(nodes), list(nodes.values())
    # Some programs write a weight in the place of the relation. Whole numbers there are signs or codes.
    middle = {relation for _, relation, _ in edges}
    are_weights = all(re.fullmatch(r"[\d.]+(e-?\d+)?", cell) for cell in middle) and "." in "".join(middle)
    for (source, relation, target), number in edges.items():
        edge = parts.add_edge(source, target, number)
        parts.edge_attributes.values["weight" if are_weights else "relation"][edge] = relation
    if repeats := sum(max(0, len(row) - 2) for row in lines.values()) - len(edges):
        parts.notes.append(f"Repeated edges, which count once in SIF: {repeats:,}.")
    return parts.finish(weight, None, by_name=False)


def _is_table(rows: list[list[str]]) -> bool:
    """It has a header, or nodes where the relations should be, or no line of three cells."""
    full = [row for row in rows if len(row) > 2]
    if not full or re.search(r"(?i)source|from|participant|node_?[1a]$|gene_?[1a]$", full[0][0]):
        return not full or not any(full[0][1] == row[1] for row in full[1:])
    firsts, relations = ({row[place] for row in full} for place in (0, 1))
    return len(firsts & relations) > len(firsts & {cell for row in full for cell in row[2:]})
