"""The items of a feed, and what tells one from another."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass, replace

import pyarrow as pa

from nodelabel.io.dates import SECOND, UNREAD, read_date_text
from nodelabel.news.addresses import url_key
from nodelabel.news.feed_formats import Entry, read_entries
from nodelabel.news.store import content_key
from nodelabel.news.web_text import decode, storable

_WEEKDAY = re.compile(r"^[^\W\d]+\.?,")  # often in the publisher's own language


@dataclass(frozen=True)
class Item:
    key: str
    url: str
    time: int | None
    title: str  # this and `content` are HTML
    content: str
    has_page: bool


def parse_feed(data: bytes, address: str, charset: str | None = None) -> list[Item]:
    """The items of an RSS, Atom or JSON feed. Raises ValueError if it is none of them.

    An item is known by its link, never by its GUID, which feeds omit or repeat. Where different items share a link,
    that page is not theirs, and they are known by their content.
    """
    try:
        entries = read_entries(decode(data, charset), address)
        dates = pa.chunked_array([[_WEEKDAY.sub("", storable(entry.date)) for entry in entries]], pa.string())
        items = list(map(_item, entries, read_date_text(dates, None, refuse=False).utc.tolist())) if entries else []
    except Exception as error:  # whatever a stranger's bytes make the parser do is this feed's failure alone
        raise ValueError(f"not a feed ({str(error)[:100]})") from None
    versions = defaultdict(set)
    for item in items:
        versions[item.key].add(item.title or item.content)
    return [
        item
        if item.has_page and len(versions[item.key]) == 1
        else replace(item, key=content_key(item.title, item.content), has_page=False)
        for item in items
    ]


def _item(entry: Entry, time: int) -> Item:
    key = url_key(entry.link)
    has_page = bool(re.search("[/?#]", key))  # a link to a site's front page is no article's
    seconds = None if time == UNREAD else time // SECOND
    return Item(key, entry.link, seconds, storable(entry.title), storable(entry.content), has_page)
