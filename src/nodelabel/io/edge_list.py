"""Edges as every reader hands them on."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.errors import examples
from nodelabel.io.table import Table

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
LARGEST_WEIGHT = 1e100  # sums and squares must stay finite


@dataclass(frozen=True, eq=False)
class EdgeList:
    """Edges as they were given, with repeats and self-loops."""

    name: str
    ids: pa.Array
    source: Ints
    target: Ints
    weight: Floats | None = None
    directed: bool | None = None  # as the input declares
    node_table: Table | None = None  # node attributes; row i describes ids[i]
    kind: str = "edge table"
    notes: tuple[str, ...] = ()
    encoding: str | None = None  # of a text file that is not UTF-8
    columns: dict[str, str] = field(default_factory=dict)  # each column of a table, to what it was used for
    node_kinds: tuple[str, str] | None = None  # where the ids start with these, as in user:1 and movie:1


def kept_apart(rows: list[str], columns: list[str], notes: list[str]) -> tuple[list[str], list[str]]:
    """The ids of the rows and the columns of a two-mode matrix, which may use the same names for different nodes."""
    notes.append("The rows and the columns of the matrix are two kinds of node.")
    if set(rows).isdisjoint(columns):
        return rows, columns
    notes.append(f"They share ids, so they are written as 'row:{rows[0]}' and 'column:{columns[0]}'.")
    return [f"row:{name}" for name in rows], [f"column:{name}" for name in columns]


def checked_weights(table: Table, column: str, missing: float | None = None) -> Floats:
    weights = table.numbers(column)
    weights = weights if missing is None else np.where(np.isnan(weights), missing, weights)
    if (row := first_bad_weight(weights)) is not None:
        raise table.error(
            row,
            f"the weight {examples([table.text(column)[row].as_py()])} is not a number from 0 to {LARGEST_WEIGHT:g}. "
            "Correct it, or ignore weights with `weight_column='none'`.",
        )
    return weights


def first_bad_weight(weights: Floats) -> int | None:
    if not len(weights) or (weights.min() >= 0 and weights.max() <= LARGEST_WEIGHT):
        return None
    return int(np.argmin((weights >= 0) & (weights <= LARGEST_WEIGHT)))
