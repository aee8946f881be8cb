"""Telling a plain list of nodes, such as known positives, from a table of labels."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.errors import InputError, examples
from nodelabel.dataset.dataset import Dataset
from nodelabel.dataset.nodes import find_nodes, is_row_index
from nodelabel.io.cells import is_list, is_text
from nodelabel.io.columns.names import word_set, words_of
from nodelabel.io.columns.sample import holds_dates
from nodelabel.io.table import Table

FEWEST_ROWS_TO_TELL_NAMES = 10
_REMARK_WORDS = word_set("note notes remark remarks comment comments description memo details")


def as_list(table: Table, dataset: Dataset) -> Table:
    """One column of ids, if the table holds nothing that could be a class. Otherwise the table as it is."""
    if len(table.columns) < 2 or table.first_of({"label"}):
        return table
    if len(table) == 1 and not table.has_header:
        line = pa.array([cell for column in table.columns if (cell := table.ids(column)[0].as_py())], pa.large_string())
        if (find_nodes(dataset, line) >= 0).sum() > len(line) / 2:
            return replace(table, arrow=pa.table({"node": line}), row_number=lambda _: table.row_number(0))
    kept = [name for name in table.columns if not is_padding(table, name) and not holds_dates(table, name)]
    kept = [name for name in kept if not _holds_remarks(table, name, dataset)]
    rest = replace(table, arrow=table.arrow.select(kept))
    if len(kept) == 2 and is_row_index(rest, kept[0]) and lists_nodes(rest, dataset):
        del kept[0]
    names_nodes = len(kept) == 1 and (find_nodes(dataset, table.ids(kept[0])) >= 0).any()  # the nodes may be the dates
    return replace(table, arrow=table.arrow.select(kept)) if names_nodes else table


def by_row(table: Table, dataset: Dataset, list_ok: bool) -> Table:
    """One column of classes, with the nodes 0, 1, ... or 1, 2, ... beside it. A list of ids comes back as it is."""
    column, size = table.columns[0], dataset.network.size
    values, list_ok = table.text(column), list_ok and not table.first_of({"label", "class"})
    distinct = len(values.unique())
    are_nodes = len(table) and (find_nodes(dataset, table.ids(column)) >= 0).all()
    is_few = distinct <= 2 and len(table) >= FEWEST_ROWS_TO_TELL_NAMES
    if distinct > 0.75 * len(table) or (list_ok and are_nodes and len(table) != size and not is_few) or not len(table):
        return table
    for first in (0, 1) if len(table) == size else ():
        ids = pa.array(np.arange(first, first + size)).cast(pa.large_string())
        if (dataset.network.index_of(ids) >= 0).all():
            table.notes.append(f"{table.name} has no ids, so its rows were read as the nodes {first}, {first + 1}, ...")
            return replace(table, arrow=pa.table({"node": ids, "label": values}), has_header=True)
    if list_ok and (find_nodes(dataset, table.ids(column)) >= 0).any() and not is_few:
        return table
    raise InputError(
        f"{table.name} has labels ({examples(values.unique().to_pylist())}) but the node ids are missing, and its "
        f"{len(table):,} rows cannot be matched in order to the {size:,} nodes. Add a column of ids."
    )


def _holds_remarks(table: Table, column: str, dataset: Dataset) -> bool:
    """By its name, or as sentences that do not repeat."""
    if not _REMARK_WORDS.isdisjoint(words_of(column)):
        return True
    if not is_text(table.arrow[column].type) or not holds_names(table, column, 2):
        return False
    sentences = sum(cell.count(" ") > 1 for cell in table.text(column)[:100].to_pylist())
    return 3 * sentences > min(len(table), 100) and not (find_nodes(dataset, table.ids(column)) >= 0).any()


def is_padding(table: Table, column: str) -> bool:
    """As trailing commas leave it. An empty column with a name may be for labels that nobody has filled in."""
    return column.isdigit() and not is_list(table.arrow[column].type) and not pc.max(table.text(column)).as_py()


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
