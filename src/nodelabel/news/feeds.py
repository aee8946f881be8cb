"""The items of a feed, and the text of an article's page."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import datetime
from html import escape
from typing import Any

import fastfeedparser
from bs4.dammit import EncodingDetector, UnicodeDammit
from lxml import etree, html

from nodelabel.news.addresses import url_key, web_url
from nodelabel.news.store import content_key

_BLOCKS = {"p", "div", "br", "li", "tr", "td", "th", "h1", "h2", "h3", "h4", "blockquote", "figcaption", "pre"}
# The parser does not say whether a title is HTML, and an HTML parser would take "a<b" or "<x@y>" for a tag.
_BARE_BRACKET = re.compile(r"<(?![!?]|/?[\w:-]++(?:\s[^<>]*+|/)?>|\w++\s++[\w-]++=)")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


@dataclass(frozen=True)
class Item:
    key: str
    url: str
    time: int | None
    title: str  # this and `content` may hold markup
    content: str
    has_page: bool
    content_is_plain: bool

    @property
    def text(self) -> str:
        return plain_text(escape(self.content) if self.content_is_plain else self.content)


def parse_feed(data: bytes, address: str, charset: str | None = None) -> list[Item]:
    """The items of an RSS, Atom or JSON feed. Raises ValueError if it is none of them.

    An item is known by its link, never by its GUID, which feeds omit or repeat. Where different items share a link,
    that page is not theirs, and they are known by their content.
    """
    if not EncodingDetector.find_declared_encoding(data):
        data = _decode(data, charset).encode()
    try:
        entries = fastfeedparser.parse(data, include_tags=False, include_media=False, include_enclosures=False).entries
        items = [_item(entry, address) for entry in entries]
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


def _item(entry: Any, address: str) -> Item:
    guid = str(entry.get("id") or "")
    url = web_url(str(entry.get("link") or ""), address) or ""
    parts = entry.get("content") or []
    bodies = [part.get("value") for part in parts] + [entry.get("description")]
    title, content = (
        _UNSTORABLE.sub("", str(text or "")) for text in (entry.get("title"), next(filter(None, bodies), ""))
    )
    url = url or ("" if entry.get("link") else web_url(guid) or "")
    key = url_key(url)
    has_page = bool(re.search("[/?#]", key))  # a link to a site's front page is no article's
    is_plain = any(part.get("value") and part.get("type") in ("text", "text/plain") for part in parts)
    return Item(key, url, _time(entry), title, content, has_page, is_plain)


def _time(entry: Any) -> int | None:
    try:
        return int(datetime.fromisoformat(entry.get("published") or entry.get("updated")).timestamp())
    except (TypeError, ValueError, OverflowError):
        return None


def _decode(data: bytes, *declared: str | None) -> str:
    return UnicodeDammit(data, user_encodings=["utf-8", *filter(None, declared), "windows-1252"]).unicode_markup or ""


def plain_text(markup: str) -> str:
    r"""A title or summary without its markup, one paragraph a line.

    >>> plain_text("<p>Ann &amp; <b>Bob</b></p><script>x()</script><p>Sue</p>")
    'Ann & Bob\nSue'
    """
    if re.search("[<&]", markup):
        markup = _BARE_BRACKET.sub("&lt;", markup)
        root = etree.fromstring(f"<div>{markup}</div>".encode(), html.HTMLParser(encoding="utf-8"))
        etree.strip_elements(root, "script", "style", with_tail=False)
        pieces = []
        for event, element in etree.iterwalk(root, ("start", "end", "comment")):
            pieces += ["\n" * (element.tag in _BLOCKS), (element.text if event == "start" else element.tail) or ""]
        markup = "".join(pieces)
    return "\n".join(filter(None, (" ".join(line.split()) for line in markup.split("\n"))))


def page_text(data: bytes, charset: str | None) -> str:
    """The article on a page, without menus, advertisements and readers' comments. Empty if none is found."""
    import trafilatura

    page = _decode(data, charset, EncodingDetector.find_declared_encoding(data, is_html=True))
    try:
        return _UNSTORABLE.sub("", trafilatura.extract(page, include_comments=False) or "")
    except Exception:  # a page that trips the extractor would otherwise end every later round too
        return ""
