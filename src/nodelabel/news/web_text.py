"""The text in a server's bytes, in a piece of markup, and on an article's page."""

import re

from lxml import etree, html
from w3lib.encoding import html_body_declared_encoding, html_to_unicode

_BLOCKS = {"p", "div", "br", "li", "tr", "td", "th", "h1", "h2", "h3", "h4", "blockquote", "figcaption", "pre"}
# RSS does not say whether a title is HTML, and an HTML parser would take "a<b" or "<x@y>" for a tag.
_BARE_BRACKET = re.compile(r"<(?![!?]|/?[\w:-]++(?:\s[^<>]*+|/)?>|\w++\s++[\w-]++=)")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def decode(data: bytes, charset: str | None = None) -> str:
    r"""As a browser does: by the byte order mark, else the server's `charset`, else the document's own declaration.

    >>> decode(b"\x93Zo\xeb\x94", "ISO-8859-1")
    '“Zoë”'
    """
    if not charset and not data.isascii() and not html_body_declared_encoding(data):
        # A browser would give up on UTF-8 for one stray byte.
        text = data.decode(errors="replace")
        beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
        charset = "utf-8" if 2 * text.count("\ufffd") <= beyond_ascii else None
    return html_to_unicode(charset and f"text/html; charset={charset}", data)[1]


def storable(text: str) -> str:
    return _UNSTORABLE.sub("", text)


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

    try:
        return storable(trafilatura.extract(decode(data, charset), include_comments=False) or "")
    except Exception:  # a page that trips the extractor would otherwise end every later round too
        return ""
