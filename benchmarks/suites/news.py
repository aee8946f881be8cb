"""The crawler beside fetching feeds one by one, and name recognition beside reading every sentence."""

import gzip
import json
import math
import sqlite3
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import fastfeedparser
import httpx
import pyarrow as pa

from benchmarks.harness import NODELABEL, SHARED, Row, Timing, time_call, time_process
from nodelabel import cooccur, news
from nodelabel.news.fetching import PUBLIC_DELAY
from nodelabel.news.matching import match_names
from nodelabel.news.model import NameModel
from nodelabel.news.names import Name
from nodelabel.news.phrases import find_phrases, sentences, word_spans
from nodelabel.news.reading import names_in
from nodelabel.news.scanning import full_text

FEEDS, HOSTS, ITEMS, LATENCY = 3000, 100, 10, 0.2
ONE_BY_ONE = 100  # feeds; all of them would take ten minutes, and each takes the same time
SECTIONS = ("politics", "sport")  # the two with the most names, which is where the shortcut saves least


class _Feeds(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        time.sleep(LATENCY)
        items = "".join(
            f"<item><title>{n}</title><link>{self.path}/{n}</link><description>{'word ' * 40}</description></item>"
            for n in range(ITEMS)
        )
        body = "" if self.path == "/robots.txt" else f'<rss version="2.0"><channel>{items}</channel></rss>'
        self.send_response(200)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *arguments: object) -> None:
        pass


@contextmanager
def _served(hosts: int) -> Iterator[list[str]]:
    """Servers on 127.0.1.1 and up. Linux routes all of these to loopback; macOS needs an alias for each."""
    with ExitStack() as stack:
        servers = [stack.enter_context(ThreadingHTTPServer((f"127.0.1.{n + 1}", 0), _Feeds)) for n in range(hosts)]
        for server in servers:
            threading.Thread(target=server.serve_forever, args=(0.2,), daemon=True).start()
            stack.callback(server.shutdown)
        yield ["http://{}:{}".format(*server.server_address) for server in servers]


def crawling(scale: float) -> Row:
    count = max(1, int(FEEDS * scale))
    with _served(min(HOSTS, count)) as sites, tempfile.TemporaryDirectory() as folder:
        urls = [f"{sites[number % len(sites)]}/feed{number}" for number in range(count)]
        feeds, store = Path(folder, "feeds.csv"), Path(folder, "news.db")
        feeds.write_text("url,tags\n" + "".join(f"{url},news\n" for url in urls))
        ours = time_process(
            NODELABEL, "news", "crawl", feeds, "--store", store, "--no-full-text", "--delay", PUBLIC_DELAY
        )
        with closing(sqlite3.connect(store)) as opened:
            [(stored,)] = opened.execute("SELECT count(*) FROM articles")
        sample = urls[: math.ceil(ONE_BY_ONE * min(scale, 1))]
        with httpx.Client(trust_env=False) as client:
            part = time_call(lambda: [fastfeedparser.parse(client.get(url).content) for url in sample], repeats=1)
    return Row(
        f"news crawl, {count:,} feeds on {len(sites)} hosts, {LATENCY * 1000:.0f} ms latency",
        ours,
        f"one by one (scaled up from {len(sample)} feeds)",
        Timing(part.seconds * count / len(sample)),
        f"{stored:,} of {count * ITEMS:,} items stored, with robots.txt and the delay for public hosts",
    )


def names_from_every_sentence(texts: list[str], model: NameModel) -> list[list[Name]]:
    """Each mention is judged in its own sentence."""
    parts = [(number, sentence) for number, text in enumerate(texts) for sentence in sentences(text)]
    names: list[list[Name]] = [[] for _ in texts]
    for (number, sentence), tagged in zip(parts, model.tag([sentence for _, sentence in parts]), strict=True):
        for phrase in find_phrases(sentence):
            offsets = [phrase.start + start for start, _ in word_spans(phrase.text)]
            names[number] += names_in(phrase.text, tagged.at(offsets))
    return [list(dict.fromkeys(article)) for article in names]


def _agreement(*tables: pa.Table) -> str:
    ours, theirs = ({(row["source"], row["target"]) for row in table.to_pylist()} for table in tables)
    return f"{len(ours & theirs):,} of {len(theirs):,} kept, {len(ours - theirs):,} added"


def reading(articles: list[dict]) -> Row:
    """From stored articles to significant links, both ways, each loading the model."""
    with tempfile.TemporaryDirectory() as folder:
        store = Path(folder, "news.db")
        news.add(articles, store)
        cooccur([(1, "warm"), (1, "up")])
        start = time.perf_counter()
        ours = news.network(store, preset="paper")
        middle = time.perf_counter()
        with closing(sqlite3.connect(store)) as opened:
            query = "SELECT title, text FROM articles JOIN scans ON id = article WHERE story = id"
            texts = [full_text(*row) for row in opened.execute(query)]
    people, _ = match_names(names_from_every_sentence(texts, NameModel()))
    theirs = cooccur([(n, person) for n, named in enumerate(people) for person in [*named, None]], preset="paper")
    end = time.perf_counter()
    note = (
        f"edges: {_agreement(ours.edges, theirs.edges)}; all significant links: {_agreement(ours.links, theirs.links)}"
    )
    job = f"news network, {len(articles):,} BBC articles"
    return Row(job, Timing(middle - start), "the model on every sentence", Timing(end - middle), note)


def run(scale: float) -> Iterator[Row]:
    yield crawling(scale)
    if (path := SHARED / "news" / "bbc" / "articles.jsonl.gz").exists():
        articles = [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]
        articles.sort(key=lambda article: article["tags"][0] not in SECTIONS)
        yield reading(articles[: int(scale * sum(article["tags"][0] in SECTIONS for article in articles))])
