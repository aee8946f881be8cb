"""The entries of RSS 0.9 to 2.0, Atom (RFC 4287) and JSON Feed, as their specifications define them.

An entry's fields are its own children in its own namespace. Feed libraries also take `media:title`, `atom:link` or a
guid for them, and so give a photo's caption, a page of comments or a date that the feed never stated.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from html import escape
from html.entities import html5
from typing import Any, NamedTuple
from urllib.parse import urljoin

from lxml import etree

from nodelabel.news.addresses import web_url

ATOM = "{http://www.w3.org/2005/Atom}"
CONTENT = "{http://purl.org/rss/1.0/modules/content/}"
DUBLIN_CORE = "{http://purl.org/dc/elements/1.1/}"
MEDIA = "{http://search.yahoo.com/mrss/}"
_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"
_RDF_ABOUT = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}about"
_USUAL_PREFIXES = {"atom": ATOM, "content": CONTENT, "dc": DUBLIN_CORE, "media": MEDIA}

_ROOT = re.compile(r"<(?:\w+:)?(?:rss|feed|RDF|channel)[\s>]")
_CONTROL = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_CDATA = r"<!\[CDATA\[.*?(?:\]\]>|\Z)"
_AMPERSAND = re.compile(rf"{_CDATA}|&(?!#\d+;|#x[\da-fA-F]+;)(\w+;)?", re.DOTALL)
_TEXT_FIELD = re.compile(
    rf"{_CDATA}|(<(title|description|summary|content|content:encoded)(?:\s[^<>]*+)?(?<!/)>)"
    r"((?:[^<]++|<(?!/?\2[\s>]|!\[CDATA\[))*+)(?=</\2>)",
    re.DOTALL,
)

Element = Any


class Entry(NamedTuple):
    link: str  # a whole web address, or empty
    title: str  # this and `content` are HTML
    content: str
    date: str


def read_entries(text: str, address: str) -> list[Entry]:
    """Raises ValueError if the text is no feed. `address` is where it came from."""
    if text.lstrip().startswith("{"):
        return list(_json_entries(json.loads(text, strict=False), address))
    root = _parse_xml(text)
    if root.tag.endswith("feed"):
        return [_atom_entry(entry, address) for entry in root.iterchildren("{*}entry")]
    return [_rss_entry(item, address) for item in root.iter("{*}item") if _is_item(item)]


def _parse_xml(text: str) -> Element:
    """Feeds are often not well formed, and a parser that merely recovers drops the text after each fault."""
    if not (start := _ROOT.search(text)):
        raise ValueError("it is neither RSS, Atom nor JSON Feed")
    text = _CONTROL.sub("", text[start.start() :])  # without its DOCTYPE, a feed can define no entity
    try:
        return etree.fromstring(text, etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError:
        text = _TEXT_FIELD.sub(_with_escaped_tags, _AMPERSAND.sub(_as_xml_reference, text))
        name = start[0][:-1]
        unbound = (prefix for prefix in _USUAL_PREFIXES if f"xmlns:{prefix}" not in text.partition(">")[0])
        name += "".join(f' xmlns:{prefix}="{_USUAL_PREFIXES[prefix][1:-1]}"' for prefix in unbound)
        return etree.fromstring(name + text[start.end() - start.start() - 1 :], etree.XMLParser(recover=True))


def _as_xml_reference(found: re.Match[str]) -> str:
    """XML knows neither HTML's names, such as &rsquo;, nor the bare & of AT&T."""
    if found[0].startswith("<"):
        return found[0]
    return "".join(f"&#{ord(letter)};" for letter in html5[found[1]]) if found[1] in html5 else "&amp;" + found[0][1:]


def _with_escaped_tags(found: re.Match[str]) -> str:
    """HTML pasted into a field, with its unclosed <br> and <p>, would swallow the fields after it."""
    return found[1] + found[3].replace("<", "&lt;") if found[1] else found[0]


def _is_item(item: Element) -> bool:
    """Extensions have elements called item too."""
    parent = item.getparent()
    return item.prefix is None or item.prefix == "rss" or _namespace(item) == _namespace(parent)


def _rss_entry(item: Element, address: str) -> Entry:
    own = _namespace(item)
    link, guid = _first(item, f"{own}link"), _first(item, f"{own}guid")
    if link is not None:
        url = _resolved(link, link.text, address)
    else:  # a guid is a link only if it is a whole address
        permalink = guid.text if guid is not None and guid.get("isPermaLink", "").lower() != "false" else None
        url = _alternate_link(item, ATOM, address) or web_url(permalink or item.get(_RDF_ABOUT) or "") or ""
    body = _first(item, f"{CONTENT}encoded", f"{own}description", f"{DUBLIN_CORE}description", f"{ATOM}summary")
    dates = f"{own}pubDate", f"{own}pubdate", f"{DUBLIN_CORE}date", f"{ATOM}published", f"{ATOM}updated"
    title = _first(item, f"{own}title", f"{DUBLIN_CORE}title")
    return Entry(url, _markup(title), _markup(body), _markup(_first(item, *dates)))


def _atom_entry(entry: Element, address: str) -> Entry:
    own = _namespace(entry)
    url = _alternate_link(entry, own, address) or web_url(entry.findtext(f"{own}id") or "") or ""
    body = _first(entry, f"{own}content", f"{own}summary", f"{MEDIA}group/{MEDIA}description")
    date = _first(entry, *(own + name for name in ("published", "issued", "updated", "modified")))
    return Entry(url, _atom_text(_first(entry, f"{own}title")), _atom_text(body), _markup(date))


def _alternate_link(entry: Element, namespace: str, address: str) -> str:
    """A link without `rel` is an alternate one. Of several, the web page is the article."""
    links = [
        link for link in entry.iterchildren(f"{namespace}link") if link.get("rel", "alternate").endswith("alternate")
    ]
    links.sort(key=lambda link: "html" not in link.get("type", "html"))
    return _resolved(links[0], links[0].get("href") or links[0].text, address) if links else ""


def _resolved(element: Element, link: str | None, address: str) -> str:
    try:
        for outer in reversed([element, *element.iterancestors()]):
            address = urljoin(address, outer.get(_XML_BASE, ""))
    except ValueError:
        return ""
    return web_url(link or "", address) or ""


def _atom_text(element: Element | None) -> str:
    is_plain = element is not None and not len(element) and "html" not in element.get("type", "text")
    return escape(_markup(element), quote=False) if is_plain else _markup(element)


def _markup(element: Element | None) -> str:
    """What an element holds, whether its HTML is escaped or stands there as XML."""
    if element is None or not len(element):
        return "" if element is None else (element.text or "").strip()
    for inner in element.iterdescendants("{*}*"):
        inner.tag = inner.tag.rpartition("}")[2].rpartition(":")[2]
    children = (etree.tostring(child, encoding="unicode", method="html") for child in element)
    return ((element.text or "") + "".join(children)).strip()


def _first(parent: Element, *paths: str) -> Element | None:
    """The first of these children that holds anything."""
    found = (child for path in paths for child in parent.iterfind(path))
    return next((child for child in found if len(child) or (child.text or "").strip()), None)


def _namespace(element: Element) -> str:
    return element.tag[: element.tag.find("}") + 1]


def _json_entries(feed: dict[str, Any], address: str) -> Iterator[Entry]:
    if not isinstance(feed.get("items"), list):
        raise ValueError("it is JSON without items")
    for item in feed["items"]:
        text = {name: str(value) for name, value in item.items() if value}
        url = web_url(text["url"], address) if "url" in text else web_url(text.get("id", ""))
        plain = text.get("content_text") or text.get("summary", "")
        yield Entry(
            url or "",
            escape(text.get("title", ""), quote=False),
            text.get("content_html") or escape(plain, quote=False),
            text.get("date_published") or text.get("date_modified", ""),
        )
