"""What the readers of all formats collect, and how that becomes an edge list."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.errors import InputError, examples
from nodelabel.io import cells
from nodelabel.io.edge_list import WEIGHT_NAMES, EdgeList, checked_weights, read_relations, relation_attribute
from nodelabel.io.formats.text import check_expansion
from nodelabel.io.ids import number_ids, sort_ids
from nodelabel.io.table import Table

MOST_UNLISTED_NODES = 10_000_000


@dataclass(frozen=True, eq=False)
class GraphFile(EdgeList):
    other_names: dict[str, str] = field(default_factory=dict)  # a node's second name in the file, to its id


@dataclass
class Attributes:
    """Text values by attribute, and then by the number of the node or edge."""

    values: defaultdict[str, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    defaults: dict[str, str] = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        return list(self.values | self.defaults)

    def column(self, name: str, count: int) -> pa.Array:
        values, default = self.values.get(name, {}), self.defaults.get(name, "")
        return pa.array([values.get(item, default) for item in range(count)], pa.large_string())

    def size(self, count: int) -> int:
        """The bytes that filling the gaps would take."""
        return count * (8 * len(self.names) + sum(map(len, self.defaults.values())))


@dataclass
class Parts:
    """Nodes and edges as a file lists them. A `place` is anything that `line_of` turns into a line number."""

    name: str
    kind: str
    size: int  # of the file
    line_of: Callable[[int], int] = int
    directed: bool = False
    nodes: list[str] = field(default_factory=list)
    node_places: list[int] = field(default_factory=list)
    node_attributes: Attributes = field(default_factory=Attributes)
    sources: list[str] = field(default_factory=list)
    targets: list[str] = field(default_factory=list)
    edge_places: list[int] = field(default_factory=list)
    edge_attributes: Attributes = field(default_factory=Attributes)
    own_directions: dict[int, bool] = field(default_factory=dict)  # of edges that state theirs
    notes: list[str] = field(default_factory=list)
    place_word: str = "row"

    def error(self, place: int, problem: str) -> InputError:
        return InputError(f"{self.name}, {self.place_word} {self.line_of(place)}: {problem}")

    def add_node(self, node: str, place: int) -> int:
        self.nodes.append(node)
        self.node_places.append(place)
        return len(self.nodes) - 1

    def add_edge(self, source: str, target: str, place: int) -> int:
        self.sources.append(source)
        self.targets.append(target)
        self.edge_places.append(place)
        return len(self.sources) - 1

    def finish(self, weight: str | None, names: str | None, *, by_name: bool) -> GraphFile:
        """`names` is the node attribute that holds a second name. With `by_name` it is the id, if it can be."""
        keys, source, target = self._numbered()
        check_expansion(self.name, self.size, self.node_attributes.size(len(keys)))
        check_expansion(self.name, self.size, self.edge_attributes.size(len(source)))
        columns = {name: self.node_attributes.column(name, len(keys)) for name in self.node_attributes.names}
        ids, other_names = keys, {}
        if names in columns:
            second = _as_ids(columns[names])
            second = pc.if_else(pc.equal(second, ""), keys, second) if by_name else second
            if len(pc.unique(second)) == len(keys) and not pc.any(pc.equal(second, "")).as_py():
                ids, second = (second, keys) if by_name else (keys, second)
                differs = pc.not_equal(second, ids)
                if not pc.any(pc.is_in(second.filter(differs), ids)).as_py():
                    pairs = (column.filter(differs).to_pylist() for column in (second, ids))
                    other_names = dict(zip(*pairs, strict=True))
        relation = relation_attribute(self.edge_attributes.names)
        weights, (both_ways, directed) = self._weights(weight, relation), self._one_direction(source, target)
        ids, (source, target, number) = sort_ids(ids, [source, target, np.arange(len(ids), dtype=np.int32)])
        table = Table(self.name, pa.table(columns).take(np.argsort(number))) if columns else None
        graph = GraphFile(
            self.name,
            ids,
            source,
            target,
            weights,
            directed,
            table,
            self.kind,
            tuple(self.notes),
            other_names=other_names,
        )
        if relation:
            names_of_edges = pa.chunked_array([self.edge_attributes.column(relation, len(source))])
            graph = replace(graph, relation=read_relations(names_of_edges))
        return graph.with_reversed(both_ways)

    def _numbered(self) -> tuple[pa.Array, Ints, Ints]:
        """Listed nodes keep their numbers. A file that lists no nodes at all has those that its edges name."""
        if not self.nodes and not self.sources:
            raise InputError(f"{self.name} holds no nodes and no edges. Check that it is the right file.")
        given = [_as_ids(pa.array(part, pa.large_string())) for part in (self.nodes, self.sources, self.targets)]
        places = self.node_places, self.edge_places, self.edge_places
        for column, where, what in zip(given, places, ("an id", "a source", "a target"), strict=True):
            if (item := pc.index(column, "").as_py()) >= 0:
                raise self.error(where[item], f"{what} is missing. Fill it in.")
            if (item := cells.first_rounded(column)) is not None:
                raise self.error(where[item], cells.rounded_problem(column[item].as_py()))
        keys, (listed, source, target) = number_ids(*given)
        if (repeated := listed != np.arange(len(listed))).any():
            node = int(repeated.argmax())
            raise self.error(self.node_places[node], f"the node {self.nodes[node]!r} is listed twice. Keep one.")
        if 0 < len(listed) < len(keys):
            ends = np.maximum(source, target)
            edge = int((ends >= len(listed)).argmax())
            problem = f"the edge names {keys[ends[edge]].as_py()!r}, which is not among the nodes. Add or correct it."
            raise self.error(self.edge_places[edge], problem)
        return keys, source, target

    def _weights(self, chosen: str | None, relation: str | None) -> Floats | None:
        """An edge without the attribute weighs 1."""
        names = self.edge_attributes.names
        known = Table(f"The edge list of {self.name}", pa.table({name: [] for name in names}))
        name = None
        if chosen != "none" or chosen in names:
            name = known.find({"weight"}, chosen, "`weight_column`") or known.find(
                WEIGHT_NAMES, None, "`weight_column`"
            )
        if unused := [other for other in names if other not in (name, relation)]:
            self.notes.append(f"Edge attributes that are not used: {examples(unused, 20)}.")
        if name is None:
            return None
        column = cells.as_text(self.edge_attributes.column(name, len(self.sources)))
        arrow = pa.table({name: pc.if_else(pc.equal(column, ""), "1", column)})
        table = Table(self.name, arrow, decimal=".", row_number=lambda edge: self.line_of(self.edge_places[edge]))
        return checked_weights(table, name, signs=bool(chosen) or None)

    def _one_direction(self, source: Ints, target: Ints) -> tuple[Ints, bool]:
        """The edges that must run both ways because others are directed, and whether any is."""
        directed = np.full(len(source), self.directed)
        directed[list(self.own_directions)] = list(self.own_directions.values())
        if directed.all() or not directed.any():
            return np.arange(0), bool(directed[0]) if len(directed) else self.directed
        both = ~directed & (source != target)
        self.notes.append(f"Undirected edges among directed ones, read as running both ways: {both.sum():,}.")
        return np.flatnonzero(both), True


def check_node_count(name: str, declared: int, file_size: int) -> None:
    """A few bytes can declare any number of nodes."""
    if declared > max(MOST_UNLISTED_NODES, file_size):
        raise InputError(
            f"{name} declares {declared:,} nodes, past the limit of {MOST_UNLISTED_NODES:,} or one for each byte of "
            "the file. Check that count."
        )


def _as_ids(text: pa.Array) -> pa.Array:
    return cells.as_ids(cells.as_text(text))
