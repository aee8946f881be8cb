"""The one way in for tables of every format."""

import json
import operator
import os
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.errors import InputError
from nodelabel.core.progress import progress
from nodelabel.io import cells
from nodelabel.io.formats.delimited import read_delimited
from nodelabel.io.formats.file_sets import FileSet, file_set, read_file_set, read_parts
from nodelabel.io.formats.foreign import refuse_foreign
from nodelabel.io.formats.frames import table_from_object, without_views
from nodelabel.io.formats.text import (
    HEAD_BYTES,
    Content,
    arrow_reader,
    decode_file,
    map_bytes,
    name_of,
    read_bytes,
    read_in_pieces,
    suffix_of,
)
from nodelabel.io.paths import user_path
from nodelabel.io.table import Table

FRAME_INDEX = "(the index)"
PIECE_ROWS = 1 << 20
_WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_table(
    source: Any,
    *,
    header_words: Collection[str] = (),
    header: bool | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    role: str = "the table",
    split_on_spaces: bool = True,
    keep_index: bool = False,
    encoding: str | None = None,
) -> Table:
    """Read a path, several paths, or an object in memory. A file's format is told from its content.

    `header_words` are the `name_key`s that mark a row as the header; `role` names an object in messages.
    With `keep_index`, a Parquet file's pandas index is a column too, called FRAME_INDEX if it has no name.
    """
    _check_decimal(decimal)
    if isinstance(source, Table):
        return source

    def read_file(path: Path) -> Table:
        with progress(f"Reading {path.name}"):
            data = map_bytes(path)
            table = _read_unless_delimited(path, data, header_words, header, sheet, keep_index, encoding)
            if table is None:
                piped = None if path.is_file() else data[:]
                whole = [(data, lambda: piped or read_bytes(path))]
                table = next(read_delimited(name_of(path), whole, header_words, header, split_on_spaces, encoding))
        return replace(table, header_is_guessed=header is None and not table.has_header)

    if files := source if isinstance(source, FileSet) else file_set(source):
        table = read_file_set(files, read_file)
    elif isinstance(source, str | os.PathLike):
        table = read_file(user_path(source))
    else:
        table = _without_empty_rows(table_from_object(source, role))
    return replace(table, decimal=decimal)


def read_table_in_pieces(
    files: FileSet, words: Collection[str], header: bool | None, decimal: str | None, encoding: str | None
) -> Iterator[Table]:
    """What `read_table` would give, a few rows at a time. Only delimited text and Parquet can be cut up."""
    _check_decimal(decimal)

    def read_file(path: Path) -> Iterable[Table]:
        name, pieces = name_of(path), read_in_pieces(path)
        first = next(pieces)
        if _is_parquet(first) and path.is_file():
            return _read_parquet_in_pieces(path)
        refuse_foreign(name, suffix_of(path), first[:HEAD_BYTES])
        if b"\0" in first[:HEAD_BYTES] or first[:4] in _WORKBOOK_MAGIC or _is_json(path, first):
            raise InputError(
                f"{name} cannot be read a piece at a time. Save it as Parquet or CSV (UTF-8), or omit `stream`."
            )
        with_copies = ((piece, partial(bytes, piece)) for piece in chain([first], pieces))
        return read_delimited(name, with_copies, words, header, True, encoding)

    for table in read_parts(files, read_file):
        yield replace(table, decimal=decimal, header_is_guessed=header is None and not table.has_header)


def _check_decimal(decimal: str | None) -> None:
    if decimal not in (None, ".", ","):
        raise InputError(f"The decimal mark is {decimal!r}. Give '.' or ','.")


def _is_parquet(data: Content) -> bool:
    return data[:4] == b"PAR1" and (data[-4:] == b"PAR1" or b"\0" in data[:1000])


def _is_json(path: Path, data: Content) -> bool:
    is_named = suffix_of(path) in (".jsonl", ".ndjson", ".json")
    return is_named or bool(re.match(rb'\s*(\[\s*)?\{\s*"[^"]*"\s*:', data[:1000]))


def _read_unless_delimited(
    path: Path,
    data: Content,
    words: Collection[str],
    header: bool | None,
    sheet: str | None,
    keep_index: bool,
    encoding: str | None,
) -> Table | None:
    name = name_of(path)
    if _is_parquet(data):
        with _parquet_file(name, arrow_reader(data)) as file:
            return _without_empty_rows(_parquet_table(name, file.read(), keep_index))
    refuse_foreign(name, suffix_of(path), data[:HEAD_BYTES])
    if data[:4] in _WORKBOOK_MAGIC:
        from nodelabel.io.formats.workbook import read_workbook

        return read_workbook(name, data[:], words, header, sheet)
    if _is_json(path, data):
        text, read_as = decode_file(name, data[:], encoding)
        return replace(_without_empty_rows(_read_json(name, text)), encoding=read_as)
    return None


@contextmanager
def _parquet_file(name: str, source: Any, **how: Any) -> Iterator[Any]:
    from pyarrow.parquet import ParquetFile

    try:
        with ParquetFile(source, **how) as file:
            yield file
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{name} is a damaged Parquet file ({error}). Write it again.") from None


def _read_parquet_in_pieces(path: Path) -> Iterator[Table]:
    with _parquet_file(str(path), pa.OSFile(str(path)), buffer_size=PIECE_ROWS, pre_buffer=False) as file:
        first_row = 1
        for batch in chain(file.iter_batches(PIECE_ROWS), [file.schema_arrow.empty_table()]):
            table = _parquet_table(str(path), pa.table(batch), keep_index=False)
            yield _without_empty_rows(replace(table, row_number=partial(operator.add, first_row)))
            first_row += len(batch)


def _parquet_table(name: str, arrow: pa.Table, keep_index: bool) -> Table:
    arrow = without_views(arrow)
    match (arrow.schema.pandas_metadata or {}).get("index_columns"):
        case ["__index_level_0__" as column] if keep_index and column in arrow.column_names:
            arrow = arrow.add_column(0, FRAME_INDEX, arrow[column])
        case [{"name": title, "start": start, "stop": stop, "step": step}] if keep_index:  # a range has no column
            title = FRAME_INDEX if title is None else str(title)
            if len(range(start, stop, step)) == len(arrow) and title not in arrow.column_names:
                arrow = arrow.add_column(0, title, pa.array(np.arange(start, stop, step)))
    return Table(name, arrow.drop_columns([column for column in arrow.column_names if column.startswith("__index_")]))


def _read_json(name: str, text: str) -> Table:
    """One record a line, or one document: a list of records, or an object that maps nodes to values."""
    try:
        document = json.loads(text)
        if isinstance(document, list) or (isinstance(document, dict) and suffix_of(name) == ".json"):
            return table_from_object(document, name)
    except (ValueError, RecursionError) as error:
        if isinstance(error, InputError):
            raise
    records = {}
    for number, line in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1):
        try:
            if line.strip(cells.BLANKS):
                records[number] = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{name}, row {number}: not JSON ({error}). Write one record a line.") from None
    return replace(table_from_object(records.values(), name), row_number=list(records).__getitem__)


def _without_empty_rows(table: Table) -> Table:
    empty = np.ones(len(table), bool)
    for column in table.arrow.columns:
        blank = pc.is_null(column, nan_is_null=True)
        empty &= np.asarray(pc.or_kleene(blank, pc.equal(column, "")) if cells.is_text(column.type) else blank)
        if not empty.any():
            return table
    kept = np.flatnonzero(~empty)
    return replace(table, arrow=table.arrow.filter(~empty), row_number=lambda row: table.row_number(int(kept[row])))
