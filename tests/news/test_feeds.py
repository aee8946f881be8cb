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
from nodelabel.news.feeds import page_text, parse_feed, plain_text
from tests.news.site import rss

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
        assert (plain_text(item.title), item.text) == (entry["title"], text)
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
