"""How a table holds a network: as a log, as one edge a row, as a matrix, or as each node with its contacts."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pyarrow.compute as pc

from nodelabel.core.errors import InputError, examples
from nodelabel.io import cells
from nodelabel.io.columns import names
from nodelabel.io.columns.conversations import holds_conversations
from nodelabel.io.columns.edges import edges_from_table
from nodelabel.io.columns.first_row import row_of, sound_like_names, with_names_on_top, without_size_line
from nodelabel.io.columns.log_columns import time_column
from nodelabel.io.columns.matrices import edges_from_matrix
from nodelabel.io.columns.node_lists import (
    edges_from_lists,
    list_columns,
    split_at_spaces,
    uneven_lists,
    without_colons,
)
from nodelabel.io.edge_list import EdgeList
from nodelabel.io.formats.delimited import UnevenRowsError
from nodelabel.io.formats.tables import read_table
from nodelabel.io.table import Table, name_key

LAYOUTS = ("edges", "lists", "matrix")


def read_data_table(data: Any, options: Mapping[str, Any], role: str) -> Table:
    """DATA as a table. Rows of many lengths become two columns: each node, and a list of its contacts."""
    if options.get("layout") not in (None, *LAYOUTS):
        raise InputError(f"There is no layout {options['layout']!r}. Choose from {examples(LAYOUTS)}.")
    how: dict[str, Any] = {name: options.get(name) for name in ("header", "decimal", "sheet", "encoding")}
    try:
        table = read_table(data, header_words=names.HEADER_WORDS, role=role, **how)
    except UnevenRowsError as error:
        if lists := _as_lists(error, options):
            return lists
        raise InputError(f"{error} If each row is a node and then its contacts, use `layout='lists'`.") from None
    if (
        len(table.columns) == 1
        and table.delimiter
        and uneven_lists(split := without_colons(split_at_spaces(table)), options)
    ):
        return replace(split, has_header=False)
    return without_size_line(with_names_on_top(table, options))


def _as_lists(error: UnevenRowsError, options: Mapping[str, Any]) -> Table | None:
    lists, header = without_colons(error.as_lists()), error.names
    if not lists.has_header and options.get("header") is None and len(lists) > 1:
        first, second = ([row["1"], *row["2"]] for row in lists.arrow[:2].to_pylist())
        if sound_like_names(first, second):
            lists, header = lists.without_first_row(), first
    series = names.longest_series(header)
    if series[1:] and series != header[1:]:  # other columns stand among the contacts, so the rows must be even
        raise error
    is_lists = (series[1:] and options.get("layout") is None) or uneven_lists(lists, options)
    return replace(lists, has_header=False) if is_lists else None


def edges_unless_log(table: Table, options: Mapping[str, Any]) -> EdgeList | None:
    """None for a log, whose records are read by an engine."""
    if holds_conversations(table, options):
        return None
    layout, has_times = options.get("layout"), options.get("time_column") not in (None, "none")
    if layout is None and (has_times or options.get("source_column") or options.get("target_column")):
        layout = "edges"
    if layout is None and (konect := _konect(table, options)):
        return konect
    if layout in (None, "matrix") and (matrix := edges_from_matrix(table, options)):
        return matrix
    if layout in (None, "lists") and (columns := list_columns(table, options)):
        return edges_from_lists(table, *columns)
    if layout is None:
        _refuse_node_table(table)
    return None if time_column(table, options) else edges_from_table(table, options)


def _konect(table: Table, options: Mapping[str, Any]) -> EdgeList | None:
    """The columns are source, target and perhaps weight and time. A bipartite list numbers each side from 1."""
    shape = next(iter("".join(table.preamble[:1]).removeprefix("%").split()), None)
    if shape not in ("sym", "asym", "bip") or not table.preamble[0].startswith("%") or len(table.columns) < 2:
        return None
    source, target, *rest = table.columns

    def with_sides(rows: Table) -> Table:
        for side, column in (("left-", source), ("right-", target)) if shape == "bip" else ():
            rows = rows.with_column(column, pc.utf8_replace_slice(rows.text(column), 0, 0, side))
        return rows

    weight = options.get("weight_column") or (rest[0] if rest else "none")
    edges = edges_from_table(
        with_sides(table), {**options, "source_column": source, "target_column": target, "weight_column": weight}
    )
    read = edges.read_more
    assert read is not None
    return replace(edges, directed=shape == "asym", kind="KONECT list", read_more=lambda rows: read(with_sides(rows)))


def _refuse_node_table(table: Table) -> None:
    top = table.columns if table.has_header or not len(table) else row_of(table, 0)
    has_ends = table.first_of(names.SOURCE_NAMES) and table.first_of(names.TARGET_NAMES)
    if not has_ends and not names.paired_names(top) and {"id", "label"} <= set(map(name_key, top[:3])):
        raise InputError(
            f"{table.name} is a table of nodes ({examples(top, 5)}). Give the table of edges as DATA, "
            "and this one as LABELS or with `attributes`."
        )


def refuse_doubtful_lists(table: Table, options: Mapping[str, Any]) -> None:
    """Two equally long lists under two keys look like columns, but a column's name is seldom a node."""
    if not table.has_header or table.first_of(names.HEADER_WORDS) or options.get("source_column"):
        return
    if any(set(table.columns).intersection(cells.sample_text(column[:500])) for column in table.arrow.columns):
        raise InputError(
            f"{table.name}: the keys are also nodes, as in adjacency lists. Give one (source, target) pair for each "
            "edge, or a networkx graph. If the keys are columns, name them with `source_column` and `target_column`."
        )
