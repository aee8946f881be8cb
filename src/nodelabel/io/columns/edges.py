"""A table with an edge in each row, to an edge list."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Ints
from nodelabel.core.errors import InputError
from nodelabel.io import cells
from nodelabel.io.columns.cell_lists import (
    MAY_BE_LIST,
    is_plural,
    one_item_a_row,
    parts_stand_alone,
    split_names,
    with_cells_split,
)
from nodelabel.io.columns.edge_columns import EdgeColumns, find_edge_columns
from nodelabel.io.columns.first_row import refuse_stray_first_row
from nodelabel.io.columns.kinds import with_kinds_apart
from nodelabel.io.columns.sample import Sample
from nodelabel.io.edge_list import EdgeList, checked_weights, read_relations
from nodelabel.io.mail_edges import holds_address_lists, one_edge_a_recipient
from nodelabel.io.table import Table

FEWEST_LISTS = 3  # fewer may be ids that happen to hold a comma


def edges_from_table(table: Table, options: Mapping[str, Any]) -> EdgeList:
    if not len(table):
        raise InputError(f"{table.name} has no edges. Check that it is the right file.")
    return _edges(options, find_edge_columns(table, options), _Habits(), table)


@dataclass(frozen=True)
class _Habits:
    """How the earlier rows of a table were written, as far as they showed it."""

    decimal: str | None = None
    signs: bool | None = None
    lists: bool | None = None  # of targets in one cell


def _edges(options: Mapping[str, Any], columns: EdgeColumns, habits: _Habits, table: Table) -> EdgeList:
    ends = columns.ends.columns
    table, sides = with_kinds_apart(table, ends, options, columns.types, columns.relation)
    weights = None
    if columns.weight:
        table = replace(table, decimal=table.decimal or habits.decimal)
        weights = checked_weights(table, columns.weight, signs=bool(options.get("weight_column")) or habits.signs)
        if options.get("stream"):
            mark = table.decimal or cells.decimal_mark(table.arrow[columns.weight])
            habits = replace(habits, decimal=mark, signs=bool(weights.min() < 0) or habits.signs)
        if columns.sign:
            weights = np.where(table.numbers(columns.sign) < 0, -np.abs(weights), weights)
    if habits.lists is None:
        habits = replace(habits, lists=not columns.copies and _are_lists(table, ends))
    ids, sources, targets, rows = _numbered(table, ends, columns.copies, bool(habits.lists))
    if rows is None:
        refuse_stray_first_row(table, ends, sources, targets)
    of_rows: Ints | slice = slice(None) if rows is None else rows
    relation = read_relations(table.strings(columns.relation)) if columns.relation else None
    return EdgeList(
        table.name,
        ids,
        sources,
        targets,
        None if weights is None else weights[of_rows],
        _declared_in_comments(table) if columns.directed is None else columns.directed,
        notes=(*table.notes, *columns.notes),
        encoding=table.encoding,
        columns=columns.uses,
        sides=sides,
        relation=relation and replace(relation, codes=relation.codes[of_rows]),
        values={name: table.numbers(name)[of_rows] for name in columns.amounts},
        read_more=partial(_edges, options, columns, habits),
    )


def _numbered(
    table: Table, ends: tuple[str, str], copies: tuple[str, ...], are_lists: bool
) -> tuple[pa.Array, Ints, Ints, Ints | None]:
    """The ids, the two ends of each edge and, where a row may hold several edges, the row of each."""
    if cells.is_list(table.arrow[ends[1]].type):
        return number_lists(table, *ends)
    filled = (ends[0], ends[0]) if copies else ends  # a message may go to its copies alone
    if are_lists:
        whole = set(table.text(ends[0]).unique().to_pylist())
        return number_lists(with_cells_split(table, ends[1], commas=True, whole=whole), *ends)
    ids, (sources, targets) = _spelled_alike(table, ends).numbered_ids(*filled)
    if copies or holds_address_lists(ids):
        table.notes.append("Each recipient in a cell of addresses gives an edge of its own.")
        return one_edge_a_recipient(table, ends[0], [ends[1], *copies])
    return ids, sources, targets, None


def number_lists(table: Table, owner: str, lists: str) -> tuple[pa.Array, Ints, Ints, Ints]:
    """As `_numbered`, from a column of nodes and one of lists of their contacts. A node may have none."""
    rows = pa.table([table.arrow[owner], table.arrow[lists], np.arange(len(table))], [owner, lists, ""])
    flat = one_item_a_row(replace(table, arrow=rows), lists)
    owners, contacts = (cells.without_float_marks(flat.ids(name)).cast(pa.large_string()) for name in (owner, lists))
    is_filler = pc.is_in(pc.utf8_lower(contacts), pa.array(cells.MISSING))  # unless a node is really called NA
    is_edge = np.asarray(pc.or_(pc.invert(is_filler), pc.is_in(contacts, owners.unique())))
    if fillers := int(np.count_nonzero(~is_edge & np.asarray(pc.not_equal(contacts, "")))):
        table.notes.append(f"Contacts such as NA, read as nobody: {fillers:,}.")
    flat = flat.with_column(owner, owners).with_column(lists, pc.if_else(is_edge, contacts, owners))
    ids, (sources, targets) = flat.numbered_ids(owner, lists)
    return ids, sources[is_edge], targets[is_edge], np.asarray(flat.arrow[""])[is_edge]


def _are_lists(table: Table, ends: tuple[str, str]) -> bool:
    """Whether targets hold several of the other ids in one cell. Lists of mail addresses have their own grammar."""
    if cells.is_list(table.arrow[ends[1]].type):
        return False
    odd = Sample(table)[ends[1]].distinct
    odd = odd.filter(pc.and_not(pc.match_substring_regex(odd, MAY_BE_LIST), pc.match_substring(odd, "@")))
    if not len(odd):
        return False
    sources, targets = (set(table.text(end).unique().to_pylist()) for end in ends)
    lists = [text for text in set(odd.to_pylist()) - sources if len(split_names(text, commas=True)) > 1]
    return (len(lists) >= FEWEST_LISTS or is_plural(ends[1])) and parts_stand_alone(lists, sources | targets)


def _spelled_alike(table: Table, ends: tuple[str, str]) -> Table:
    """Drop the ".0" from one end's ids, where the other end has none."""
    columns = {end: table.arrow[end] for end in ends}
    changed = {end: whole for end in ends if (whole := cells.without_float_marks(columns[end])) is not columns[end]}
    return table.with_column(*changed.popitem()) if len(changed) == 1 else table


def _declared_in_comments(table: Table) -> bool | None:
    """Whether a SNAP list says that it is directed."""
    found = re.search(r"(?im)^#\s*(un)?directed\b", "\n".join(table.preamble))
    return not found[1] if found else None
