import csv
import gzip
import json
from collections import Counter
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nodelabel import InputError
from nodelabel.news.addresses import url_key, web_url
from nodelabel.news.feed_list import opml_feeds, read_feed_list
from nodelabel.news.feeds import parse_feed
from nodelabel.news.web_text import page_text, plain_text
from tests.news.site import page, rss

A, B = "https://a.example/rss", "https://b.example/feed?x=1&y=2"
LISTED = {A: {("topic", "sport"), ("topic", "uk"), ("location", "Leeds, UK")}, B: {("topic", "money")}}


def test_every_real_feed_parses_to_its_count(shared):
    folder = shared / "news" / "feeds"
    rows = list(csv.DictReader((folder / "index.tsv").read_text().splitlines(), delimiter="\t"))
    assert len(rows) == 31
    for row in rows:
        data = (folder / row["file"]).read_bytes()
        found = list(opml_feeds(data.decode(), "")) if row["format"] == "opml" else parse_feed(data, A)
        assert len(found) == int(row["entries"]), row["file"]
        if row["format"] != "opml":
            assert len({item.key for item in found}) == len(found), row["file"]
            assert not any("\ufffd" in plain_text(item.title) for item in found), row["file"]


def test_real_pages_give_their_article(shared):
    folder = shared / "news" / "article_html"
    scores = []
    for line in (folder / "expected.jsonl").read_text("utf-8").splitlines()[:12]:
        row = json.loads(line)
        found = Counter(page_text(gzip.decompress((folder / row["file"]).read_bytes()), None).split())
        wanted = Counter(row["text"].split())
        scores.append(2 * (found & wanted).total() / (found.total() + wanted.total()))
    assert sum(scores) / len(scores) > 0.9


@pytest.mark.parametrize(
    "text",
    [
        f'url,tags,location\n{A},"sport, uk","Leeds, UK"\n{B},money,\n',
        f"Name;Country;Feed URL;Topic\nA;Leeds, UK;{A};sport|uk\nB;;{B};money\n",
        f"{A}\tsport\tLeeds, UK\n{B}\tmoney\t\na.example/rss\tuk\t\n",
        f"""<opml><body><outline text="sport"><outline xmlUrl="{A}" category="/uk" location="Leeds, UK"/></outline>
        <outline title="money"><outline text="B & co" xmlUrl="{B}"/></outline></body></opml>""",
    ],
    ids=["plain", "other names", "no header", "opml"],
)
def test_feed_lists(file, text):
    assert read_feed_list(file("feeds", text)) == LISTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"url,tags\n{A},x\nfile:///notes.txt,y\n", "row 3: 'file:///notes.txt' is not a web address"),
        ("url,tags\n", "holds no feeds"),
        (f"url,desk\n{A},x\n", "Name that of the topics 'tags'"),
    ],
)
def test_bad_feed_lists(file, text, message):
    with pytest.raises(InputError, match=message):
        read_feed_list(file("feeds.csv", text))


def test_a_feed_cannot_pull_in_a_local_file(file):
    entity = f'<!DOCTYPE rss [<!ENTITY e SYSTEM "{file("own.txt", "private words").as_uri()}">]><rss '
    feed = rss({"title": "X here"}).replace("<rss ", entity).replace("X", "&e;")
    assert "private" not in str(parse_feed(feed.encode(), A))


@given(st.text("<>&;/!-?#:@[]%. abp\0\ud800é\n", max_size=30))
def test_no_text_in_a_feed_stops_the_crawler(text):
    if url := web_url(f"http://{text}", A):
        url_key(url)
    entry = {"id": "1", "url": text, "title": text, "content_html": text, "date_published": text}
    items = []
    with suppress(ValueError):
        items = parse_feed(json.dumps({"version": "https://jsonfeed.org/version/1", "items": [entry]}).encode(), A)
    for item in items:
        assert b"\0" not in (plain_text(item.title) + plain_text(item.content) + item.url + item.key).encode()


@pytest.mark.parametrize("ampersand", ["&", "&amp;", "&#38;"])
def test_an_address_in_opml_keeps_its_parameters(file, ampersand):
    url = f"{A}?id=1&section=sport&region=uk"
    opml = f'<opml><body><outline xmlUrl="{url.replace("&", ampersand)}"/></body></opml>'
    assert list(read_feed_list(file("feeds.opml", opml))) == [url]


def test_plain_text_in_a_feed_stays_whole():
    text = "Ann <ann@x.org> says a<b, &amp; Bob agrees"
    entry = {"id": "1", "title": "If a<b then Ann wins", "content_text": text}
    atom = f"""<feed xmlns="http://www.w3.org/2005/Atom"><entry><title>If a&lt;b then Ann wins</title>
        <content type="text"><![CDATA[{text}]]></content></entry></feed>"""
    for feed in (atom, json.dumps({"version": "https://jsonfeed.org/version/1", "items": [entry]})):
        [item] = parse_feed(feed.encode(), A)
        assert (plain_text(item.title), plain_text(item.content)) == (entry["title"], text)
    assert plain_text('<p>a<b and <i>c</i></p><!-- x --><img alt="<"> cut <a href="ht') == "a<b and c\ncut"


@pytest.mark.parametrize("span", ["x@y", "ann.lee@x.org", "https://x.org/a", "x.org"])
def test_an_address_in_brackets_is_no_tag(span):
    atom = f"""<feed xmlns="http://www.w3.org/2005/Atom"><entry>
        <title type="text">Ann &lt;{span}&gt; resigns</title></entry></feed>"""
    [item] = parse_feed(atom.encode(), A)
    assert plain_text(item.title) == f"Ann <{span}> resigns"
    assert plain_text(f'<o:p>Ann<br/><a href="mailto:x@y"><{span}></a ></o:p>') == f"Ann\n<{span}>"


@pytest.mark.parametrize(
    "text",
    [
        f"url,home,tags,name\na.example/rss,https://a.example,x,A\n{B},https://b.example,y,B\n",
        f"home,url,tags,Feed name\nhttps://a.example,{A},x,a.example\nhttps://b.example,{B},y,B\n",
        f"url,RSS link,tags\nhttps://a.example,a.example/rss,x\nhttps://b.example,{B},y\n",
        f"x,a.example/rss\ny,{B}\n",
    ],
)
def test_the_column_of_feeds_is_told_by_its_name_and_all_its_rows(file, text):
    assert read_feed_list(file("feeds.csv", text)) == {A: {("topic", "x")}, B: {("topic", "y")}}


def read(feed, charset=None):
    data = feed.encode() if isinstance(feed, str) else feed
    items = parse_feed(data, "https://a.example/news/feed", charset)
    return [(item.url, plain_text(item.title), plain_text(item.content), item.time) for item in items]


def in_rss(items, prefixes='xmlns:atom="http://www.w3.org/2005/Atom" xmlns:media="http://search.yahoo.com/mrss/"'):
    return f'<rss version="2.0" {prefixes}><channel><title>News</title>{items}</channel></rss>'


def test_a_feed_that_is_not_well_formed_loses_nothing():
    items = """<item><title>Ida&rsquo;s caf&eacute;</title><description>In May&nbsp;it opened.</description></item>
        <item><title>Ida&rsquo;s bar</title><description>One<br>two<p>three \x0b&odd; end</description>
            <link>/b?x=1&copy=2</link></item>
        <item><title>R&D costs < 5%</title><content:encoded><![CDATA[R&amp;D &lt; 5]]></content:encoded></item>"""
    assert read("Warning: line 3\n" + in_rss(items, prefixes="")) == [
        ("", "Ida’s café", "In May it opened.", None),
        ("https://a.example/b?x=1&copy=2", "Ida’s bar", "One\ntwo\nthree &odd; end", None),
        ("", "R&D costs < 5%", "R&D < 5", None),
    ]


def test_an_atom_entry_has_its_own_link_title_and_date():
    feed = """<feed xmlns="http://www.w3.org/2005/Atom" xml:base="https://b.example/blog/"><entry xml:base="2024/">
        <source><title>Elsewhere</title><link href="/elsewhere"/><published>2001-01-01T00:00:00Z</published></source>
        <link rel="replies" href="talk"/><link type="application/pdf" href="own.pdf"/><link href="own"/>
        <title type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml">Ida <b>Lund</b> &amp; co</div></title>
        <content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><p>One</p><p>a &lt; b</p></div></content>
        <updated>2024-01-01T02:00:00+02:00</updated></entry></feed>"""
    assert read(feed) == [("https://b.example/blog/2024/own", "Ida Lund & co", "One\na < b", 1704067200)]


def test_an_rss_item_has_its_own_link_title_and_date():
    extensions = '<atom:link href="/self"/><media:title>Photo</media:title><media:description>Cap</media:description>'
    own = "<title>Own</title><link>/own</link><description>Text</description><guid>240117</guid>"
    for item in (extensions + own, own + extensions):
        assert read(in_rss(f"<item>{item}</item>")) == [("https://a.example/own", "Own", "Text", None)]
    dated = "<item><title>T</title><guid>240117</guid><pubDate>lun, 1 Jan 2024 01:00:00 CET</pubDate></item>"
    assert read(in_rss(dated)) == [("", "T", "", 1704067200)]


def test_encodings_are_those_that_a_browser_would_use():
    text = "Zoë Müller said “yes” to the plan for the new harbour bridge, which the council has wanted for years."
    stray = page(text + " STRAY").encode().replace(b"STRAY", b"\xff")
    assert page_text(stray, "utf-8") == page_text(stray, None) == text + " \ufffd"
    assert page_text(page(text).encode("cp1252"), "ISO-8859-1") == text
    for declared in ("", ' encoding="utf-8"'):
        feed = rss({"title": "Путин"}).replace('"1.0"?', f'"1.0"{declared}?')
        assert read(feed.encode("koi8-r"), "koi8-r")[0][1] == "Путин"
    assert read(rss({"title": "Zoë"}).encode("utf-16"))[0][1] == "Zoë"


def test_opml_is_read_in_the_encoding_that_it_declares(file):
    opml = f'<?xml version="1.0" encoding="ISO-8859-2"?><opml><body><outline text="Łódź"><outline xmlUrl="{A}"/>'
    assert read_feed_list(file("feeds.opml", opml.encode("iso-8859-2"))) == {A: {("topic", "Łódź")}}
