"""A table of messages or payments to Transactions."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Ints
from nodelabel.core.errors import InputError
from nodelabel.io import cells
from nodelabel.io.columns.conversations import as_plain_log
from nodelabel.io.columns.kinds import with_kinds_apart
from nodelabel.io.columns.log_columns import LogColumns, find_log_columns, number_kinds
from nodelabel.io.columns.recipients import People, find_people
from nodelabel.io.dates import UNREAD, DateError, Times, read_times
from nodelabel.io.edge_list import LARGEST_WEIGHT, first_bad_weight
from nodelabel.io.ids import look_up, number_ids
from nodelabel.io.spellings import encoding_notes
from nodelabel.io.table import Table, name_key
from nodelabel.io.transactions import MAIL_KINDS, NOBODY, Transactions, time_columns

_MIDNIGHT = r"[T ](0?0:00(:00(\.0*)?)?|12:00(:00)? AM)$"


def read_log_table(table: Table, options: Mapping[str, Any], aliases: Mapping[str, str]) -> Transactions:
    table, options = as_plain_log(table, options)
    columns = find_log_columns(table, options)
    if not len(table):
        raise InputError(f"{table.name} has no records. Check that it is the right file.")
    rows_read = len(table)
    table, sides = with_kinds_apart(table, columns.ends.columns, options, columns.types, columns.kind)
    times = _times(table, columns, options.get("day_first"))
    people, sender, recipient_cells = _people(table, columns, aliases)
    if columns.amounts and times.utc[-1] == UNREAD and not _last_cell(table, columns.recipient):
        raise table.error(len(table) - 1, "the last row has no recipient and no time, like a row of totals. Remove it.")
    kinds, kind = _kinds(table, columns)
    rows: dict[str, Any] = {"sender": sender, **time_columns(times)}
    if kinds:
        rows["kind"] = kind
    amounts = {f"amount{place}": _amounts(table, name, columns) for place, name in enumerate(columns.amounts)}
    marks = [*(() if kinds in ((), MAIL_KINDS) else [kind]), *(np.asarray(values) for values in amounts.values())]
    if (message := _messages(table, columns, times, marks)) is not None:
        rows["message"] = message
    rows |= amounts
    expanded = _one_row_a_recipient(pa.table(rows), people, recipient_cells)
    separate = not columns.message and (columns.payments or times.precision != "clock")
    notes = [*table.notes, *columns.notes, *people.notes]
    return Transactions(
        table.name,
        people.ids,
        expanded,
        times.precision,
        kinds,
        columns.amounts,
        columns.weight,
        columns.payments,
        timed_by_id=bool(columns.message) and not columns.payments,
        may_repeat=not separate or len(expanded) > len(table),
        display_names=people.display_names,
        counts={"rows": rows_read, "aliases_merged": people.aliases_met},
        notes=(*encoding_notes(table.name, table.encoding, people.ids), *notes),
        columns=columns.uses,
        sides=sides,
    )


def _last_cell(table: Table, column: str) -> object:
    cell = table.arrow[column][len(table) - 1].as_py()
    return cell.strip() if isinstance(cell, str) else cell is not None


def _times(table: Table, columns: LogColumns, day_first: bool | None) -> Times:
    column = table.arrow[columns.time]
    if pa.types.is_nested(column.type):
        raise InputError(f"{table.name}: the column {columns.time!r} holds {column.type}. Give it one time a row.")
    if columns.clock:
        days = pc.replace_substring_regex(table.text(columns.time), _MIDNIGHT, "").cast(pa.string())
        column = pc.binary_join_element_wise(days, table.text(columns.clock).cast(pa.string()), " ")
    try:
        times = read_times(column, day_first, named_date="date" in name_key(columns.time))
    except DateError as error:
        raise table.error(error.row, f"in the column {columns.time!r}, {error}") from None
    unread = times.utc == UNREAD
    if 2 * np.count_nonzero(unread) > len(table):
        text = cells.as_text(column)
        unread &= ~np.asarray(pc.is_in(pc.utf8_lower(text), pa.array([*cells.MISSING, "nat"])))
        if unread.sum() > np.count_nonzero(times.utc != UNREAD):
            row = int(unread.argmax())
            raise table.error(
                row,
                f"{text[row].as_py()[:60]!r} is not a date, like most of the column {columns.time!r}. Write dates as "
                "2001-12-31T17:05, or name another column, or none, with `time_column`.",
            )
    return times


def _people(
    table: Table, columns: LogColumns, aliases: Mapping[str, str]
) -> tuple[People, Ints, list[tuple[Ints | None, Ints]]]:
    """The people, each row's sender, and for each recipient column its cells, with their rows if it holds lists."""
    texts, owners = [table.strings(columns.sender)], []
    for name in (columns.recipient, *columns.copies):
        column = table.arrow[name]
        listed = cells.is_list(column.type)
        texts.append(table.list_items(name) if listed else table.strings(name))
        owners.append(np.asarray(pc.list_parent_indices(column)) if listed else None)
    distinct, (sender_cells, *recipient_cells) = number_ids(*map(cells.without_float_marks, texts), repetitive=True)
    table.refuse_rounded(columns.sender, columns.recipient, *columns.copies, distinct=distinct)
    sends = np.arange(len(distinct)) <= sender_cells.max()  # cells are numbered in order of first appearance
    people = find_people(table.tidy(distinct), sends, columns, aliases)
    sender = look_up(people.first, sender_cells)
    if sender.min() == NOBODY:
        raise table.error(
            int(sender.argmin()), f"the column {columns.sender!r} is empty. Fill it in or remove the row."
        )
    return people, sender, list(zip(owners, recipient_cells, strict=True))


def _one_row_a_recipient(rows: pa.Table, people: People, columns: list[tuple[Ints | None, Ints]]) -> pa.Table:
    if len(columns) == 1 and columns[0][0] is None and np.diff(people.starts).max() <= 1:
        return rows.append_column("recipient", pa.array(look_up(people.first, columns[0][1])))
    parts, reached = [], np.zeros(len(rows), bool)
    for position, (owners, column) in enumerate(columns):
        places, recipients = people.expand(column)
        places = places if owners is None else owners[places]
        reached[places] = True
        part = rows.take(places).append_column("recipient", pa.array(recipients, pa.int32()))
        if position and "kind" in rows.column_names:
            part = part.set_column(rows.column_names.index("kind"), "kind", pa.array(np.ones(len(part), np.int8)))
        parts.append(part)
    unsent = rows.filter(~reached)
    return pa.concat_tables([*parts, unsent.append_column("recipient", [np.full(len(unsent), NOBODY, np.int32)])])


def _kinds(table: Table, columns: LogColumns) -> tuple[tuple[str, ...], Ints]:
    if columns.copies or not columns.kind:
        return MAIL_KINDS if columns.copies else (), np.zeros(len(table) * bool(columns.copies), np.int8)
    spellings, (codes,) = number_ids(table.strings(columns.kind), repetitive=True)
    kinds, numbers = number_kinds(spellings.to_pylist(), np.bincount(codes).tolist())
    return kinds, look_up(np.array(numbers, "int8" if len(numbers) < 128 else "int32"), codes)


def _messages(table: Table, columns: LogColumns, times: Times, marks: list[np.ndarray]) -> Ints | None:
    """What tells messages apart, beyond their sender and time: an id, or else the subject and the `marks`."""
    separate = columns.payments or times.precision != "clock"
    if columns.message:
        names, (codes,) = number_ids(pc.utf8_trim(table.text(columns.message), "<>"))
        missing = np.asarray(pc.is_in(pc.utf8_lower(names), pa.array(cells.MISSING)))[codes]
        return np.where(missing, -1 - separate * np.arange(len(table)), codes)
    if separate:
        return np.arange(len(table))
    if columns.subject:
        marks = [*marks, number_ids(table.text(columns.subject))[1][0]]
    if len(marks) < 2 and all(values.dtype.kind == "i" for values in marks):
        return next(iter(marks), None)
    mixed = np.zeros(len(table), np.uint64)  # a 64-bit hash stands in for them
    for values in marks:
        mixed = (mixed ^ values.astype(np.float64).view(np.uint64)) * 0x2545F4914F6CDD1D
        mixed ^= mixed >> 32
    return mixed.view(np.int64)


def _amounts(table: Table, name: str, columns: LogColumns) -> pa.Array:
    try:
        values = table.numbers(name)
    except InputError as error:
        raise InputError(f"{error} If it is no quantity, remove the column.") from None
    if name == columns.weight and (row := first_bad_weight(values)) is not None:
        problem = f"the weight {table.text(name)[row].as_py()!r} is not a number from 0 to {LARGEST_WEIGHT:g}."
        raise table.error(row, f"{problem} Correct it, or count records instead with `weight_column='none'`.")
    if (huge := np.abs(values) > LARGEST_WEIGHT).any():
        row = int(huge.argmax())
        raise table.error(row, f"in the column {name!r}, {table.text(name)[row].as_py()!r} is too large. Correct it.")
    return pa.array(values, mask=np.isnan(values))
