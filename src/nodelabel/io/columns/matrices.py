"""Graph files that are tables: SNAP and KONECT lists, adjacency matrices, and Gephi's node tables."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.errors import InputError, examples
from nodelabel.io import cells
from nodelabel.io.columns.edges import HEADER_WORDS, SOURCE_NAMES, TARGET_NAMES, edges_from_table
from nodelabel.io.formats.graph_files.parts import GraphFile, checked_weights
from nodelabel.io.ids import sort_ids
from nodelabel.io.table import Table, looks_numeric, name_key

UNNAMED = "(unnamed)"


def graph_from_table(table: Table, weight: str | None) -> GraphFile | None:
    """None for a plain edge table or log."""
    if table.preamble and (found := re.match(r"%\s*(sym|asym|bip)\b", table.preamble[0])) and len(table.columns) > 1:
        return _konect(table, found[1], weight)
    if table.first_of(SOURCE_NAMES) and table.first_of(TARGET_NAMES):
        return None
    if matrix := _adjacency_matrix(table, weight):
        return matrix
    top = table.columns if table.has_header or not len(table) else _first_row(table)
    if {"id", "label"} <= set(map(name_key, top[:3])):
        raise InputError(
            f"{table.name} is a table of nodes ({examples(top, 5)}). Give the table of edges as DATA, "
            "and this one as LABELS or with `attributes`."
        )
    return None


def declared_in_comments(table: Table) -> bool | None:
    """Whether a SNAP list says that it is directed."""
    found = re.search(r"(?im)^#\s*(un)?directed\b", "\n".join(table.preamble))
    return not found[1] if found else None


def _konect(table: Table, shape: str, weight: str | None) -> GraphFile:
    """The columns are source, target and perhaps weight and time. A bipartite list numbers each side from 1."""
    source, target, *rest = table.columns
    if shape == "bip":
        sides = ("left-", source), ("right-", target)
        ends = {column: pc.utf8_replace_slice(table.text(column), 0, 0, side) for side, column in sides}
        table = replace(table, arrow=pa.table(ends | {column: table.arrow[column] for column in rest}))
    edges = edges_from_table(table, source, target, weight or (rest[0] if rest else "none"))
    return GraphFile(**vars(replace(edges, directed=shape == "asym")), kind="KONECT list")


def _adjacency_matrix(table: Table, weight: str | None) -> GraphFile | None:
    """Rows are sources. A symmetric matrix is undirected, and an empty cell is no edge."""
    if len(table.columns) < 3 or abs(len(table) - len(table.columns)) > len(table.columns) // 2:
        return None
    last = table.columns[-1]
    if last == str(len(table.columns)) == str(len(table) + 1 + table.has_header) and not any(
        _names(table.text(last), "")
    ):
        table = replace(table, arrow=table.arrow.drop_columns(last))  # a separator ends each row
    layout = _matrix_layout(table)
    if layout is None:
        return None
    if weight not in (None, "none"):
        raise InputError(f"{table.name} is an adjacency matrix. Leave `weight_column` out, or give none.")
    names, row_names, body, first_row = layout
    size = len(names)
    values = [cells.as_strings(column).cast(pa.large_string()) for column in body.columns]
    flat = pa.table({"weights": pa.chunked_array([chunk for column in values for chunk in column.chunks])})
    cell_table = replace(table, arrow=flat, row_number=lambda cell: table.row_number(first_row + cell % size))
    if weight == "none":
        numbers = (np.nan_to_num(cell_table.numbers("weights")) != 0).astype(float)
    else:
        numbers = checked_weights(cell_table, "weights", missing=0)
    row_of = {name: row for row, name in enumerate(row_names)}
    matrix = numbers.reshape(size, size).T[[row_of[name] for name in names]]
    directed = not np.array_equal(matrix, matrix.T)
    source, target = np.nonzero(matrix if directed else np.triu(matrix))
    ids, ends = sort_ids(pa.array(names, pa.large_string()), [source.astype(np.int32), target.astype(np.int32)])
    return GraphFile(table.name, ids, ends[0], ends[1], matrix[source, target], directed, kind="adjacency matrix")


def _matrix_layout(table: Table) -> tuple[list[str], list[str], pa.Table, int] | None:
    """(column names, row names, cells, the table's row where they start), if the table is a matrix."""
    columns, first_row = table.columns, 0 if table.has_header else 1
    below = replace(table, arrow=table.arrow[first_row:])
    if not all(below.is_numeric(column) or not any(_names(below.text(column), "")) for column in columns[1:4]):
        return None
    side = _names(below.text(columns[0]), UNNAMED)
    if table.has_header:  # the reader has named each nameless column by its position
        top = [UNNAMED if name == str(place) and name not in side else name for place, name in enumerate(columns, 1)]
        top = _names(pa.array(top), UNNAMED)
    else:
        top = _names(pa.array(_first_row(table)), UNNAMED)
    has_corner = table.has_header or not looks_numeric(top[0])
    if has_corner and len(set(side)) == len(side) == len(top) - 1 and set(side) == set(top[1:]):
        return top[1:], side, below.arrow.drop_columns(columns[:1]), first_row
    if not table.is_numeric(columns[0]) or top[0] == UNNAMED:
        shared = set(side) & set(top[1:])
        if len(shared) >= 2 and (table.has_header or top[0] == UNNAMED):
            odd = sorted(set(side) ^ set(top[1:])) or [name for name in side if side.count(name) > 1]
            raise InputError(
                f"{table.name} looks like an adjacency matrix, but its rows and columns differ in {examples(odd)}. "
                "Give each node one row and one column."
            )
        return None
    return _without_row_names(table, top)


def _without_row_names(table: Table, top: list[str]) -> tuple[list[str], list[str], pa.Table, int] | None:
    size = len(table.columns)
    if table.has_header and len(table) == size and 4 * len(HEADER_WORDS.intersection(map(name_key, top))) < size:
        return (table.columns, table.columns, table.arrow, 0) if size > 3 or _only_zeros_and_ones(table) else None
    if table.has_header or not all(map(looks_numeric, top)) or (size == 3 and not _only_zeros_and_ones(table)):
        return None
    if len(table) == size + 1 and top in ([str(node) for node in range(first, first + size)] for first in (0, 1)):
        return top, top, table.arrow[1:], 1
    names = [str(node) for node in range(size)]
    return (names, names, table.arrow, 0) if len(table) == size else None


def _only_zeros_and_ones(table: Table) -> bool:
    """Otherwise three columns of numbers are more likely source, target and weight."""
    return all(np.isin(table.numbers(column), (0, 1)).all() for column in table.columns)


def _first_row(table: Table) -> list[str]:
    first = replace(table, arrow=table.arrow[:1])
    return [first.text(column)[0].as_py() for column in table.columns]


def _names(text: pa.Array | pa.ChunkedArray, blank: str) -> list[str]:
    return [name or blank for name in cells.as_ids(cells.as_text(text)).to_pylist()]
