"""Node attributes, from a table or a sparse matrix, as numbers."""

from __future__ import annotations

import os
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Bools, Floats, Ints
from nodelabel.core.errors import InputError, examples
from nodelabel.dataset.dataset import Dataset
from nodelabel.dataset.nodes import NODE_NAMES, find_nodes, is_row_index, node_column, read_node_table
from nodelabel.dataset.options import ReadOptions, Source
from nodelabel.io.cells import MISSING
from nodelabel.io.columns.log_columns import holds_dates
from nodelabel.io.dates import UNREAD, DateError, read_times
from nodelabel.io.formats.frames import library_of
from nodelabel.io.formats.text import check_expansion
from nodelabel.io.paths import user_path
from nodelabel.io.spellings import group_spellings
from nodelabel.io.table import Table

if TYPE_CHECKING:
    from scipy.sparse import csr_array

SPARSE_COLUMNS = "the sparse columns"
_PLAIN_CODES = dict.fromkeys((*MISSING, "unknown"), -1) | {"no": 0, "false": 0}
_CODE = r"\d[-)] ?\d|\d\+$|^\d+(\.\d+)+\.\d\d?$"  # such as 555-0101, 65+ and 10.0.0.1


@dataclass(frozen=True, eq=False)
class Attributes:
    """One row for each node. Measurements are dense, with NaN where missing; categories and words are sparse."""

    numbers: Floats
    number_names: tuple[str, ...]
    indicators: csr_array
    indicator_names: tuple[str, ...]
    categories: dict[str, Ints]  # each categorical column as codes: -1 for empty or NA, 0 for no or false

    def take(self, nodes: Ints) -> Attributes:
        categories = {name: codes[nodes] for name, codes in self.categories.items()}
        return replace(self, numbers=self.numbers[nodes], indicators=self.indicators[nodes], categories=categories)

    def columns(self) -> Iterator[tuple[str, Floats]]:
        """Each column as numbers, NaN where missing. A matrix's sparse columns count as one, filled or not."""
        yield from zip(self.number_names, self.numbers.T, strict=True)
        for name, codes in self.categories.items():
            yield name, np.where(codes >= 0, codes, np.nan)
        if self.indicator_names and not self.categories:
            yield SPARSE_COLUMNS, np.where(np.diff(self.indicators.indptr) > 0, 1, np.nan)

    def without(self, names: list[str]) -> Attributes | None:
        """Without some of the `columns`. None if nothing is left."""
        gone = self._indicators_of(names)
        numbers = {place: name for place, name in enumerate(self.number_names) if name not in names}
        words = {place: name for place, name in enumerate(self.indicator_names) if not gone[place]}
        if not numbers and not words:
            return None
        return Attributes(
            self.numbers[:, list(numbers)],
            tuple(numbers.values()),
            self.indicators[:, list(words)],
            tuple(words.values()),
            {name: codes for name, codes in self.categories.items() if name not in names},
        )

    def blanked(self, blanks: dict[str, Bools]) -> Attributes:
        """With some of the `columns` missing at the marked nodes."""
        numbers, categories, words = self.numbers.copy(), dict(self.categories), self.indicators.tocoo(copy=True)
        for name, marked in blanks.items():
            if name in self.number_names:
                numbers[marked, self.number_names.index(name)] = np.nan
                continue
            words.data[marked[words.row] & self._indicators_of([name])[words.col]] = 0
            if name in categories:
                categories[name] = np.where(marked, -1, categories[name])
        words.eliminate_zeros()
        return replace(self, numbers=numbers, indicators=words.tocsr(), categories=categories)

    def _indicators_of(self, names: list[str]) -> Bools:
        starts = ("",) if SPARSE_COLUMNS in names else tuple(f"{name} is " for name in names)
        return np.array([name.startswith(starts) for name in self.indicator_names], bool)


def read_attributes(source: Source, dataset: Dataset, options: ReadOptions) -> Attributes:
    """Adds what it leaves out to the dataset's notes."""
    if isinstance(source, str | os.PathLike) and os.fspath(source).lower().endswith(".npz"):
        return _from_matrix(_read_npz(user_path(source)), os.fspath(source), dataset)
    if isinstance(source, np.ndarray) or "scipy" in library_of(source):
        return _from_matrix(source, "the attributes", dataset)
    if "pandas" in library_of(source) and source.ndim == 1:
        source = source.to_frame(str(source.name or "value"))
    table = read_node_table(source, dataset, NODE_NAMES, "the attributes", header=True, decimal=options.get("decimal"))
    chosen = options.get("node_column")
    return _from_table(
        table, node_column(table, dataset, chosen if chosen in table.columns else None), dataset, options
    )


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


def _from_matrix(source: Source, name: str, dataset: Dataset) -> Attributes:
    """Row i describes the node whose id is i. Well-filled columns are measurements, unless the rest are counts."""
    from scipy.sparse import csr_array, vstack

    if source.ndim != 2 or source.dtype.kind not in "biuf":
        raise InputError(f"{name} must be a matrix of numbers with one row for each node. Otherwise give a table.")
    matrix = csr_array(source, dtype=np.float64)
    nodes = find_nodes(dataset, pa.array(np.arange(matrix.shape[0])).cast(pa.large_string()))
    row_of_node = _row_of_each_node(nodes, name, "the row numbers 0, 1, 2, ...", dataset)
    matrix = vstack([matrix, csr_array((1, matrix.shape[1]))], format="csr")[row_of_node]
    if np.isinf(matrix.data).any():
        raise InputError(f"{name} holds an infinite value. Replace it with a number, or NaN for missing.")
    filled = np.bincount(matrix.indices, minlength=matrix.shape[1])
    graded = np.bincount(matrix.indices, matrix.data != 1, minlength=matrix.shape[1]) > 0
    dense = graded & (filled > 0.2 * (row_of_node >= 0).sum())
    if 2 * dense.sum() < graded.sum():  # counts or tf-idf, whose commonest words are still only words
        dense[:] = False
    dense |= matrix.shape[1] <= 32
    numbers, indicators = matrix[:, dense].toarray(), matrix[:, ~dense]
    numbers[row_of_node < 0] = np.nan
    indicators.data = np.nan_to_num(indicators.data)
    names = [tuple(f"attribute {column}" for column in np.flatnonzero(kind)) for kind in (dense, ~dense)]
    return Attributes(numbers, names[0], indicators, names[1], {})


def _from_table(table: Table, node: str, dataset: Dataset, options: ReadOptions) -> Attributes:
    from scipy.sparse import csr_array, hstack

    if not len(table):
        raise InputError(f"{table.name} has no rows. Check that it is the right file.")
    ids = table.ids(node)
    nodes = find_nodes(dataset, ids)
    rows = _row_of_each_node(nodes, table.name, examples(ids[:4].to_pylist()), dataset)
    numbers, categories, names, size = {}, {}, [], dataset.network.size
    blocks = [csr_array((size, 0))]
    first = np.where(nodes >= 0, rows[nodes], np.arange(len(nodes)))
    values: np.ndarray
    for column in table.columns:
        if column == node or is_row_index(table, column):
            continue
        measured = _times(table, column, options) if holds_dates(table, column) else _numbers(table, column, dataset)
        if measured is not None:
            values = measured
            numbers[column] = np.where(rows >= 0, values[rows], np.nan)
        else:
            values, levels = group_spellings(table.text(column))
            keys, counts = list(levels), np.bincount(values)
            # A value that one node alone has says nothing about any other.
            kept = sorted((level for level, key in enumerate(keys) if key and counts[level] > 1), key=keys.__getitem__)
            code = np.full(len(levels), -1)
            code[kept] = np.arange(len(kept))
            codes = np.where(rows >= 0, code[values[rows]], -1)
            plain = np.array([_PLAIN_CODES.get(key, own + (own >= 0)) for key, own in zip(keys, code, strict=True)])
            categories[column] = np.where(rows >= 0, plain[values[rows]], -1)
            having = np.flatnonzero(codes >= 0)
            blocks.append(csr_array((np.ones(len(having)), (having, codes[having])), shape=(size, len(kept))))
            names += [f"{column} is {levels[keys[level]]}" for level in kept]
        if (clash := (values != values[first]) & ((values == values) | (values[first] == values[first]))).any():
            row = int(clash.argmax())
            raise table.error(
                row, f"its {column!r} differs from row {table.row_number(first[row])}, the same node. Keep one."
            )
    if not numbers and not names:
        raise InputError(f"{table.name} has no attribute that two nodes share or that is a number. Check the file.")
    matrix = np.column_stack([np.empty((size, 0)), *numbers.values()])
    return Attributes(matrix, tuple(numbers), hstack(blocks, format="csr"), tuple(names), categories)


def _numbers(table: Table, column: str, dataset: Dataset) -> Floats | None:
    """None for words, and for codes that look like numbers. One odd cell among numbers is a slip, and is refused."""
    if not table.is_numeric(column):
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


def _times(table: Table, column: str, options: ReadOptions) -> Floats:
    try:
        utc = read_times(table.arrow[column], options.get("day_first")).utc
    except DateError as error:
        raise table.error(error.row, f"in the column {column!r}, {error}") from None
    return np.where(utc == UNREAD, np.nan, utc)


def _row_of_each_node(nodes: Ints, name: str, ids: str, dataset: Dataset) -> Ints:
    matched = np.flatnonzero(nodes >= 0)[::-1]
    if not len(matched):
        raise InputError(
            f"No node of the network is in {name}. That has {ids}, and {dataset.reading.name} has "
            f"{examples(dataset.network.ids[:4].to_pylist())}. Give a table whose node column spells them alike."
        )
    rows = np.full(dataset.network.size, -1)
    rows[nodes[matched]] = matched
    if lacking := int((rows < 0).sum()):
        dataset.reading.notes.append(f"Nodes without a row in {name}: {lacking:,}.")
    return rows
