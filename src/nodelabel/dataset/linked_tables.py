"""Tables of nodes and of links, from a database, a dict of frames or one table with `link_by`, to parts of a graph."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.errors import InputError, examples
from nodelabel.core.graph import Relation
from nodelabel.dataset.assembly import UNTYPED, Part
from nodelabel.dataset.dataset import NodeTable, Reading
from nodelabel.dataset.nodes import NODE_NAMES, is_row_index, reading_notes, without_totals
from nodelabel.dataset.options import ReadOptions, Source
from nodelabel.io import cells
from nodelabel.io.columns.amounts import holds_amounts
from nodelabel.io.columns.keys import Keyed, find_keys, lists_edges
from nodelabel.io.columns.kinds import kind_named, kind_of_column, with_kind
from nodelabel.io.columns.names import TIME_NAMES, words_of
from nodelabel.io.columns.sample import Sample, holds_dates
from nodelabel.io.columns.shared_values import shared_values
from nodelabel.io.dates import DateError, read_times
from nodelabel.io.formats.databases import StoredTable
from nodelabel.io.formats.frames import library_of
from nodelabel.io.formats.tables import FRAME_INDEX, read_table
from nodelabel.io.ids import number_ids
from nodelabel.io.table import ENDS_IN_ID, Table, name_key

ROW = "(the row)"


@dataclass
class Linked:
    """`edges` are the tables that are read as any table of edges: each with a name, and perhaps its two ends."""

    reading: Reading
    parts: list[Part] = field(default_factory=list)
    nodes: list[NodeTable] = field(default_factory=list)
    edges: list[tuple[str, Source, tuple[str, str] | None]] = field(default_factory=list)
    directed: bool = False

    def add_link_table(self, name: str, table: Table, kinds: dict[str, str]) -> None:
        """`kinds` has that of the source column and of the target column. As foreign keys, they may be empty."""
        is_whole = np.ones(len(table), bool)
        for column, kind in kinds.items():
            table = table.with_column(column, with_kind(table.ids(column), kind))
            is_whole &= np.asarray(pc.not_equal(table.arrow[column], ""))
        if not is_whole.all():
            self.reading.notes.append(f"Rows of {table.name} that lack an end: {np.count_nonzero(~is_whole):,}.")
            table = table.take(np.flatnonzero(is_whole))
        self.parts.append(Part(table.name, pa.array([], pa.large_string()), np.arange(0), tuple(kinds.values())))
        source, target = kinds
        self.edges += [(name, table, (source, target))] * bool(len(table))


def from_one_table(data: Source, options: ReadOptions) -> Linked:
    """Each row is a node, linked to those that share its value in a column of `link_by`."""
    if "pandas" in library_of(data) and data.index.names == [None] and not np.array_equal(data.index, range(len(data))):
        data = data.reset_index(names=FRAME_INDEX)
    how: dict[str, Source] = {name: options.get(name) for name in ("decimal", "sheet", "encoding")}
    words = {*NODE_NAMES, *map(name_key, _link_names(options))}
    table = read_table(data, header_words=words, header=options.get("header") is not False, keep_index=True, **how)
    if not len(table):
        raise InputError(f"{table.name} has no rows. Check that it is the right file.")
    links = _link_columns(table, options)
    if key := _key_of(table, links, options):
        table = without_totals(table, key, table.notes)
    own = Keyed("", table, (key not in (None, FRAME_INDEX) and kind_of_column(key or "")) or UNTYPED, key)
    reading = Reading(table.name, "table of nodes", {"rows": len(table)}, reading_notes(table), main_kind=own.kind)
    if key is None:
        reading.notes.append(
            f"{table.name} has no ids, so its rows are the nodes 0, 1, ... Name some with `node_column`."
        )
    linked = Linked(reading)
    _add_nodes(linked, own, links, options)
    return linked


def from_tables(name: str, kind: str, stored: Mapping[str, StoredTable], options: ReadOptions) -> Linked:
    """Tables with keys are kinds of node, and their references relations. One that only joins two is a relation."""
    linked = Linked(
        Reading(name, kind, {"tables": len(stored), "rows": sum(len(own.table) for own in stored.values())})
    )
    notes, filled = linked.reading.notes, {name: own for name, own in stored.items() if len(own.table)}
    if empty := [name for name in stored if name not in filled]:
        notes.append(f"Tables without rows: {examples(empty, 20)}.")
    tables, unmatched = find_keys(filled, notes), set(_link_names(options))
    for own in tables:
        named = {link: column for link in _link_names(options) if (column := column_named(own.name, own.table, link))}
        links = [column for column in named.values() if column != own.key]
        unmatched -= set(named)
        own.references = {column: kind for column, kind in own.references.items() if column not in links}
        ends, labels = list(own.references), label_columns(own.name, own.table, options)
        is_referred_to = any(own.kind in other.references.values() for other in tables)
        has_label_times = options.get("label_time_column") in own.table.columns
        if lists_edges(own) and not labels and not links:
            linked.edges.append((own.name, own.table, None))
            notes.append(f"Table {own.name!r}: a relation.")
        elif len(ends) == 2 and own.key is None and not labels and not links:
            linked.add_link_table(own.name, own.table, own.references)
            notes.append(f"Table {own.name!r}: a relation from {' to '.join(own.references.values())}.")
        elif (
            len(ends) == 1
            and labels
            and not is_referred_to
            and not links
            and (
                has_label_times
                or "label" in own.name.lower()
                or (own.key is None and len(own.table.columns) == 1 + len(labels))
            )
        ):
            kind = own.references[ends[0]]
            linked.nodes.append(NodeTable(own.name, own.table, ends[0], kind, held_out=tuple(own.table.columns)))
            notes.append(f"Table {own.name!r}: labels for the kind {kind}.")
        else:
            if own.key is None and len(ends) == 1 and len(own.table.text(ends[0]).unique()) == len(own.table):
                own = replace(own, kind=own.references[ends[0]], key=ends[0], references={})
            _add_nodes(linked, own, links, options)
            if labels:
                linked.reading.main_kind = own.kind
            keyed = f"by {own.key!r}" if own.key else "one a row"
            references = "".join(f"; {column!r} refers to {kind}" for column, kind in own.references.items())
            notes.append(f"Table {own.name!r}: nodes of the kind {own.kind}, {keyed}{references}.")
    if unmatched:
        raise InputError(f"No table of {name} has a column {examples(sorted(unmatched))} (`link_by`).")
    return linked


def column_named(name: str, table: Table, chosen: str) -> str | None:
    """The column that the user means by `fraud` or by `customers.fraud`."""
    if chosen in table.columns:
        return chosen
    if chosen.casefold().startswith(f"{name.casefold()}."):
        chosen = chosen[len(name) + 1 :]
    return table.first_of({name_key(chosen)})


def label_columns(name: str, table: Table, options: ReadOptions) -> list[str]:
    """Those that `label_column` names, or else the one called label."""
    chosen = options.get("label_column") or "label"
    if column := column_named(name, table, chosen):
        return [column]
    several = [column_named(name, table, own.strip()) for own in chosen.split(",")]
    return [column for column in several if column] if all(several) else []


def _link_names(options: ReadOptions) -> list[str]:
    given = options.get("link_by") or []
    return (
        [name.strip() for name in given.split(",") if name.strip()] if isinstance(given, str) else list(map(str, given))
    )


def _link_columns(table: Table, options: ReadOptions) -> list[str]:
    if not (names := _link_names(options)):
        raise InputError(f"`link_by` is empty. Name some of {examples(table.columns, 20)}.")
    return list(dict.fromkeys(table.find((), name, "`link_by`") or name for name in names))


def _key_of(table: Table, links: list[str], options: ReadOptions) -> str | None:
    """A column that is named as ids are and, unless there is only one such, that tells all rows apart."""
    if (chosen := options.get("node_column")) and (column := column_named("", table, chosen)):
        return column
    free = [
        column for column in table.columns if column not in links and not pa.types.is_nested(table.arrow[column].type)
    ]
    named = [own for own in free if ENDS_IN_ID.search(own) or name_key(own) in NODE_NAMES or kind_named(own)]
    named.sort(key=lambda own: (name_key(own) != "node", not ENDS_IN_ID.search(own)))
    first = [own for own in free[:1] if Sample(table)[own].form == "text" or own == FRAME_INDEX]
    first = [own for own in first if own not in label_columns("", table, options)]
    if key := next((own for own in (*named, *first) if len(table.arrow[own].unique()) == len(table)), None):
        return key
    if len(named := [own for own in named if ENDS_IN_ID.search(own)] or named) > 1:
        raise InputError(
            f"{table.name}: cannot tell which column holds the node ids, among {examples(named, 20)}. "
            "Name it with `node_column`."
        )
    return next(iter(named), None)


def _add_nodes(linked: Linked, own: Keyed, links: list[str], options: ReadOptions) -> None:
    """A table's rows as nodes, with a relation for each column that refers to other nodes or holds shared values."""
    table, key = own.table, own.key or ROW
    if own.key is None:
        table = replace(table, arrow=table.arrow.append_column(ROW, pa.array(np.arange(len(table)))))
    ids, (owners,) = table.with_column(key, cells.without_float_marks(table.strings(key))).numbered_ids(key)
    labels = label_columns(own.name, table, options)
    uses = {key: "node"} | dict.fromkeys((*own.references, *links), "link") | dict.fromkeys(labels, "label")
    uses |= {column: "time" for column in table.columns if column == options.get("label_time_column")}
    uses |= {column: "row" for column in table.columns if is_row_index(table, column) and column != key}
    times, amounts = _times_and_amounts(table, uses, options) if own.references else (None, {})
    blocks, kinds, relations, targets = [ids], [own.kind], [], []
    rows: Ints
    for column in (*own.references, *links):
        word = kind_of_column(column) or " ".join(word for word in words_of(column) if word != "id") or column
        if column in own.references:
            values, (codes,) = number_ids(cells.without_float_marks(table.ids(column)))
            is_filled = np.asarray(pc.not_equal(values, ""))
            rows, values = np.flatnonzero(is_filled[codes]), values.filter(is_filled)
            codes = (is_filled.cumsum() - 1)[codes[rows]]
            kinds.append(own.references[column])
        else:
            shared = shared_values(table, column, owners)
            values, rows, codes = shared.values, shared.rows, shared.codes
            linked.reading.notes.append(shared.note)
            kinds.append(f"shared {word}" if word == own.kind else word.replace(":", " "))
        targets.append(np.full(len(table), -1))
        targets[-1][rows] = codes = codes + sum(map(len, blocks))
        blocks.append(values)
        relations.append(
            _relation(f"{own.kind}-{word}", owners[rows], codes, rows, kinds[-1] == own.kind, times, amounts)
        )
    if len(own.references) == 2 and kinds[1] == kinds[2] != own.kind:  # as a payment joins two accounts
        rows = np.flatnonzero(np.minimum(*targets[:2]) >= 0)
        relations.append(_relation(own.name, targets[0][rows], targets[1][rows], rows, True, times, amounts))
    codes = np.repeat(np.arange(len(blocks)), list(map(len, blocks)))
    linked.parts.append(Part(table.name, pa.concat_arrays(blocks), codes, tuple(kinds), relations))
    linked.nodes.append(NodeTable(own.name, table, key, own.kind, held_out=tuple(uses)))
    prefix = f"{own.name}." * bool(own.name)
    linked.reading.columns |= {prefix + column: uses.get(column, "attribute") for column in own.table.columns}


def _relation(
    name: str, source: Ints, target: Ints, rows: Ints, directed: bool, times: Ints | None, amounts: dict[str, Floats]
) -> Relation:
    columns = {column: values[rows] for column, values in amounts.items()}
    relation = Relation(name, source, target, None, directed, None if times is None else times[rows], columns)
    return relation if times is None else relation[np.lexsort((*columns.values(), target, source, times[rows]))]


def _times_and_amounts(
    table: Table, taken: Mapping[str, str], options: ReadOptions
) -> tuple[Ints | None, dict[str, Floats]]:
    """Rows that have a time are records, from which labels with times draw only what came before them."""
    free, sample = [column for column in table.columns if column not in taken], Sample(table)
    named = [column for column in free if name_key(column) in TIME_NAMES and sample[column].is_number]
    dated = sorted((own for own in free if holds_dates(table, own)), key=lambda own: name_key(own) not in TIME_NAMES)
    chosen = options.get("time_column")
    if chosen == "none" or not (found := [chosen] if chosen in free else [*named, *dated]):
        return None, {}
    try:
        times = read_times(
            table.arrow[found[0]], options.get("day_first"), named_date="date" in name_key(found[0] or "")
        )
    except DateError as error:
        raise table.error(error.row, f"in the column {found[0]!r}, {error}") from None
    amounts = {}
    for column in free:
        with suppress(InputError):  # as an attribute it is read again, and the slip is reported there
            if column != found[0] and holds_amounts(sample, column):
                amounts[column] = table.numbers(column)
    return times.utc, amounts
