"""The tables of a SQLite or DuckDB file, and the keys that it declares. The file is only read."""

from __future__ import annotations

from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from nodelabel.core.errors import InputError
from nodelabel.core.progress import progress
from nodelabel.io.formats.frames import column_of, without_views
from nodelabel.io.table import Table

_SQLITE, _DUCKDB = b"SQLite format 3\0", b"DUCK"


@dataclass(frozen=True, eq=False)
class StoredTable:
    table: Table
    key: tuple[str, ...] = ()
    # Each foreign key's columns, to the table and the columns that it refers to. Without the latter, to its key.
    references: dict[tuple[str, ...], tuple[str, tuple[str, ...]]] = field(default_factory=dict)


def read_database(path: Path) -> dict[str, StoredTable] | None:
    """None for any other file. Views are not read, since reading one runs whatever query it holds."""
    try:
        if not path.is_file():
            return None
        with path.open("rb") as file:
            head = file.read(len(_SQLITE))
    except OSError:
        return None
    if head != _SQLITE and not (head[8:12] == _DUCKDB and head.endswith(b"\0")):
        return None
    with progress(f"Reading {path.name}"):
        return _read_sqlite(path) if head == _SQLITE else _read_duckdb(path)


def _read_sqlite(path: Path) -> dict[str, StoredTable]:
    import sqlite3

    tables = {}
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            database.executescript("PRAGMA trusted_schema = OFF; BEGIN")  # one transaction, so the tables agree
            listed = database.execute("SELECT name, rootpage FROM sqlite_master WHERE type = 'table'").fetchall()
            indexes = tuple(f"{name}_" for name, page in listed if not page)  # virtual tables keep their own
            for name in sorted(name for name, page in listed if page and not name.startswith(("sqlite_", *indexes))):
                cursor = database.execute(f"SELECT * FROM {_quoted(name)}")
                names = [column[0] for column in cursor.description]
                columns = list(zip(*cursor.fetchall(), strict=True)) or [()] * len(names)
                key = database.execute("SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk", [name])
                table = _table(path, name, pa.table([column_of(list(column)) for column in columns], names))
                tables[name] = StoredTable(table, tuple(column for (column,) in key))
                keys = database.execute("SELECT * FROM pragma_foreign_key_list(?) ORDER BY id, seq", [name]).fetchall()
                for number in {row[0] for row in keys}:
                    _, _, other, ours, theirs = [*zip(*(row for row in keys if row[0] == number), strict=True)][:5]
                    tables[name].references[ours] = other[0], tuple(filter(None, theirs))
    except sqlite3.Error as error:
        raise InputError(f"{path} cannot be read as a SQLite database ({error}). Check the file, or copy it.") from None
    return tables


def _read_duckdb(path: Path) -> dict[str, StoredTable]:
    import duckdb

    closed = dict.fromkeys(
        ("enable_external_access", "autoinstall_known_extensions", "autoload_known_extensions"), False
    )
    tables = {}
    try:
        with duckdb.connect(str(path.resolve()), read_only=True, config={**closed}) as database:
            listed = database.execute("SELECT schema_name, table_name FROM duckdb_tables() ORDER BY 2, 1").fetchall()
            for schema, name in listed:
                if name in tables:
                    raise InputError(f"{path} has tables called {name!r} in several schemas. Rename all but one.")
                rows = pa.table(database.sql(f"SELECT * FROM {_quoted(schema)}.{_quoted(name)}"))
                keys = database.execute(
                    "SELECT constraint_type, constraint_column_names, referenced_table, referenced_column_names "
                    "FROM duckdb_constraints() WHERE schema_name = ? AND table_name = ?",
                    [schema, name],
                ).fetchall()
                tables[name] = StoredTable(
                    _table(path, name, without_views(rows)),
                    next((tuple(ours) for kind, ours, *_ in keys if kind == "PRIMARY KEY"), ()),
                    {
                        tuple(ours): (other, tuple(theirs))
                        for kind, ours, other, theirs in keys
                        if kind == "FOREIGN KEY"
                    },
                )
    except duckdb.Error as error:
        cause = str(error).splitlines()[0][:200]
        raise InputError(
            f"{path} cannot be read as a DuckDB database ({cause}). Close it elsewhere, or copy it."
        ) from None
    return tables


def _table(path: Path, name: str, rows: pa.Table) -> Table:
    """Short raw bytes, which are often keys, become hexadecimal text."""
    for place, column in enumerate(rows.columns):
        if pa.types.is_binary(column.type) and column.nbytes < 100 * len(column):
            text = pa.array([cell and cell.hex() for cell in column.to_pylist()], pa.large_string())
            rows = rows.set_column(place, rows.column_names[place], text)
    return Table(f"the table {name!r} of {path}", rows)


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
