"""Which kind of label a column of tags holds: topics, or something else such as an outlet's leaning."""

import re
from collections.abc import Sequence

from nodelabel.core.errors import InputError
from nodelabel.io.table import name_key
from nodelabel.news.store import Store, scalar
from nodelabel.records.tags import LOCATION, TAG_NAMES, TOPIC

Sample = Sequence[tuple[int | None, list[str]]]
"""For some rows: the article, if the store has it already, and its tags in the column."""


def kind_of_column(store: Store, column: str, sample: Sample, was_named: bool, chosen: str | None) -> str:
    """The kind of this column's tags, which the store then remembers for the column's name.

    The first column gives topics. A later one is a kind of its own if it tags the same articles differently, or if
    the user named it and its name is no word for topics.
    """
    name = name_key(column)
    known = dict(store.execute("SELECT name, kind FROM tag_columns"))
    if chosen is not None:
        if not (kind := _as_kind(chosen)):
            raise InputError(f"`tag_kind` is {chosen!r}. Give a word, such as topic or leaning.")
    elif name in known:
        kind = known[name]
    elif _disagrees_with_topics(store, sample) or (was_named and name not in TAG_NAMES[TOPIC] and _has_topics(store)):
        kind = _as_kind(column)
        kind = f"{kind or 'kind'}_2" if kind in ("", TOPIC) else kind
    else:
        kind = TOPIC
    store.execute("INSERT OR REPLACE INTO tag_columns VALUES (?, ?)", (name, kind))
    return kind


def _as_kind(name: str) -> str:
    """A kind becomes part of a file's name."""
    kind = re.sub(r"[\W_]+", "_", name.casefold())[:40].strip("_")
    return {f"{TOPIC}s": TOPIC, f"{LOCATION}s": LOCATION}.get(kind, kind)


def _has_topics(store: Store) -> bool:
    """From a column whose name is known. A store of version 1 kept no names, and this may be the same column."""
    query = (
        "SELECT EXISTS (SELECT 1 FROM tag_columns WHERE kind = ?1) OR EXISTS (SELECT 1 FROM feed_tags WHERE kind = ?1)"
    )
    return bool(scalar(store, query, TOPIC))


def _disagrees_with_topics(store: Store, sample: Sample) -> bool:
    query = "SELECT tag FROM article_tags WHERE article = ? AND kind = ?"
    tagged = [(article, {tag.casefold() for tag in tags}) for article, tags in sample if tags]
    stored = ({tag.casefold() for (tag,) in store.execute(query, (article, TOPIC))} for article, _ in tagged)
    differing = sum(bool(old) and not old & new for old, (_, new) in zip(stored, tagged, strict=True))
    return 2 * differing > len(tagged)
