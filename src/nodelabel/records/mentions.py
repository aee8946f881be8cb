"""Tables of (document, entity) and (document, tag) rows, as numbers."""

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
from nodelabel.core.errors import InputError, examples
from nodelabel.io import cells
from nodelabel.io.columns.account import unused_notes, uses_of
from nodelabel.io.columns.cell_lists import MAY_BE_LIST, is_plural, one_item_a_row, with_cells_split
from nodelabel.io.columns.sample import Sample
from nodelabel.io.formats.tables import read_table
from nodelabel.io.ids import number_ids, sort_ids
from nodelabel.io.spellings import encoding_notes
from nodelabel.io.table import Table
from nodelabel.io.transactions import DROPPED
from nodelabel.records.tags import TAG_NAMES, TOPIC, tag_cells, tag_table


def _names(words: str) -> frozenset[str]:
    return frozenset(word + ending for word in words.split() for ending in ("", "s", "id", "no", "name"))


DOCUMENT_NAMES = _names("document doc article story paper publication basket order invoice session event post") | {
    "doi"
}
ENTITY_NAMES = _names("entity person people name mention author product item sku node actor member")
HEADER_WORDS = DOCUMENT_NAMES | ENTITY_NAMES | {"id"}.union(*TAG_NAMES.values())


@dataclass(frozen=True, eq=False)
class Mentions:
    """Row i says that `document[i]` holds `entities[entity[i]]`; likewise for tags. Rows may repeat."""

    documents: pa.Array  # all of them, with or without entities
    entities: pa.Array  # sorted
    document: Ints
    entity: Ints
    tags: pa.Array  # each "kind:text"
    tagged_document: Ints
    tag: Ints
    notes: tuple[str, ...] = ()  # on how the tables were read


@dataclass(frozen=True)
class Columns:
    """The user's choice of columns, where their names do not tell."""

    document: str | None = None
    entity: str | None = None
    tag: str | None = None

    def of_mentions(self, table: Table) -> tuple[str, str]:
        entity = table.find(ENTITY_NAMES, self.entity, "`entity_column`")
        document = table.find(DOCUMENT_NAMES, self.document, "`document_column`") or table.first_of({"id"})
        return _pair(table, document, entity, "`document_column` and `entity_column`")

    def of_tags(self, table: Table, document_in_mentions: str) -> tuple[str, dict[str, str]]:
        """The column of documents, and that of each kind of tag."""
        document: str | None = document_in_mentions
        if document not in table.columns:
            document = table.find(DOCUMENT_NAMES, None, "`document_column`") or table.first_of({"id"})
        chosen = {TOPIC: self.tag}
        found = {kind: table.find(names, chosen.get(kind), "`tag_column`") for kind, names in TAG_NAMES.items()}
        kinds = {kind: column for kind, column in found.items() if column and (kind == TOPIC or column != found[TOPIC])}
        document, column = _pair(
            table, document, next(iter(kinds.values()), None), "`document_column` and `tag_column`"
        )
        return document, kinds or {TOPIC: column}


def _pair(table: Table, first: str | None, second: str | None, options: str) -> tuple[str, str]:
    rest = [column for column in table.columns if column not in (first, second)]
    if len(rest) != [first, second].count(None) and not (first and second and first != second):
        raise InputError(f"{table.name} has the columns {examples(table.columns, 20)}. Choose two with {options}.")
    return first or rest.pop(0), second or rest.pop(0)


def read_mentions(
    source: Any,
    tags: Any,
    columns: Columns,
    aliases: Mapping[str, str],
    header: bool | None = None,
    encoding: str | None = None,
) -> Mentions:
    """A row with an empty entity is a document that holds none."""
    read = partial(read_table, header_words=HEADER_WORDS, header=header, split_on_spaces=False, encoding=encoding)
    table = read(source, role="the mentions")
    if not len(table):
        raise InputError(f"{table.name} has no rows. Give it one row for each entity of each document.")
    document_column, entity_column = columns.of_mentions(table)
    unused = unused_notes(table.name, uses_of(table, {"document": document_column, "entity": entity_column}))
    table = _one_entity_a_row(replace(table, arrow=table.arrow.select([document_column, entity_column])))
    entities, (entity,) = _number([(table, entity_column)], aliases)
    entities, (entity,) = sort_ids(entities, [entity])
    notes = [*encoding_notes(table.name, table.encoding, entities), *table.notes, *unused]
    table = replace(table, arrow=table.arrow.select([document_column]))

    tables, tag_rows = (
        [(table, document_column)],
        pa.table({"row": np.empty(0, np.int64), "tag": pa.array([], "string")}),
    )
    if tags is not None:
        tagged = read(tags, role="the tags")
        column, kinds = columns.of_tags(tagged, document_column)
        tables.append((tagged, column))
        notes += encoding_notes(tagged.name, tagged.encoding, *(tag_cells(tagged, name) for name in kinds.values()))
        tag_rows = pa.concat_tables(_tag_rows(tagged, kind, name) for kind, name in kinds.items())
    documents, codes = _number(tables, {})
    if (empty := pc.index(documents, "").as_py()) >= 0:
        part, column, numbers = next((*pair, n) for pair, n in zip(tables, codes, strict=True) if empty in n)
        raise part.error(
            int((numbers == empty).argmax()), f"the column {column!r} is empty. Fill it in or remove the row."
        )
    # Documents are numbered in order of first appearance, so those of the mentions come first.
    if tags is not None and len(codes[1]) and codes[1].min() > codes[0].max():
        raise InputError(
            f"No document of {tagged.name} ({examples(documents[int(codes[1].min()) :][:4])}) is in {table.name} "
            f"({examples(documents[: int(codes[0].max()) + 1][:4])}). Give both the same ids."
        )
    document = codes[0]
    if not entities[0].as_py():
        entities, document, entity = entities[1:], document[entity > 0], entity[entity > 0] - 1
    tag_names, (tag,) = number_ids(tag_rows["tag"])
    tagged_document = codes[-1][tag_rows["row"].to_numpy()]
    return Mentions(documents, entities, document, entity, tag_names, tagged_document, tag, tuple(notes))


def _one_entity_a_row(table: Table) -> Table:
    """Spread lists, such as each paper's authors, over rows. Text is a list where each document has only one row."""
    documents, entities = table.columns
    if cells.is_text(table.arrow[entities].type) and not pa.types.is_nested(table.arrow[documents].type):
        odd = [cell for cell in Sample(table)[entities].distinct.to_pylist() if re.search(MAY_BE_LIST, cell)]
        is_one_row_each = bool(odd) and len(table) <= 1.1 * len(table.arrow[documents].unique())
        if is_one_row_each or (odd and is_plural(entities)):
            has_marks = any(re.search("[;|]", cell) for cell in odd)  # then "Doe, Jane" is one name
            table = with_cells_split(table, entities, commas=is_one_row_each and not has_marks)
    return one_item_a_row(table, entities) if cells.is_list(table.arrow[entities].type) else table


def _number(parts: list[tuple[Table, str]], aliases: Mapping[str, str]) -> tuple[pa.Array, list[Ints]]:
    """Distinct ids and codes. Only the distinct values are tidied, and numbers are numbered before they are spelt."""
    table, columns = parts[0][0], [part.arrow[column] for part, column in parts]
    if any(pa.types.is_nested(column.type) for column in columns):
        raise InputError(f"{table.name} or its tags hold nested values where ids are needed. Give text or numbers.")
    if all(pa.types.is_integer(column.type) and not column.null_count for column in columns):
        joined = pa.chunked_array([chunk for column in columns for chunk in column.cast("int64", safe=False).chunks])
        encoded = joined.dictionary_encode().combine_chunks()
        typed = encoded.dictionary.cast(pa.large_string())
        codes = np.split(np.array(encoded.indices), np.cumsum([len(column) for column in columns[:-1]], dtype=int))
    else:
        typed, codes = number_ids(*map(cells.as_strings, columns))
    for part, column in parts:
        part.refuse_rounded(column, distinct=typed)
    tidy = cells.as_ids(table.tidy(typed))
    if aliases:
        aliases = {name: "" if main == DROPPED else main for name, main in aliases.items()}
        tidy = pa.array([aliases.get(name, name) for name in tidy.to_pylist()], pa.large_string())
    if tidy.equals(typed):
        return typed, codes
    ids, (merged,) = number_ids(tidy)
    return ids, [merged[numbers] for numbers in codes]


def _tag_rows(table: Table, kind: str, column: str) -> pa.Table:
    typed, (cell,) = number_ids(tag_cells(table, column))
    spelt = tag_table(typed.to_pylist(), kind, column)
    spelt = spelt.set_column(0, "cell", pc.index_in(spelt["cell"].cast(typed.type), typed))
    return pa.table({"cell": cell, "row": np.arange(len(cell))}).join(spelt, "cell", join_type="inner").drop("cell")
