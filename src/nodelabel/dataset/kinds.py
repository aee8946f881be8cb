"""The kind of each node: as the columns, its id or an attribute say, or from the sides of relations that it is on."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Bools, Ints
from nodelabel.core.graph import Kinds, Relation
from nodelabel.core.network import Network
from nodelabel.io.columns.kinds import MOST_KINDS, kinds_in_name
from nodelabel.io.edge_list import Sides
from nodelabel.io.table import Table

FEWEST_ENDS = 20  # of edges, to show that some nodes keep to one side by more than chance
FIRST_ROWS = 100_000
_PREFIX = r"^(?P<kind>\pL[\pL\pN_ -]*):(?:[^/:]|/[^/]|/$)"
_HEXADECIMAL = re.compile(r"(?i)[0-9a-f]{2}|[0-9a-f]{4}")  # as in MAC and IPv6 addresses


@dataclass(frozen=True, eq=False)
class Standing:
    """`marks[r, 0]` marks the nodes that are a source in the relation `relations[r]`, and `marks[r, 1]` its targets."""

    relations: tuple[str, ...]
    marks: Bools

    @classmethod
    def of(cls, size: int, names: tuple[str, ...], *ends: tuple[Ints | int, Ints]) -> Standing:
        """From the relation and node of each source, and of each target. The node -1 is nobody."""
        marks = np.zeros((len(names), 2, size + 1), bool)
        for side, (relation, nodes) in enumerate(ends):
            marks[relation, side, nodes] = True
        return cls(names, marks[:, :, :-1])


def standing_in(size: int, relations: Sequence[Relation]) -> Standing:
    marks = [Standing.of(size, ("",), (0, own.source), (0, own.target)).marks for own in relations]
    return Standing(tuple(own.name if relations[1:] else "" for own in relations), np.concatenate(marks))


def share_a_node(size: int, source: Ints, target: Ints) -> bool:
    """Whether the first edges already show a node on both sides, as nearly all networks of one kind do."""
    marks = Standing.of(size, ("",), (0, source[:FIRST_ROWS]), (0, target[:FIRST_ROWS])).marks[0]
    return bool((marks[0] & marks[1]).any())


def find_kinds(network: Network, sides: Sides | None, standing: Callable[[], Standing | None]) -> Kinds | None:
    """`standing` may give None where it would show nothing."""
    if sides and sides.prefixed:
        return by_prefix(network.ids, sides.names)
    if not (sides and sides.differ) and (kinds := by_prefix(network.ids)):
        return kinds
    if (found := standing()) is None:
        return None
    if sides and sides.differ:
        return in_order(np.array(found.marks[:, 1].any(axis=0), np.int32), sides.names)
    return _by_sides(found, network.adjacency.degrees, sides)


def in_order(codes: Ints, names: tuple[str, ...] | list[str], *, guessed: bool = False) -> Kinds | None:
    """The kinds that have nodes, by name. None for fewer than two."""
    used = sorted({names[code] for code in np.flatnonzero(np.bincount(codes))})
    number = np.array([used.index(name) if name in used else 0 for name in names], np.int32)
    return Kinds(number[codes], tuple(used), guessed) if len(used) > 1 else None


def by_prefix(ids: pa.Array, names: tuple[str, ...] = ()) -> Kinds | None:
    """Where each id is written kind:id."""
    if names:
        codes = np.zeros(len(ids), np.int32)
        for code, name in enumerate(names):
            codes[np.asarray(pc.starts_with(ids, f"{name}:"))] = code
        return in_order(codes, names)
    if pc.extract_regex(ids[:: 1 + len(ids) // 100], _PREFIX).null_count:
        return None
    if (found := pc.extract_regex(ids, _PREFIX)).null_count:
        return None
    prefixes = found.field("kind").dictionary_encode()
    if len(prefixes.dictionary) > MOST_KINDS or all(map(_HEXADECIMAL.fullmatch, prefixes.dictionary.to_pylist())):
        return None
    return in_order(np.asarray(prefixes.indices), prefixes.dictionary.to_pylist())


def by_attribute(table: Table, network: Network, label_column: str | None) -> Kinds | None:
    """From a graph's node attribute. One called type is as often a class, unless most edges join two types."""
    column = table.first_of({"kind", "nodetype", "ntype", "nodekind", "bipartite"}) or table.first_of({"type"})
    if column in (None, label_column) or len(table) != network.size or pa.types.is_nested(table.arrow[column].type):
        return None
    values = table.text(column).combine_chunks().dictionary_encode()
    names = [f"kind {name}" if name.isdecimal() else name for name in values.dictionary.to_pylist()]
    codes, (source, target, _) = np.asarray(values.indices), network.edges()
    is_class = column == table.first_of({"type"}) and 2 * np.count_nonzero(codes[source] != codes[target]) <= len(
        source
    )
    return None if "" in names or len(names) > MOST_KINDS or is_class else in_order(codes, names, guessed=True)


def _by_sides(standing: Standing, degrees: Ints, sides: Sides | None) -> Kinds | None:
    """Sides of relations that share a node hold one kind. So do the two sides of one that has too few edges to tell."""
    marks = standing.marks.reshape(-1, len(degrees))
    group, side_of_node = np.arange(len(marks)), np.full(len(degrees), -1)

    def merge(members: Ints) -> None:
        group[np.isin(group, group[members])] = group[members].min()

    for side, marked in enumerate(marks):
        merge(np.append(np.flatnonzero(np.bincount(side_of_node[marked] + 1)[1:]), side))
        side_of_node[marked] = side
    is_placed = side_of_node >= 0
    ends_of_side = np.bincount(side_of_node[is_placed], degrees[is_placed], len(marks))
    for side in range(len(marks)):
        if ends_of_side[group == group[side]].sum() < FEWEST_ENDS:
            merge(np.array([side, side ^ 1]))
    if degrees.sum() - np.count_nonzero(degrees) < FEWEST_ENDS:  # a node with one edge is on one side in any network
        return None
    names: list[str] = []
    for side in range(len(marks)):
        relation, end = standing.relations[side // 2], side % 2
        if len(standing.relations) == 1 and sides:
            name = sides.names[end]
        else:
            name = (kinds_in_name(relation) or [f"{relation} {word}".lstrip() for word in ("source", "target")])[end]
        taken = {names[other] for other in range(side) if group[other] == other}
        names.append(f"{relation} {('source', 'target')[end]}" if name in taken else name)
    return in_order(group[side_of_node.clip(0)], names, guessed=True)
