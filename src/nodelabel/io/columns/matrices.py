"""Tables that are matrices: of nodes by nodes, or of one kind of node by another."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Floats
from nodelabel.core.errors import InputError, examples
from nodelabel.io import cells
from nodelabel.io.columns import names
from nodelabel.io.columns.first_row import row_of
from nodelabel.io.columns.sample import spread_cells
from nodelabel.io.edge_list import EdgeList, checked_weights, kept_apart
from nodelabel.io.ids import sort_ids
from nodelabel.io.table import Table, looks_numeric, name_key

UNNAMED = "(unnamed)"
ROWS_TO_JUDGE = 200
FEWEST_ZEROS = 0.2  # of each column of a two-mode matrix; a column of ids has hardly any


@dataclass(frozen=True)
class _Matrix:
    rows: list[str]
    columns: list[str]
    body: Table  # the cells alone


def edges_from_matrix(table: Table, options: Mapping[str, Any]) -> EdgeList | None:
    """None if the table is no matrix. Rows are sources. A symmetric matrix is undirected, and an empty cell is 0."""
    weight, is_told = options.get("weight_column"), options.get("layout") == "matrix"
    if not is_told and (len(table.columns) < 3 or not len(table) or _names_its_ends(table)):
        return None
    last = table.columns[-1]
    if last == str(len(table.columns)) and cells.is_text(table.arrow[last].type) and not is_told:
        is_spare = len(table.columns) != len(table) or table.has_header
        is_padding = is_spare and not spread_cells(table, last) and not pc.max(table.text(last)).as_py()
        table = replace(table, arrow=table.arrow.drop_columns(last)) if is_padding else table  # a trailing separator
    matrix = _with_row_names(table, options) or _without_row_names(table, is_told)
    if matrix is None:
        return None
    if weight not in (None, "none"):
        raise InputError(f"{table.name} is an adjacency matrix. Leave `weight_column` out, or give none.")
    rows, columns, notes = matrix.rows, matrix.columns, list(table.notes)
    if repeated := [name for side in (rows, columns) for name, count in Counter(side).items() if count > 1]:
        raise InputError(f"{table.name} is a matrix that has {examples(repeated)} twice. Keep one.")
    if totals := [
        side[-1] for side in (rows, columns) if side and name_key(side[-1]) in ("total", "sum", "grandtotal")
    ]:
        raise InputError(f"{table.name} is a matrix that ends with its totals, {totals[0]!r}. Remove them.")
    values = _numbers(matrix.body, weighted=weight is None)
    if options.get("two_mode") or set(rows) != set(columns):
        rows, columns = kept_apart(rows, columns, notes)
        source, target = np.nonzero(values)
        weights, target, rows, directed = values[source, target], target + len(rows), rows + columns, False
    else:
        place = {name: column for column, name in enumerate(columns)}
        values = values[:, [place[name] for name in rows]]
        directed = not np.array_equal(values, values.T)
        source, target = np.nonzero(values if directed else np.triu(values))
        weights = values[source, target]
    ids, ends = sort_ids(pa.array(rows, pa.large_string()), [source.astype("int32"), target.astype("int32")])
    kind = "adjacency matrix"
    return EdgeList(table.name, ids, ends[0], ends[1], weights, directed, None, kind, tuple(notes), table.encoding)


def _names_its_ends(table: Table) -> bool:
    """id1 and id2 are the ends of an edge, unless id3 follows."""
    ends = table.first_of(names.SOURCE_NAMES), table.first_of(names.TARGET_NAMES)
    series = names.longest_series(table.columns)
    return all(ends) and not (len(series) > 2 and set(ends) <= set(series))


def _with_row_names(table: Table, options: Mapping[str, Any]) -> _Matrix | None:
    columns, is_told = table.columns, options.get("layout") == "matrix"
    top = [name if table.has_header else cell for name, cell in zip(columns, row_of(table, 0), strict=True)]
    below = table if table.has_header else table.without_first_row()
    body = replace(below, arrow=below.arrow.drop_columns(columns[0]))
    has_corner = table.has_header or not looks_numeric(top[0])
    if not (has_corner and len(below) and (is_told or all(_is_numeric(body, name) for name in body.columns[:3]))):
        return None
    is_square = abs(len(below) - len(body.columns)) <= len(columns) // 2
    if not (is_told or is_square or _is_incidence(body)) or pa.types.is_nested(below.arrow[0].type):
        return None
    side = _names(below.text(columns[0]), UNNAMED)
    if table.has_header:  # the reader has named each nameless column by its position
        top = [UNNAMED if name == str(place) and name not in side else name for place, name in enumerate(columns, 1)]
    corner, *top = _names(pa.array(top), UNNAMED)
    matrix, shared = _Matrix(side, top, body), set(side) & set(top)
    if len(side) == len(top) == len(shared):
        return matrix
    is_numeric = table.is_numeric(columns[0]) and corner != UNNAMED
    if len(shared) >= 2 and not is_numeric and (table.has_header or corner == UNNAMED) and not options.get("two_mode"):
        odd = sorted(set(side) ^ set(top)) or [name for name in side if side.count(name) > 1]
        raise InputError(
            f"{table.name} looks like an adjacency matrix, but its rows and columns differ in {examples(odd)}. "
            "Give each node one row and one column, or if they are two kinds of node, use `two_mode=True`."
        )
    has_names = len(set(side)) == len(side) and not (is_numeric and (len(side) == len(columns) or "0" in side[1:]))
    has_top = table.has_header or corner == UNNAMED or not any(map(looks_numeric, top))
    is_wide = len(top) > 2 or (corner == UNNAMED and not table.is_numeric(columns[0]))
    is_named_twice = options.get("two_mode") and corner == UNNAMED
    return (
        matrix if has_names and has_top and (is_told or is_named_twice or (is_wide and _is_incidence(body))) else None
    )


def _without_row_names(table: Table, is_told: bool) -> _Matrix | None:
    size, top = len(table.columns), row_of(table, 0) if len(table) else []
    if not table.has_header and len(table) == size + 1 and top in (_count(size, 0), _count(size, 1)):
        matrix = _Matrix(top, top, table.without_first_row())
    elif len(table) == size:
        nodes = _names(pa.array(table.columns), UNNAMED) if table.has_header else _count(size, 0)
        matrix = _Matrix(nodes, nodes, table)
    elif is_told:
        matrix = _Matrix(_count(len(table), 0), table.columns if table.has_header else _count(size, 0), table)
    elif size > 3 and len(table) > 3 and np.isin(_first_numbers(table), (0, 1)).all():
        raise InputError(
            f"{table.name} holds only zeros and ones, in {len(table):,} rows and {size:,} columns. If its rows and "
            "its columns are two kinds of node, use `layout='matrix'`."
        )
    else:
        return None
    if is_told:
        return matrix
    if not all(_is_numeric(table, name) for name in table.columns[:20]):
        return None
    # A short list of edges may be square too. With three columns, that is the likelier reading.
    values = _first_numbers(matrix.body)
    square = values[:, : len(values)]
    is_regular = not np.ptp(square.diagonal()) or np.array_equal(square, square.T) or np.mean(values == 0) > 0.3
    return matrix if np.isin(values, (0, 1)).all() or size > 8 or (size > 3 and is_regular) else None


def _is_incidence(body: Table) -> bool:
    """Whether the cells are numbers that say who takes part in what, and no ids."""
    values = _first_numbers(body)
    zeros = np.mean(values == 0, axis=0) >= FEWEST_ZEROS
    return bool(
        (values >= 0).all() and (zeros | (values <= 1).all(axis=0)).all() and (values == 0).mean() > FEWEST_ZEROS
    )


def _first_numbers(body: Table) -> Floats:
    """The top rows, or NaN throughout if they are not all numbers."""
    top = replace(body, arrow=body.arrow[:ROWS_TO_JUDGE])
    try:
        return _numbers(top, weighted=True)
    except InputError:
        return np.full((len(top), len(top.columns)), np.nan)


def _numbers(body: Table, *, weighted: bool) -> Floats:
    """All the cells are read as one column, so that one decimal mark holds for them."""
    strings = [chunk for name in body.columns for chunk in body.strings(name).cast(pa.large_string()).chunks]
    flat = pa.table({"weights": pa.chunked_array(strings, pa.large_string())})
    stacked = replace(body, arrow=flat, row_number=lambda cell: body.row_number(cell % len(body)), file_of_row=None)
    if weighted:
        numbers = checked_weights(stacked, "weights", missing=0)
    else:
        numbers = (np.nan_to_num(stacked.numbers("weights")) != 0).astype(float)
    return numbers.reshape(len(body.columns), len(body)).T


def _is_numeric(table: Table, column: str) -> bool:
    is_flat = not pa.types.is_nested(table.arrow[column].type)
    return table.is_numeric(column) or (is_flat and not cells.sample_text(table.arrow[column][:500]))


def _count(size: int, first: int) -> list[str]:
    return [str(node) for node in range(first, first + size)]


def _names(text: pa.Array | pa.ChunkedArray, blank: str) -> list[str]:
    return [name or blank for name in cells.as_ids(cells.as_text(text)).to_pylist()]
