"""Edges as every reader hands them on."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.columns import Category
from nodelabel.core.errors import examples
from nodelabel.io.cells import as_text
from nodelabel.io.ids import look_up, number_ids
from nodelabel.io.spellings import group_spellings
from nodelabel.io.table import Table, name_key

WEIGHT_NAMES = frozenset(
    [
        "weight",
        "weights",
        "edgeweight",
        "w",
        "wt",
        "value",
        "count",
        "n",
        "strength",
        "frequency",
        "freq",
        "score",
        "similarity",
        "amount",
        "volume",
        "total",
        "messages",
        "emails",
        "calls",
        "interactions",
    ]
)
RELATION_NAMES = frozenset(
    thing + ending
    for thing in ("relation", "relationship", "rel", "interaction", "predicate")
    for ending in ("", "type", "name", "id")
) | {"edgetype", "edgekind", "edgelabel", "etype", "linktype", "tietype", "layer"}
LARGEST_WEIGHT = 1e100  # sums and squares must stay finite


SIGN_NAMES = frozenset(["sign", "rating", "vote", "trust", "score", "polarity", "sentiment", "correlation"])


@dataclass(frozen=True)
class Sides:
    """What the columns say of the kinds of node."""

    names: tuple[str, ...]  # of the sources and then of the targets, unless `prefixed`
    prefixed: bool = False  # each id starts with one of the names, as user:1 and movie:1 do
    differ: bool = True  # else the names hold only if the ends prove to be of two kinds


@dataclass(frozen=True, eq=False)
class EdgeList:
    """Edges as they were given, with repeats and self-loops."""

    name: str
    ids: pa.Array
    source: Ints
    target: Ints
    weight: Floats | None = None  # the sign of one tells the kind of edge
    directed: bool | None = None  # as the input declares
    node_table: Table | None = None  # node attributes; row i describes ids[i]
    kind: str = "edge table"
    notes: tuple[str, ...] = ()
    encoding: str | None = None  # of a text file that is not UTF-8
    columns: dict[str, str] = field(default_factory=dict)  # each column of a table, to what it was used for
    sides: Sides | None = None
    relation: Category | None = None  # of each edge
    values: Mapping[str, Floats] = field(default_factory=dict)  # the other numbers of each edge
    read_more: Callable[[Table], EdgeList] | None = None  # later rows of the same table, understood in the same way

    def take(self, rows: Ints) -> Self:
        return replace(
            self,
            source=self.source[rows],
            target=self.target[rows],
            weight=None if self.weight is None else self.weight[rows],
            relation=self.relation and self.relation.take(rows),
            values={name: values[rows] for name, values in self.values.items()},
        )

    def with_reversed(self, rows: Ints) -> Self:
        """With a copy of each of these edges that runs the other way."""
        if not len(rows):
            return self
        source, target = np.append(self.source, self.target[rows]), np.append(self.target, self.source[rows])
        return replace(self.take(np.append(np.arange(len(self.source)), rows)), source=source, target=target)


def relation_attribute(names: Collection[str]) -> str | None:
    """Among the attributes of a graph's edges, the one that names their relation."""
    by_key = {name_key(name): name for name in names}
    return next((by_key[key] for key in (*sorted(RELATION_NAMES), "type", "kind") if key in by_key), None)


def read_relations(column: pa.ChunkedArray) -> Category:
    """The relation of each edge, from its name. Names that differ only in case or spacing are one."""
    typed, (codes,) = number_ids(column, repetitive=True)
    order = np.asarray(pc.sort_indices(typed))  # so that the order of rows does not choose the spelling
    groups, names = group_spellings(pa.chunked_array([as_text(typed.take(order))]))
    group_of_typed = groups[np.argsort(order)].astype(np.int32)
    return Category(look_up(group_of_typed, codes, codes), tuple(names.values()))


def kept_apart(rows: list[str], columns: list[str], notes: list[str]) -> tuple[list[str], list[str]]:
    """The ids of the rows and the columns of a two-mode matrix, which may use the same names for different nodes."""
    notes.append("The rows and the columns of the matrix are two kinds of node.")
    if set(rows).isdisjoint(columns):
        return rows, columns
    notes.append(f"They share ids, so they are written as 'row:{rows[0]}' and 'column:{columns[0]}'.")
    return [f"row:{name}" for name in rows], [f"column:{name}" for name in columns]


def checked_weights(table: Table, column: str, missing: float | None = None, *, signs: bool | None = False) -> Floats:
    """With `signs` a weight may be negative. With None it may where that is plainly no slip."""
    weights = table.numbers(column)
    weights = weights if missing is None else np.where(np.isnan(weights), missing, weights)
    if (row := first_bad_weight(weights)) is not None and (signs or (signs is None and are_signed(weights, column))):
        row = first_bad_weight(np.abs(weights))
    if row is not None:
        raise table.error(
            row,
            f"the weight {examples([table.text(column)[row].as_py()])} is not a number from 0 to {LARGEST_WEIGHT:g}. "
            "Correct it, or ignore weights with `weight_column='none'`."
            + f" If edges have signs, say `weight_column={column!r}`."
            * bool(signs is None and weights[row] < 0),
        )
    return weights


def are_signed(weights: Floats, column: str) -> bool:
    """A lone negative weight is more likely a slip, and in a column without a name it may be a code."""
    are_many = np.count_nonzero(weights < 0) >= max(2, len(weights) / 200)
    return name_key(column) in SIGN_NAMES or bool(are_many and not column.isdecimal())


def first_bad_weight(weights: Floats) -> int | None:
    if not len(weights) or (weights.min() >= 0 and weights.max() <= LARGEST_WEIGHT):
        return None
    return int(np.argmin((weights >= 0) & (weights <= LARGEST_WEIGHT)))
