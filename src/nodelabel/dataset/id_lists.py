"""Telling a plain list of nodes, such as known positives, from a table of labels."""

from __future__ import annotations

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.dataset.dataset import Dataset
from nodelabel.dataset.nodes import find_nodes, is_row_index
from nodelabel.io.columns.log_columns import holds_dates
from nodelabel.io.table import Table

FEWEST_ROWS_TO_TELL_NAMES = 10


def as_list(table: Table, dataset: Dataset) -> Table:
    """One column of ids, if the table holds nothing that could be a class. Otherwise the table as it is."""
    if len(table.columns) < 2 or table.first_of({"label"}):
        return table
    if len(table) == 1 and not table.has_header:
        line = pa.array([cell for column in table.columns if (cell := table.ids(column)[0].as_py())], pa.large_string())
        if (find_nodes(dataset, line) >= 0).sum() > len(line) / 2:
            return replace(table, arrow=pa.table({"node": line}), row_number=lambda _: table.row_number(0))
    kept = [name for name in table.columns if not _is_padding(table, name) and not holds_dates(table, name)]
    rest = replace(table, arrow=table.arrow.select(kept))
    if len(kept) == 2 and is_row_index(rest, kept[0]) and lists_nodes(rest, dataset):
        del kept[0]
    is_list = len(kept) == 1 and (find_nodes(dataset, table.ids(kept[0])) >= 0).any()  # the nodes may be the dates
    return replace(table, arrow=table.arrow.select(kept)) if is_list else table


def _is_padding(table: Table, column: str) -> bool:
    """As trailing commas leave it. An empty column with a name may be for labels that nobody has filled in."""
    return column.isdigit() and not pc.max(table.text(column)).as_py()


def lists_nodes(table: Table, dataset: Dataset) -> bool:
    """Whether the values beside an index are ids. Row numbers may be ids by chance, but classes would repeat."""
    index, values = table.columns
    counts_rows = all(
        cell.as_py() == str(row) for row, cell in enumerate(table.text(index)[:FEWEST_ROWS_TO_TELL_NAMES])
    )
    if not holds_names(table, values, 1 if counts_rows else FEWEST_ROWS_TO_TELL_NAMES):
        return False
    return bool((find_nodes(dataset, table.ids(values)) >= 0).mean() > 0.5)


def holds_names(table: Table, column: str, fewest: int) -> bool:
    """Whether a column has `fewest` values and they hardly repeat, as names do and classes do not."""
    text = table.text(column)
    filled = text.filter(pc.not_equal(text, ""))
    return len(filled) >= fewest and len(filled.unique()) > 0.9 * len(filled)
