"""DATA, of whatever form, and the further tables of edges beside it, as one graph."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from nodelabel.core.errors import InputError
from nodelabel.core.jit import expect_kernels
from nodelabel.dataset.assembly import Part, assemble
from nodelabel.dataset.attributes import with_attributes
from nodelabel.dataset.dataset import Dataset
from nodelabel.dataset.edge_data import read_network
from nodelabel.dataset.linked_tables import Linked, from_one_table, from_tables
from nodelabel.dataset.options import ReadOptions, Source, is_table, several
from nodelabel.dataset.relations import PLAIN
from nodelabel.dataset.tensors import from_geometric
from nodelabel.io.columns.kinds import singular
from nodelabel.io.columns.names import words_of
from nodelabel.io.formats.databases import StoredTable, read_database
from nodelabel.io.formats.frames import library_of
from nodelabel.io.formats.tables import read_table
from nodelabel.io.paths import user_path
from nodelabel.io.table import Table

_FOR_ALL_TABLES = ("directed", "encoding", "decimal", "day_first", "since", "until", "all_mail")
_MONTHS = re.compile(
    r"jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|(sep|sept|oct|nov|dec)(.?.?ber)?"
)


def read_graph(data: Source, options: ReadOptions, aliases: dict[str, str]) -> Dataset:
    linked, more = _as_linked(data, options), list(several(options.get("edges")))
    if linked is None and not more:
        return read_network(data, options, aliases)
    first = None
    if linked is None:
        first = read_network(data, options, aliases, as_part=True)
        linked = Linked(first.reading, [Part.of(first, keep_records=True)], directed=first.network.directed)
        aliases = first.aliases
    else:
        for option in ("since", "until", "min_messages", "engine", "master"):
            if options.get(option) not in (None, "duckdb"):
                raise InputError(f"`{option}` needs a log or mail as DATA, and {linked.reading.name} is neither.")
    reading = replace(linked.reading, encoding=options.get("encoding"))
    for name, source, ends in [*linked.edges, *((name, source, None) for name, source in more)]:
        table = _read_edges(source, ends, options, aliases)
        taken = {relation.name for part in linked.parts for relation in part.relations}
        part = Part.of(table)
        linked.parts.append(
            replace(part, relations=list(_renamed(table, name, source, taken)), prefixed=part.prefixed and not ends)
        )
        label = name or table.reading.name
        reading.notes += table.reading.notes
        reading.columns |= {f"{label}.{column}": use for column, use in table.reading.columns.items()}
        for what, count in table.reading.counts.items():
            if what != "rows" or not isinstance(source, Table):
                reading.counts[what] = reading.counts.get(what, 0) + count
    directed = linked.directed if options.get("directed") is None else bool(options.get("directed"))
    dataset = assemble(
        linked.parts, reading, aliases, directed, one_kind=options.get("two_mode") is False and bool(first)
    )
    return with_attributes(replace(dataset, node_table=first.node_table if first else None), linked.nodes, options)


def _as_linked(data: Source, options: ReadOptions) -> Linked | None:
    if "torch_geometric" in library_of(data):
        return from_geometric(data, options)
    if isinstance(data, str | os.PathLike) and (stored := read_database(user_path(data))) is not None:
        return from_tables(str(data), "database", stored, options)
    if isinstance(data, Mapping) and data and all(_is_named_table(*item) for item in data.items()):
        return _from_mapping(data, options)
    if options.get("link_by") is not None:
        expect_kernels()
        return from_one_table(data, options)
    return None


def _is_named_table(key: object, value: Source) -> bool:
    """A dict may also hold the columns of one table, or each node's contacts."""
    if isinstance(value, str):
        return os.path.isfile(user_path(value))  # noqa: PTH113
    return is_table(value, lists_ok=isinstance(key, tuple) and len(key) == 3) and not hasattr(value, "tocoo")


def _from_mapping(data: Mapping[Any, Source], options: ReadOptions) -> Linked:
    """A key names a table. One such as ("customer", "uses", "device") names a relation, from the first two columns."""
    how: dict[str, Any] = {name: options.get(name) for name in ("decimal", "encoding")}
    tables = {key: read_table(source, role=f"the table {key!r}", header=True, **how) for key, source in data.items()}
    stored = {str(key): StoredTable(table) for key, table in tables.items() if not isinstance(key, tuple)}
    linked = from_tables("the tables", "tables", stored, options)
    for key, table in tables.items():
        if isinstance(key, tuple):
            if len(key) != 3 or len(table.columns) < 2:
                raise InputError(f"{table.name} needs a key of source kind, relation and target kind, and two columns.")
            linked.add_link_table(
                key[1], table, {table.columns[0]: singular(key[0]), table.columns[1]: singular(key[2])}
            )
            linked.reading.counts["rows"] += len(table)
    return linked


def _read_edges(source: Source, ends: tuple[str, str] | None, options: ReadOptions, aliases: dict[str, str]) -> Dataset:
    """The options that name columns are meant for DATA, so here each counts only to settle a question."""
    own: Any = {name: options.get(name) for name in _FOR_ALL_TABLES}
    if ends:
        own |= {"source_column": ends[0], "target_column": ends[1], "two_mode": False}
    while True:
        try:
            return read_network(
                replace(source, notes=[*source.notes]) if isinstance(source, Table) else source,
                own,
                aliases,
                as_part=True,
            )
        except InputError as error:
            asked = [
                name for name in re.findall(r"`(\w+)", str(error)) if name not in own and options.get(name) is not None
            ]
            if not asked:
                raise
            own |= {name: options.get(name) for name in asked}


def _renamed(table: Dataset, name: str | None, source: Source, taken: set[str]) -> Iterator[Any]:
    """A relation without a name of its own takes that of its file, less any date, so that it is the same tomorrow."""
    is_named = bool({"relation", "type"}.intersection(table.reading.columns.values())) or not table.reading.columns
    for relation in table.relations:
        sign, own = "negative " * relation.name.startswith("negative "), relation.name.removeprefix("negative ")
        if name is None and (own in (PLAIN, "record") or own in taken) and isinstance(source, str | os.PathLike):
            words = words_of(Path(source).name.partition(".")[0])
            name = " ".join(word for word in words if not word.isdecimal() and not _MONTHS.fullmatch(word)) or None
        yield replace(relation, name=sign + name) if name and (own in (PLAIN, "record") or not is_named) else relation
