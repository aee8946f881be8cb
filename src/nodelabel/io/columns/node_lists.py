"""Tables in which each row is a node and then its contacts: adjacency lists, and the nominations of a survey."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.errors import InputError
from nodelabel.io import cells
from nodelabel.io.columns.account import unused_notes, uses_of
from nodelabel.io.columns.edges import number_lists
from nodelabel.io.columns.ends import MOST_CANDIDATES
from nodelabel.io.columns.names import longest_series
from nodelabel.io.columns.sample import Sample
from nodelabel.io.edge_list import EdgeList
from nodelabel.io.table import Table


def edges_from_lists(table: Table, owner: str, contacts: list[str]) -> EdgeList:
    """`contacts` are columns of one contact each, or one column of lists."""
    if not len(table) or not contacts:
        raise InputError(f"{table.name} has no edges. Check that it is the right file.")
    uses, lists = uses_of(table, {"source": owner, "target": contacts}), table
    if not cells.is_list(table.arrow[contacts[0]].type):
        texts = [cells.without_float_marks(table.ids(name)).cast(pa.large_string()) for name in contacts]
        by_column = pa.concat_arrays([chunk for text in texts for chunk in text.chunks])
        by_row = by_column.take(np.arange(len(by_column)).reshape(len(contacts), -1).T.ravel())
        lists = table.with_column(contacts[0], pa.FixedSizeListArray.from_arrays(by_row, len(contacts)))
    ids, sources, targets, _ = number_lists(lists, owner, contacts[0])
    notes = (*table.notes, "Each row was read as a node and its contacts.", *unused_notes(table.name, uses))
    return EdgeList(
        table.name, ids, sources, targets, kind="adjacency list", notes=notes, encoding=table.encoding, columns=uses
    )


def list_columns(table: Table, options: Mapping[str, Any]) -> tuple[str, list[str]] | None:
    """The column of nodes and those of their contacts, if the user or the table plainly says that it holds lists."""
    series = longest_series(table.columns)
    if options.get("layout") == "lists":
        chosen = table.find((), options.get("source_column"), "`source_column`")
        owner = chosen or _owner(table, series) or table.columns[0]
        return owner, series if series[1:] and owner not in series else [c for c in table.columns if c != owner]
    if len(table.columns) == 2 and not table.has_header and cells.is_list(table.arrow[1].type):
        return table.columns[0], table.columns[1:]
    if not table.has_header and len(table.columns) > 2 and _is_padded(table):
        return table.columns[0], table.columns[1:]
    return (found, series) if (found := _owner(table, series)) else None


def _owner(table: Table, series: list[str]) -> str | None:
    """The column of distinct nodes whom the numbered columns, such as friend1 and friend2, name."""
    others = [column for column in table.columns[:MOST_CANDIDATES] if column not in series]
    if len(series) < 2 or not others:
        return None
    sample = Sample(table)
    named = pa.concat_arrays([sample[column].distinct for column in series[:MOST_CANDIDATES]]).unique()
    has_gaps = sample[series[-1]].text.null_count > sample[series[0]].text.null_count
    for column in others:
        values = sample[column]
        share = pc.is_in(named, values.distinct).true_count / max(1, len(named))
        # Numbers need more: the ids of edges cover those of nodes, and row numbers cover counts.
        are_ids = share > 0.5 and 2 * len(named) > len(values.distinct) and (has_gaps or len(series) > 2)
        if not values.repeats and ((values.form == "text" and share > 0.25) or (values.form == "whole" and are_ids)):
            return column
    return None


def _is_padded(table: Table) -> bool:
    """Whether these are lists that a spreadsheet has filled up with empty cells."""
    if not all(cells.is_text(column.type) for column in table.arrow.columns):
        return False
    if all(cells.as_text(table.arrow[-1][:100]).to_pylist()):
        return False
    rows = zip(*(cells.as_text(column[:1000]).to_pylist() for column in table.arrow.columns), strict=True)
    return _are_plainly_lists([list(filter(None, row)) for row in rows], set(table.text("1").to_pylist()))


def _are_plainly_lists(rows: list[list[str]], owners: set[str]) -> bool:
    """Rows of many lengths, one for each node, that name each other. A damaged table has one usual length."""
    widths, contacts = Counter(map(len, rows)), [cell for row in rows for cell in row[1:]]
    is_uneven = len(widths) > 2 and max(widths.values()) <= 0.75 * len(rows)
    is_one_each = len({row[0] for row in rows if row}) == len(rows)
    later = [cell for row in rows for cell in row[2:]]
    return (
        is_uneven
        and is_one_each
        and all(3 * sum(cell in owners for cell in part) > len(part) for part in (contacts, later))
    )


def uneven_lists(lists: Table, options: Mapping[str, Any]) -> bool:
    """Whether to take a table of first cells and lists of the others for nodes and their contacts."""
    if options.get("layout") is not None:
        return options["layout"] == "lists"
    owners = lists.arrow[0].to_pylist()
    rows = [
        [first, *filter(None, rest)] for first, rest in zip(owners, lists.arrow[1][:1000].to_pylist(), strict=False)
    ]
    return _are_plainly_lists(rows, set(owners))


def without_colons(lists: Table) -> Table:
    """A colon may part each node from its contacts."""
    has_colons = pc.all(pc.ends_with(lists.arrow["1"], ":")).as_py()
    return lists.with_column("1", pc.utf8_slice_codeunits(lists.arrow["1"], 0, -1)) if has_colons else lists


def split_at_spaces(table: Table) -> Table:
    """Lines that are too uneven to have been taken for columns, as first cells and lists of the others."""
    words = pc.utf8_split_whitespace(table.text(table.columns[0]))
    return replace(table, arrow=pa.table({"1": pc.list_element(words, 0), "2": pc.list_slice(words, 1)}))
