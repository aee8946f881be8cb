"""The user's list of feeds: a table of addresses and tags, or OPML."""

import os
import re
import warnings
from collections.abc import Iterator
from typing import Any

from bs4 import BeautifulSoup

from nodelabel.core.errors import InputError, examples
from nodelabel.io.formats.tables import read_table
from nodelabel.io.formats.text import read_bytes
from nodelabel.io.paths import user_path
from nodelabel.io.table import Table, name_key
from nodelabel.news.addresses import web_url, without_secrets
from nodelabel.news.web_text import decode
from nodelabel.records.tags import LOCATION, TAG_NAMES, TOPIC, split_tags, tag_cells

Tags = set[tuple[str, str]]
"""(kind, tag) pairs."""

URL_NAMES = frozenset(["url", "urls", "feed", "feeds", "feedurl", "rss", "rssurl", "xmlurl", "link", "address"])


def read_feed_list(source: Any) -> dict[str, Tags]:
    """Each feed's address and tags. A feed that is listed twice has the tags of both rows."""
    is_path = isinstance(source, str | os.PathLike)
    if is_path and re.match("https?://", str(source)):
        raise InputError(
            f"{without_secrets(str(source))} is an address. "
            "Put it in a file, under the header url,tags, and name that file."
        )
    text = decode(read_bytes(path)) if is_path and (path := user_path(source)).is_file() else ""
    feeds: dict[str, Tags] = {}
    for url, tags in opml_feeds(text, str(source)) if re.search(r"(?i)<opml\b", text) else _table_feeds(source):
        feeds.setdefault(url, set()).update(tags)
    if not feeds:
        raise InputError(f"{source if is_path else 'The list'} holds no feeds. Give a table of url and tags, or OPML.")
    return feeds


def opml_feeds(text: str, name: str) -> Iterator[tuple[str, Tags]]:
    """Topics are the enclosing folders and the `category` attribute. Exports are often not well-formed XML."""
    text = re.sub(r"&(?!#?\w+;)", "&amp;", text)  # HTML would read the "&sect" of "&section=" as a sign
    with warnings.catch_warnings(action="ignore"):
        outlines = BeautifulSoup(text, "html.parser", multi_valued_attributes=None).find_all("outline")
    for outline in outlines:
        if not (typed := str(outline.get("xmlurl", "")).strip()):
            continue
        if not (url := _feed_url(typed)):
            raise InputError(f"{name}, line {outline.sourceline}: {_not_an_address(typed)}")
        folders = [folder for folder in outline.find_parents("outline") if not folder.get("xmlurl")]
        topics = [str(folder.get("text") or folder.get("title") or "").strip() for folder in folders]
        topics += split_tags(str(outline.get("category", "")).replace("/", ","))
        places = [place for part in (outline, *folders) for place in split_tags(str(part.get(LOCATION, "")), LOCATION)]
        yield url, {(TOPIC, topic) for topic in topics if topic} | {(LOCATION, place) for place in places}


def _table_feeds(source: Any) -> Iterator[tuple[str, Tags]]:
    table = read_table(source, header_words=URL_NAMES.union(*TAG_NAMES.values()), role="the feeds")
    if not len(table):
        return
    column = max(table.columns, key=lambda name: _fitness_for_feeds(table, name))
    if table.has_header:
        columns = {kind: (name, name) for kind, keys in TAG_NAMES.items() if (name := table.first_of(keys))}
        if TOPIC not in columns and len(table.columns) > 1 + len(columns) and not table.first_of({"name", "title"}):
            raise InputError(
                f"{table.name} has the columns {examples(table.columns, 20)}. Name that of the topics 'tags'."
            )
    else:
        rest = [name for name in table.columns if name != column]
        columns = dict(zip((TOPIC, LOCATION), zip(rest, ("tags", LOCATION), strict=False), strict=False))
    cells = {kind: (tag_cells(table, name).to_pylist(), heading) for kind, (name, heading) in columns.items()}
    for row, typed in enumerate(table.text(column).to_pylist()):
        if not (url := _feed_url(typed)):
            raise table.error(row, _not_an_address(typed))
        yield (
            url,
            {(kind, tag) for kind, (values, heading) in cells.items() for tag in split_tags(values[row], heading)},
        )


def _fitness_for_feeds(table: Table, column: str) -> tuple[bool, bool, int]:
    """Other columns may hold home pages, and names that look like addresses."""
    is_named = name_key(column) in URL_NAMES
    typed = tag_cells(table, column).to_pylist()
    addresses = sum(bool(_feed_url(cell)) for cell in typed if is_named or "://" in cell)
    return bool(addresses and re.search("(?i)feed|rss|xml", column)), bool(addresses and is_named), addresses + is_named


def _feed_url(typed: str) -> str | None:
    typed = re.sub("(?i)^feed:(//|(?=https?:))", lambda found: "http://" * bool(found[1]), typed)
    return web_url(f"https://{typed}" if re.match(r"[\w-]+(\.[\w-]+)+(/|$)", typed) else typed)


def _not_an_address(typed: str) -> str:
    return (
        f"{without_secrets(typed[:4000])[:80]!r} is not a web address. Start it with https:// or http://, or remove it."
    )
