"""One table that is stored as several files: a folder of parts, a pattern, or a list of paths."""

import glob
import os
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa

from nodelabel.core.errors import InputError, examples
from nodelabel.io.formats.text import suffix_of
from nodelabel.io.mail import is_mail
from nodelabel.io.paths import user_path
from nodelabel.io.table import Table

TABLE_SUFFIXES = (".parquet", ".pq", ".csv", ".tsv", ".jsonl", ".ndjson")
_PART_SUFFIXES = (*TABLE_SUFFIXES, ".txt", ".json", ".xlsx", ".xls", ".ods", ".dat")
_HIDDEN = (".", "_")  # as Spark's _SUCCESS and its checksums are


@dataclass(frozen=True)
class FileSet:
    name: str
    parts: list[Path]
    others: list[Path]  # files of the folder that are no tables

    @property
    def notes(self) -> list[str]:
        others = f"Files that are no tables, passed over: {examples(path.name for path in self.others)}."
        return [f"Files that were read as one table: {len(self.parts):,}.", *[others] * bool(self.others)]


def file_set(source: object) -> FileSet | None:
    """None for one file, a folder of mail, or an object that is no list of paths."""
    if isinstance(source, list | tuple) and source and all(map(_names_a_part, source)):
        paths = [user_path(path) for path in source]
        if len({path.resolve() for path in paths}) < len(paths):
            raise InputError(f"The list of files names one twice, among {examples(paths, 10)}. Name each once.")
        return FileSet(f"{paths[0]} and {len(paths) - 1:,} more" if paths[1:] else str(paths[0]), paths, [])
    if not isinstance(source, str | os.PathLike) or "://" in str(source):  # Spark reads a URL itself
        return None
    path = user_path(source)
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
        return _folder(path)
    if os.path.exists(path) or not re.search(r"[*?[]", str(path)):  # noqa: PTH110
        return None
    matches = sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207 (it takes absolute patterns)
    files = [file for match in matches for file in (_files(match) if match.is_dir() else [match])]
    if not (parts := [file for file in dict.fromkeys(files) if not file.name.startswith(_HIDDEN)]):
        raise InputError(f"No file is called {path} or matches that pattern. Check the path.")
    return FileSet(str(path), parts, [])


def _names_a_part(item: object) -> bool:
    """A list of strings may also be a list of ids."""
    if isinstance(item, str):
        return suffix_of(item) in _PART_SUFFIXES and os.path.isfile(user_path(item))  # noqa: PTH113
    return isinstance(item, os.PathLike)


def _folder(folder: Path) -> FileSet | None:
    parts, others = [], []
    for file in _files(folder):
        if suffix_of(file) in TABLE_SUFFIXES or (re.match(r"part-\d", file.name) and not is_mail(file)):
            parts.append(file)
        elif is_mail(file):
            return None
        else:
            others.append(file)
    return FileSet(str(folder), parts, others) if parts else None


def _files(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if "=" in name or not name.startswith(_HIDDEN))
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith(_HIDDEN))


def read_file_set(files: FileSet, read: Callable[[Path], Table]) -> Table:
    """The parts end to end, with their columns matched by name. A folder such as year=2024 gives a column."""
    parts = list(read_parts(files, lambda path: [read(path)]))
    notes = files.notes + [note for part in parts for note in part.notes][:3]
    return replace(stacked(parts), name=files.name, notes=notes)


def read_parts(files: FileSet, read: Callable[[Path], Iterable[Table]]) -> Iterator[Table]:
    """Those of the files' tables that have rows, or else an empty one. All have the same columns."""
    paths = [path for path in files.parts if not path.is_file() or path.stat().st_size] or files.parts
    name, columns, empty = "", None, []
    for part in (_with_partitions(table, path, files.name) for path in paths for table in read(path)):
        if not len(part):
            empty.append(part)
            continue
        if columns is None:
            name, columns = part.name, part.columns
        if set(part.columns) != set(columns):
            raise InputError(
                f"{files.name} is not one table: {name} has {examples(columns, 10)}, and {part.name} has "
                f"{examples(part.columns, 10)}. Name one file, or a pattern that matches only parts of one table."
            )
        yield part
    if columns is None:
        yield empty[0]


def stacked(parts: list[Table]) -> Table:
    """Tables with the same columns, end to end. Messages still name each row's own file."""
    first, starts = parts[0], list(accumulate(map(len, parts), initial=0))
    places = [(part.name, part.row_number) for part in parts]

    def place(row: int) -> int:
        return bisect_right(starts, row) - 1

    return replace(
        first,
        arrow=pa.table([_joined(parts, column) for column in first.columns], first.columns),
        row_number=lambda row: places[place(row)][1](row - starts[place(row)]),
        file_of_row=lambda row: places[place(row)][0],
        encoding=next((part.encoding for part in parts if part.encoding), None),
    )


def _with_partitions(table: Table, path: Path, root: str) -> Table:
    """Folders above the one that the user named are no partitions of it."""
    below = path.relative_to(root) if path.is_relative_to(root) else path
    arrow = table.arrow
    for key, _, value in (name.partition("=") for name in below.parent.parts if re.match(r"\w+=", name)):
        if key not in arrow.column_names:
            cell = "" if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
            arrow = arrow.append_column(key, pa.repeat(cell, len(arrow)))
    return replace(table, arrow=arrow)


def _joined(parts: list[Table], column: str) -> pa.ChunkedArray:
    """Where the parts differ in type, only text is sure to hold every value exactly."""
    values = [part.arrow[column] for part in parts]
    kinds = {value.type for value in values} - {pa.null()} or {pa.null()}
    if len(kinds) > 1:
        for part in parts:
            if pa.types.is_floating(part.arrow[column].type) and any(map(pa.types.is_integer, kinds)):
                part.refuse_rounded(column)
        values, kinds = [part.strings(column) for part in parts], {pa.large_string()}
    kind = kinds.pop()
    return pa.chunked_array([chunk for value in values for chunk in value.cast(kind).chunks], kind)
