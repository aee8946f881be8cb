"""Articles from a table into the store."""

from dataclasses import replace
from typing import Any

import pyarrow as pa

from nodelabel.core.errors import InputError, examples
from nodelabel.core.progress import progress
from nodelabel.io.dates import FIRST_DAY, LAST_DAY, SECOND, DateError, read_times
from nodelabel.io.formats.tables import read_table
from nodelabel.io.spellings import encoding_notes
from nodelabel.io.table import Table, name_key
from nodelabel.news.store import Store, add_article, content_key, find_article, transaction
from nodelabel.news.tag_kinds import kind_of_column
from nodelabel.records.tags import LOCATION, TAG_NAMES, TOPIC, split_tags, tag_cells

ROWS_PER_TRANSACTION = 2000
ROWS_COMPARED = 500
# In order of preference, where a table has several.
_NAMES = {
    "text": "text fulltext articletext body articlebody content maintext article summary description abstract",
    "title": "title headline heading",
    "url": "url link uri weburl id articleid",
    "time": "published publishedat datepublished publishdate publicationdate pubdate date time datetime timestamp",
    "outlet": "outlet publication publisher sourcename source newspaper sitename site domain",
}
_OPTIONS = {TOPIC: "`tag_column`", LOCATION: "`location_column`"}
_HEADER_WORDS = set(" ".join(_NAMES.values()).split()).union(*TAG_NAMES.values())


class Articles:
    """A table of articles, checked whole before any of it is stored."""

    def __init__(
        self, source: Any, chosen: dict[str, str | None], day_first: bool | None, encoding: str | None
    ) -> None:
        table = read_table(
            source,
            header_words=_HEADER_WORDS,
            header=True,
            role="the articles",
            split_on_spaces=False,
            encoding=encoding,
        )
        column = {role: _column(table, role, chosen.get(role)) for role in _NAMES}
        if not column["text"] and not column["title"]:
            raise InputError(
                f"{table.name} has the columns {examples(table.columns, 20)}. Name the text with `text_column`."
            )
        blank = pa.repeat("", len(table))
        self.name = table.name
        self.texts = pa.table(
            {role: table.text(name) if (name := column[role]) else blank for role in ("url", "title", "text")}
        )
        self.notes = [*table.notes, *encoding_notes(table.name, table.encoding, self.texts["text"].combine_chunks())]
        self.outlets = _outlets(table, column["outlet"])
        self.times = _times(table, column["time"], day_first)
        found = {kind: table.find(names, chosen.get(kind), _OPTIONS[kind]) for kind, names in TAG_NAMES.items()}
        self.tags = {kind: (name, tag_cells(table, name).to_pylist()) for kind, name in found.items() if name}
        self.tag_kind, self.column_was_named = chosen.get("kind"), chosen.get(TOPIC) is not None

    def store_in(self, store: Store) -> dict[str, Any]:
        """An article is known by its title and text, since ids repeat between files. A repeat adds only its tags."""
        counts = dict.fromkeys(("added", "already_stored", "empty", "undated", "untagged"), 0)
        kinds = {LOCATION: LOCATION, TOPIC: self._kind_of_tags(store) if TOPIC in self.tags else TOPIC}
        with progress("Storing articles", len(self.times)) as advance:
            for first in range(0, len(self.times), ROWS_PER_TRANSACTION):
                rows = self.texts.slice(first, ROWS_PER_TRANSACTION).to_pylist()
                keys = [content_key(row["title"], row["text"]) for row in rows]  # a running crawler's turn to write
                with transaction(store):
                    for number, row in enumerate(rows, first):
                        for outcome in self._store(store, kinds, number, keys[number - first], **row):
                            counts[outcome] += 1
                advance(len(rows))
        return counts | {"tag_kind": kinds[TOPIC] if TOPIC in self.tags else None}

    def _kind_of_tags(self, store: Store) -> str:
        column, cells = self.tags[TOPIC]
        step = max(1, len(cells) // ROWS_COMPARED)
        rows = self.texts.take(list(range(0, len(cells), step))).to_pylist()
        sample = [
            (find_article(store, content_key(row["title"], row["text"])), split_tags(cell, column))
            for row, cell in zip(rows, cells[::step], strict=True)
        ]
        return kind_of_column(store, column, sample, self.column_was_named, self.tag_kind)

    def _store(
        self, store: Store, kinds: dict[str, str], row: int, key: str, url: str, title: str, text: str
    ) -> list[str]:
        if not title and not text:
            return ["empty"]
        time = self.times[row]
        article = find_article(store, key)
        if is_new := article is None:
            article = add_article(store, key, time, url, title, text)
        else:
            store.execute("UPDATE articles SET time = ? WHERE id = ? AND time IS NULL", (time, article))
        if outlet := self.outlets[row]:
            store.execute("INSERT OR IGNORE INTO outlets VALUES (?, ?)", (article, outlet))
        tags = [
            (article, kinds[kind], tag)
            for kind, (name, cells) in self.tags.items()
            for tag in split_tags(cells[row], name)
        ]
        store.executemany("INSERT OR IGNORE INTO article_tags VALUES (?, ?, ?)", tags)
        return ["added" if is_new else "already_stored", *["undated"] * (time is None), *["untagged"] * (not tags)]


def _column(table: Table, role: str, chosen: str | None) -> str | None:
    if chosen is not None:
        return table.find((), chosen, f"`{role}_column`")
    return next((found for key in _NAMES[role].split() if (found := table.first_of({key}))), None)


def _outlets(table: Table, column: str | None) -> list[str]:
    """News APIs give the outlet as an object with a name."""
    if column is not None and pa.types.is_nested(table.arrow[column].type):
        table, column = replace(table, arrow=table.arrow.select([column]).flatten()), f"{column}.name"
    return table.text(column).to_pylist() if column is not None and column in table.columns else [""] * len(table)


def _times(table: Table, column: str | None, day_first: bool | None) -> list[int | None]:
    if column is None or pa.types.is_null(table.arrow[column].type):
        return [None] * len(table)
    if pa.types.is_nested(table.arrow[column].type):
        raise table.wrong_type(column)
    try:
        times = read_times(table.arrow[column], day_first, named_date=name_key(column) != "time")
    except DateError as error:
        raise table.error(error.row, str(error)) from None
    is_date = times.precision != "count"
    return [
        time if is_date and FIRST_DAY <= time // 86_400 < LAST_DAY else None for time in (times.utc // SECOND).tolist()
    ]
