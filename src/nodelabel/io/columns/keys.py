"""How the tables of a database hang together: each one's key, and the columns that refer to other rows."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.errors import InputError, examples
from nodelabel.io.columns.kinds import kind_named, kind_of_column, names_a_role, singular
from nodelabel.io.columns.names import SOURCE_NAMES, TARGET_NAMES, paired_names
from nodelabel.io.columns.sample import Sample
from nodelabel.io.formats.databases import StoredTable
from nodelabel.io.table import ENDS_IN_ID, Table, name_key

NEARLY_ALL = 0.9


@dataclass(eq=False)
class Keyed:
    """A table whose rows are nodes of the `kind`, if it has a `key`."""

    name: str
    table: Table
    kind: str
    key: str | None
    references: dict[str, str] = field(default_factory=dict)  # each column, to the kind of node that it names


def find_keys(stored: Mapping[str, StoredTable], notes: list[str]) -> list[Keyed]:
    """As declared, and beyond that from the names of the columns."""
    tables = {name.casefold(): Keyed(name, own.table, singular(name), _key(name, own)) for name, own in stored.items()}
    if len(kinds := [own.kind for own in tables.values()]) > len(set(kinds)):
        for own in tables.values():
            own.kind = own.name.replace(":", " ") if kinds.count(own.kind) > 1 else own.kind
    for name, declared in stored.items():
        own = tables[name.casefold()]
        for ours, (other, theirs) in declared.references.items():
            referred = tables.get(other.casefold())
            if ours[1:] or referred is None or referred.key is None:
                notes.append(f"The foreign key {examples(ours)} of {name!r} is not followed: it names no single key.")
            elif column := own.table.find((), ours[0], "its foreign key"):
                own.references[column] = referred.kind
                if theirs and (by := referred.table.find((), theirs[0], "a foreign key")) != referred.key:
                    rows = pc.index_in(own.table.text(column), referred.table.text(by or "").combine_chunks())
                    keys = referred.table.strings(referred.key).take(rows)
                    own.table = own.table.with_column(
                        column, pc.if_else(pc.equal(own.table.text(column), ""), "", keys)
                    )
    for own in tables.values():
        for column in [] if lists_edges(own) else own.table.columns:
            if column not in own.references and (kind := _kind_referred_to(own, column, list(tables.values()))):
                own.references[column] = kind
    for own in tables.values():
        own.references = {column: own.references[column] for column in own.table.columns if column in own.references}
        if own.key in own.references:  # more about the nodes of another table
            own.key = None
    return list(tables.values())


def lists_edges(own: Keyed) -> bool:
    """Whether it has no declared ends, and columns that are named as those of any table of edges."""
    table = own.table
    has_ends = table.first_of(SOURCE_NAMES) and table.first_of(TARGET_NAMES)
    is_paired = any(ENDS_IN_ID.search(pair.source) or kind_named(pair.source) for pair in paired_names(table.columns))
    return not own.references and own.key is None and bool(has_ends or is_paired)


def _key(name: str, stored: StoredTable) -> str | None:
    table = stored.table
    if stored.key:
        return None if stored.key[1:] else stored.key[0]
    kind = name_key(singular(name))
    for key in (f"{kind}id", "id", kind, f"{name_key(name)}id", "node", "nodeid"):
        if (column := table.first_of({key} - {"label"})) and len(table.text(column).unique()) == len(table):
            return column
    return None


def _kind_referred_to(own: Keyed, column: str, tables: list[Keyed]) -> str | None:
    key, keyed = name_key(column), [other for other in tables if other.key]
    stem, is_id = name_key(kind_of_column(column)), bool(ENDS_IN_ID.search(column)) and key != "id"
    values = Sample(own.table)[column]
    if values.form not in ("text", "whole"):
        return None
    others = [other for other in keyed if not (other is own and column == own.key)]
    if column == own.key:
        others = [other for other in others if name_key(other.kind) == stem != name_key(own.kind)]
    for other in others:
        if key != "id" and key == name_key(other.key or "") and other is not own and is_id:
            return other.kind
    for other in sorted(others, key=lambda other: -len(other.kind)):
        is_named = is_id and key.removesuffix("id").endswith(name_key(other.kind))
        if is_named or (key == name_key(other.kind) and _holds(other, values.distinct)):
            return other.kind
    is_role = names_a_role(column)
    if column == own.key or not (is_id or (own.key is None and stem and kind_named(column)) or is_role):
        return None
    holders = [other for other in keyed if (values.form == "text" or is_role) and _holds(other, values.distinct)]
    if own in holders and key not in SOURCE_NAMES | TARGET_NAMES:
        return own.kind
    if len(holders := [other for other in holders if other is not own]) > 1 and is_id:
        raise InputError(
            f"{own.table.name}: cannot tell whether {column!r} refers to {' or '.join(repr(o.name) for o in holders)}. "
            f"Declare it as a foreign key, or end its name with {holders[0].kind}_id."
        )
    if len(holders) == 1 and (is_id or values.form == "text"):
        return holders[0].kind
    if is_role:
        return "node" if is_id else None
    return kind_of_column(column) or None


def _holds(other: Keyed, values: pa.Array) -> bool:
    keys = other.table.text(other.key or "").cast(values.type).combine_chunks()
    return bool(len(values) and pc.is_in(values, keys).true_count >= NEARLY_ALL * len(values))
