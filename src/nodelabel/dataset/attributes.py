"""Node attributes, from a table or a sparse matrix, as typed columns."""

from __future__ import annotations

import os
import zipfile
from collections import Counter
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.columns import Category, Column, Counts, Numeric, Text
from nodelabel.core.errors import InputError, examples
from nodelabel.dataset.dataset import Dataset, NodeTable
from nodelabel.dataset.growth import with_nodes
from nodelabel.dataset.nodes import (
    NODE_NAMES,
    find_nodes,
    is_row_index,
    network_ids,
    node_column,
    read_node_table,
    reading_notes,
    without_totals,
)
from nodelabel.dataset.options import ReadOptions, Source, several
from nodelabel.io.columns.kinds import singular
from nodelabel.io.columns.sample import holds_dates
from nodelabel.io.dates import UNREAD, DateError, read_times
from nodelabel.io.formats.file_sets import stacked
from nodelabel.io.formats.frames import library_of
from nodelabel.io.formats.text import check_expansion
from nodelabel.io.paths import user_path
from nodelabel.io.spellings import group_spellings
from nodelabel.io.table import Table, name_key

if TYPE_CHECKING:
    from scipy.sparse import csr_array

SPARSE_COLUMNS = "the sparse columns"
MOST_PLAIN_COLUMNS = 32  # a wider set of numbers that are mostly zero is a table of counts
WELL_FILLED = 0.2
TEXT_SAMPLE = 2000
_CODE = r"\d[-)] ?\d|\d\+$|^\d+(\.\d+)+\.\d\d?$"  # such as 555-0101, 65+ and 10.0.0.1
_SEVERAL_WORDS = r"\pL[\pM\d]*[\s\pP]*[\s,;|][\s\pP]*\pL|[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{3}"


def read_attributes(sources: Source, dataset: Dataset, options: ReadOptions) -> Dataset:
    """With the columns of one or several tables, and with a node for each of their rows."""
    dataset = dataset.with_reading(replace(dataset.reading, notes=list(dataset.reading.notes)))
    tables: list[NodeTable] = []
    for name, source in several(sources):
        own = _read(name, source, dataset, options)
        dataset, nodes = _with_rows_of(own, dataset)
        if own.kind is None and dataset.kinds:
            own = replace(own, kind=dataset.kinds.names[np.bincount(dataset.kinds.codes[nodes[nodes >= 0]]).argmax()])
        alike = [other for other in tables if (other.kind, {*other.table.columns}) == (own.kind, {*own.table.columns})]
        if alike and own.matrix is None:  # more rows of the same table
            own = replace(own, table=stacked([alike[0].table, own.table]))
            tables.remove(alike[0])
        tables.append(own)
    return with_attributes(dataset, tables, options)


def with_attributes(dataset: Dataset, tables: list[NodeTable], options: ReadOptions) -> Dataset:
    """Where two tables have a column of one name, each gets its kind or its table in brackets."""
    found = [_columns_of(own, dataset, options) for own in tables]
    uses = Counter(name for columns in (dataset.attributes or {}, *found) for name in columns)
    attributes = dict(dataset.attributes or {})
    for place, (own, columns) in enumerate(zip(tables, found, strict=True), 1):
        for name, column in columns.items():
            names = [name] * (uses[name] == 1) + [f"{name} ({mark})" for mark in (own.kind, own.name, place) if mark]
            attributes[next(name for name in names if name not in attributes)] = column
    return replace(dataset, attributes=attributes or None, tables=(*dataset.tables, *tables))


def _read(name: str | None, source: Source, dataset: Dataset, options: ReadOptions) -> NodeTable:
    kinds = {name_key(kind): kind for kind in (dataset.kinds.names if dataset.kinds else ())}
    kind, title = kinds.get(name_key(name or "")) or kinds.get(name_key(singular(name or ""))), "the attributes"
    if isinstance(source, str | os.PathLike) and os.fspath(source).lower().endswith(".npz"):
        source, title = _read_npz(user_path(source)), os.fspath(source)
    if isinstance(source, np.ndarray) or "scipy" in library_of(source):
        if source.ndim != 2 or source.dtype.kind not in "biuf":
            raise InputError(f"{title} must be a matrix of numbers with one row for each node. Otherwise give a table.")
        rows = Table(title, pa.table({"node": np.arange(source.shape[0])}))
        return NodeTable(name or "", rows, "node", kind, is_data=False, matrix=source)
    if "pandas" in library_of(source) and source.ndim == 1:
        source = source.to_frame(str(source.name or "value"))
    how = {"header": True, "decimal": options.get("decimal"), "encoding": options.get("encoding")}
    table = read_node_table(source, dataset, NODE_NAMES, title, **how)
    dataset.reading.notes += reading_notes(table)
    if not len(table):
        raise InputError(f"{table.name} has no rows. Check that it is the right file.")
    chosen = options.get("node_column")
    key = node_column(table, dataset, chosen if chosen in table.columns else None)
    if find_nodes(dataset, table.ids(key)[-1:])[0] < 0:
        table = without_totals(table, key, dataset.reading.notes)
    return NodeTable(name or "", table, key, kind, is_data=False)


def _with_rows_of(own: NodeTable, dataset: Dataset) -> tuple[Dataset, Ints]:
    """A row of zeros in a matrix may only fill a gap in the numbering, so it makes no node."""
    ids, _ = network_ids(own.table, own.key, dataset, own.kind)
    if not ((nodes := find_nodes(dataset, ids)) >= 0).any():
        shown = examples(ids[:4].to_pylist()) if own.matrix is None else "the row numbers 0, 1, 2, ..."
        raise InputError(
            f"No node of the network is in {own.table.name}. That has {shown}, and {dataset.reading.name} has "
            f"{examples(dataset.network.ids[:4].to_pylist())}. Give a table whose node column spells them alike."
        )
    is_filled = None if own.matrix is None or nodes.min() >= 0 else np.ravel((own.matrix != 0).sum(axis=1)) > 0
    return with_nodes(dataset, ids, nodes, is_filled)


def _columns_of(own: NodeTable, dataset: Dataset, options: ReadOptions) -> dict[str, Column]:
    table = own.table
    names = [name for name in table.columns if name not in (own.key, *own.held_out) and not is_row_index(table, name)]
    if own.is_data and not names and own.matrix is None:
        return {}
    nodes = find_nodes(dataset, network_ids(table, own.key, dataset, own.kind)[0])
    rows = _row_of_each_node(nodes, table.name, dataset)
    if own.matrix is not None:
        return _from_matrix(own.matrix, table.name, rows)
    columns = _table_columns(table, names, nodes, rows, dataset, options)
    if not columns and not own.is_data:
        raise InputError(f"{table.name} has no attribute that two nodes share or that is a number. Check the file.")
    return columns


def _read_npz(path: str | os.PathLike[str]) -> csr_array:
    from scipy.sparse import load_npz

    try:
        with zipfile.ZipFile(path) as archive:
            parts = archive.filelist
        check_expansion(path, sum(part.compress_size for part in parts), sum(part.file_size for part in parts))
        matrix = load_npz(path)  # it refuses pickled arrays
        if hasattr(matrix, "check_format"):
            matrix.check_format()
    except InputError:
        raise
    except (OSError, ValueError, KeyError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} cannot be read ({error}). Write it with scipy.sparse.save_npz.") from None
    return matrix


def _from_matrix(source: Source, name: str, rows: Ints) -> dict[str, Column]:
    """Row `rows[i]` describes node i."""
    from scipy.sparse import csr_array

    names = [f"attribute {column}" for column in range(source.shape[1])]
    if np.isinf(source if isinstance(source, np.ndarray) else (source := csr_array(source)).data).any():
        raise InputError(f"{name} holds an infinite value. Replace it with a number, or NaN for missing.")
    if source.shape[1] <= MOST_PLAIN_COLUMNS:
        values = source if isinstance(source, np.ndarray) else source.toarray()
        return {name: Numeric(_at_nodes(column, rows)) for name, column in zip(names, values.T, strict=True)}
    return _measurements_and_counts(csr_array(source, dtype=np.float64), names, rows)


def _measurements_and_counts(matrix: csr_array, names: list[str], rows: Ints) -> dict[str, Column]:
    """Of many columns, the well-filled ones are measurements, unless the rest show that all are counts."""
    from scipy.sparse import csr_array, vstack

    filled = np.bincount(matrix.indices, minlength=len(names))
    graded = np.bincount(matrix.indices, matrix.data != 1, minlength=len(names)) > 0
    dense = graded & (filled > WELL_FILLED * matrix.shape[0])
    if 2 * dense.sum() < graded.sum():  # counts or tf-idf, whose commonest words are still only words
        dense[:] = False
    dense[matrix.indices[np.isnan(matrix.data)]] = True  # a count is never missing
    plain = zip(np.flatnonzero(dense), matrix[:, dense].T.toarray(), strict=True)
    columns: dict[str, Column] = {names[place]: Numeric(_at_nodes(values, rows)) for place, values in plain}
    if not dense.all():
        counts = vstack([matrix[:, ~dense], csr_array((1, (~dense).sum()))], format="csr")[rows]
        columns[SPARSE_COLUMNS] = Counts(counts, tuple(names[place] for place in np.flatnonzero(~dense)))
    return columns


def _table_columns(
    table: Table, names: list[str], nodes: Ints, rows: Ints, dataset: Dataset, options: ReadOptions
) -> dict[str, Column]:
    """Each as numbers, categories or text. Those that can tell nothing are named in the notes."""
    first = np.where(nodes >= 0, rows[nodes], np.arange(len(nodes)))
    repeats = np.flatnonzero(first != np.arange(len(nodes)))
    numbers: dict[str, Floats] = {}
    columns: dict[str, Column] = {}
    unshared = []
    values: np.ndarray | None
    if odd := [
        name for name in names if pa.types.is_nested(kind := table.arrow[name].type) or pa.types.is_binary(kind)
    ]:
        dataset.reading.notes.append(f"Unused attributes, which hold lists or raw bytes: {examples(odd, 8)}.")
    for name in (name for name in names if name not in odd):
        if (values := _measurements(table, name, dataset, options)) is not None:
            numbers[name] = values
        elif _is_free_text(text := table.text(name)):
            values = np.asarray(pc.rank(text, tiebreaker="min")) if len(repeats) else first
            columns[name] = Text(text.combine_chunks().take(pa.array(rows, mask=rows < 0)).fill_null(""))
        elif not len(repeats) and len(pc.utf8_lower(text).unique()) == len(text):  # quicker than grouping them all
            unshared.append(name)
            continue
        else:
            values, levels = group_spellings(text)
            columns[name] = category = _category(values, levels, rows)
            if np.bincount(values)[[bool(key) for key in levels]].max(initial=0) < 2 or not category.levels:
                unshared.append(name)
        ours, theirs = values[repeats], values[first[repeats]]
        if len(clashes := repeats[(ours != theirs) & ((ours == ours) | (theirs == theirs))]):
            problem = f"its {name!r} differs from row {table.row_number(first[clashes[0]])}, the same node. Keep one."
            raise table.error(int(clashes[0]), problem)
    columns = _numeric_columns(numbers, rows) | {name: columns[name] for name in columns if name not in unshared}
    for name in filter(lambda name: name in columns and _is_dated(table, name), numbers):
        columns[name] = Numeric(columns[name].as_numbers(), is_date=True)
    if unshared:
        dataset.reading.notes.append(
            f"Unused attributes, of which no two nodes share a value: {examples(unshared, 8)}."
        )
    return columns


def _numeric_columns(numbers: dict[str, Floats], rows: Ints) -> dict[str, Column]:
    filled = {
        name: np.flatnonzero(values != 0) for name, values in numbers.items() if len(numbers) > MOST_PLAIN_COLUMNS
    }
    if 2 * sum(len(filled[name]) <= WELL_FILLED * len(numbers[name]) for name in filled) <= len(numbers):
        return {name: Numeric(_at_nodes(values, rows)) for name, values in numbers.items()}
    from scipy.sparse import csc_array

    entries = np.concatenate([numbers[name][places] for name, places in filled.items()])
    starts = np.cumsum([0, *map(len, filled.values())])
    shape = len(next(iter(numbers.values()))), len(numbers)
    matrix = csc_array((entries, np.concatenate(list(filled.values())), starts), shape)
    return _measurements_and_counts(matrix.tocsr(), list(numbers), rows)


def _at_nodes(values: Floats, rows: Ints) -> Floats:
    return np.where(rows >= 0, values[rows], np.nan)


def _category(groups: Ints, spellings: dict[str, str], rows: Ints) -> Category:
    keys = list(spellings)
    order = sorted((group for group, key in enumerate(keys) if key), key=keys.__getitem__)
    code = np.full(len(keys), -1)
    code[order] = np.arange(len(order))
    return Category(np.where(rows >= 0, code[groups[rows]], -1), tuple(spellings[keys[group]] for group in order))


def _is_free_text(text: pa.ChunkedArray) -> bool:
    """Whether the cells tend to hold several words, and are too varied to be categories."""
    sample = text.take(np.arange(0, len(text), 1 + len(text) // TEXT_SAMPLE))
    sample = sample.filter(pc.not_equal(sample, ""))
    wordy = pc.sum(pc.match_substring_regex(sample, _SEVERAL_WORDS)).as_py() or 0
    return bool(wordy > 0.3 * len(sample) and len(sample.unique()) > 0.25 * len(sample))


def _measurements(table: Table, column: str, dataset: Dataset, options: ReadOptions) -> Floats | None:
    """None for words, and for codes that look like numbers. One odd cell among numbers is a slip, and is refused."""
    if _is_dated(table, column):
        return _times(table, column, options)
    if not _is_typed_as_numbers(table, column) and not table.is_numeric(column):
        return None
    try:
        values = table.numbers(column)
    except InputError:
        text = table.text(column)
        if len(codes := text.filter(pc.match_substring_regex(text, _CODE))) < 2:
            raise
        dataset.reading.notes.append(f"The attribute {column!r} was read as categories: it holds {codes[0].as_py()!r}.")
        return None
    if np.isinf(values).any():
        raise table.error(int(np.isinf(values).argmax()), f"the column {column!r} is infinite. Correct it.")
    return values


def _is_typed_as_numbers(table: Table, column: str) -> bool:
    return bool(pa.types.is_floating(kind := table.arrow[column].type) or pa.types.is_integer(kind))


def _is_dated(table: Table, column: str) -> bool:
    return not _is_typed_as_numbers(table, column) and holds_dates(table, column)


def _times(table: Table, column: str, options: ReadOptions) -> Floats:
    try:
        utc = read_times(table.arrow[column], options.get("day_first")).utc
    except DateError as error:
        raise table.error(error.row, f"in the column {column!r}, {error}") from None
    return np.where(utc == UNREAD, np.nan, utc)


def _row_of_each_node(nodes: Ints, name: str, dataset: Dataset) -> Ints:
    matched = np.flatnonzero(nodes >= 0)[::-1]
    rows = np.full(dataset.network.size, -1)
    rows[nodes[matched]] = matched
    if lacking := int(((rows < 0) & dataset.same_kind_as(nodes[matched])).sum()):
        dataset.reading.notes.append(f"Nodes without a row in {name}: {lacking:,}.")
    return rows
