"""The SQLite file that holds feeds, articles and what has been read in them."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from hashlib import blake2b
from os import PathLike
from pathlib import Path

from nodelabel.core.errors import InputError, NodelabelError
from nodelabel.io.paths import user_path

Store = sqlite3.Connection

VERSION = 2
APPLICATION_ID = int.from_bytes(b"nlbl")
SECONDS_TO_WAIT_FOR_A_WRITER = 120
OWNER_ONLY = 0o600  # the addresses of feeds may hold passwords
IN_PERIOD = "(?1 IS NULL OR time >= ?1) AND (?2 IS NULL OR time < ?2)"

# Times are seconds since 1970, in UTC. A tag's kind is 'topic', 'location' or the name of another column.
_VERSION_1 = """
CREATE TABLE feeds (
    id INTEGER PRIMARY KEY, url TEXT NOT NULL UNIQUE, etag TEXT, modified TEXT,
    failures INTEGER NOT NULL DEFAULT 0, next_try REAL NOT NULL DEFAULT 0, error TEXT);
CREATE TABLE feed_tags (feed INTEGER, kind TEXT, tag TEXT, PRIMARY KEY (feed, kind, tag)) WITHOUT ROWID;
CREATE TABLE hosts (host TEXT PRIMARY KEY, next_try REAL NOT NULL) WITHOUT ROWID;
CREATE TABLE articles (
    id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, time INTEGER, url TEXT NOT NULL,
    title TEXT NOT NULL, text TEXT NOT NULL);
CREATE TABLE article_tags (article INTEGER, kind TEXT, tag TEXT, PRIMARY KEY (article, kind, tag)) WITHOUT ROWID;
CREATE TABLE carried (article INTEGER, feed INTEGER, PRIMARY KEY (article, feed)) WITHOUT ROWID;
CREATE TABLE to_fetch (
    article INTEGER PRIMARY KEY, private_ok INTEGER NOT NULL,
    failures INTEGER NOT NULL DEFAULT 0, next_try REAL NOT NULL DEFAULT 0);
CREATE TABLE scans (article INTEGER PRIMARY KEY, story INTEGER NOT NULL, phrases BLOB NOT NULL);
CREATE TABLE sketches (hash INTEGER, article INTEGER, PRIMARY KEY (hash, article)) WITHOUT ROWID;
CREATE TABLE phrases (id INTEGER PRIMARY KEY, text TEXT NOT NULL UNIQUE, stories INTEGER NOT NULL);
CREATE TABLE contexts (
    phrase INTEGER, number INTEGER, text TEXT NOT NULL, start INTEGER NOT NULL,
    PRIMARY KEY (phrase, number)) WITHOUT ROWID;
CREATE TABLE readings (
    model TEXT, phrase INTEGER, number INTEGER, chances BLOB NOT NULL,
    PRIMARY KEY (model, phrase, number)) WITHOUT ROWID;
CREATE VIEW tags AS
    SELECT article, kind, tag FROM article_tags
    UNION ALL SELECT article, kind, tag FROM carried JOIN feed_tags USING (feed)
"""
_ADDED_IN_VERSION_2 = """
CREATE TABLE outlets (article INTEGER, outlet TEXT, PRIMARY KEY (article, outlet)) WITHOUT ROWID;
CREATE TABLE tag_columns (name TEXT PRIMARY KEY, kind TEXT NOT NULL) WITHOUT ROWID
"""


@contextmanager
def open_store(path: str | PathLike[str], *, create: bool = False) -> Iterator[Store]:
    """Open a store. Any number of processes may have it open; each writes in short `transaction`s."""
    path = user_path(path)
    if not create and not path.exists():
        raise InputError(
            f"There is no store {path}. Fill one with `news crawl` or `news add`, or name it with `store`."
        )
    with suppress(OSError):  # it exists, or SQLite will say why it cannot
        if create:
            path.touch(OWNER_ONLY, exist_ok=False)
    try:
        with closing(sqlite3.connect(path.absolute(), SECONDS_TO_WAIT_FOR_A_WRITER)) as store:
            store.isolation_level = None
            _prepare(store, path, create)
            yield store
    except sqlite3.DatabaseError as error:
        if type(error) is sqlite3.DatabaseError:
            raise InputError(
                f"{path} is not a news store, or is damaged ({error}). Name another with `store`."
            ) from None
        if isinstance(error, sqlite3.OperationalError):
            raise NodelabelError(f"{path}: {error}. Check its folder, permissions and free space.") from None
        raise


def _prepare(store: Store, path: str | PathLike[str], create: bool) -> None:
    if create and _is_blank(store):
        store.execute("PRAGMA journal_mode = WAL")
        with transaction(store):
            if _is_blank(store):  # another process may have been quicker
                _run(store, f"{_VERSION_1};{_ADDED_IN_VERSION_2}")
                store.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                store.execute(f"PRAGMA user_version = {VERSION}")
    if scalar(store, "PRAGMA application_id") != APPLICATION_ID:
        raise InputError(f"{path} is not a news store. Name another file with `store`.")
    if (version := scalar(store, "PRAGMA user_version")) > VERSION:
        raise InputError(f"{path} is a store of version {version}; this nodelabel reads {VERSION}. Upgrade nodelabel.")
    store.execute("PRAGMA synchronous = NORMAL")
    if version == 1:
        _upgrade(store)


def _upgrade(store: Store) -> None:
    """Version 2 only adds tables. A store that cannot be written has them for as long as it is open."""
    try:
        with transaction(store):
            if scalar(store, "PRAGMA user_version") == 1:
                _run(store, f"{_ADDED_IN_VERSION_2}; PRAGMA user_version = 2")
    except sqlite3.OperationalError as error:
        if not error.sqlite_errorname.startswith("SQLITE_READONLY"):
            raise
        _run(store, _ADDED_IN_VERSION_2.replace("CREATE", "CREATE TEMP"))


def _run(store: Store, statements: str) -> None:
    for statement in statements.split(";"):  # executescript would end the transaction
        store.execute(statement)


def keep_private(store: Store) -> None:
    """Let only its owner read the store, with the files that SQLite keeps beside it."""
    [(_, _, path), *_] = store.execute("PRAGMA database_list")
    for ending in ("", "-wal", "-shm"):
        with suppress(FileNotFoundError, PermissionError):  # a store that is someone else's is theirs to guard
            Path(path + ending).chmod(OWNER_ONLY)


def _is_blank(store: Store) -> bool:
    return not scalar(store, "SELECT count(*) FROM sqlite_master")


@contextmanager
def transaction(store: Store, *, writes: bool = True) -> Iterator[None]:
    """All of the block's writes or none; for a reader, one unchanging view of the store."""
    store.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
    with store:
        yield


def scalar(store: Store, query: str, *values: object) -> int:
    return store.execute(query, values).fetchall()[0][0]


def find_article(store: Store, key: str) -> int | None:
    return next((row[0] for row in store.execute("SELECT id FROM articles WHERE key = ?", (key,)).fetchall()), None)


def add_article(store: Store, key: str, time: int | None, url: str, title: str, text: str) -> int:
    return scalar(store, "INSERT INTO articles VALUES (NULL, ?, ?, ?, ?, ?) RETURNING id", key, time, url, title, text)


def content_key(title: str, text: str) -> str:
    """The key of an article that has no address of its own."""
    return "text:" + blake2b(f"{title}\0{' '.join(text.split())}".encode(), digest_size=16).hexdigest()
