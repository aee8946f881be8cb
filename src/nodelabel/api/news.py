"""From news feeds to a labelled network of people (Ali et al. 2012, section 4)."""

from __future__ import annotations

import asyncio
import math
import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.errors import InputError, examples
from nodelabel.core.extras import require
from nodelabel.dataset.aliases import read_aliases, review_table
from nodelabel.dataset.options import Path, Source
from nodelabel.io.dates import read_bound
from nodelabel.io.transactions import DROPPED
from nodelabel.news.model import DEFAULT_MODEL, ENGLISH_MODELS, NameModel
from nodelabel.news.store import IN_PERIOD, Store, open_store, scalar
from nodelabel.records.tags import LOCATION, TOPIC
from nodelabel.results.labelled_network import network_fields
from nodelabel.results.news import Added, Crawled, NewsNetwork, Person

if TYPE_CHECKING:
    from nodelabel.news.matching import Overrides

DEFAULT_STORE = "news.db"
_CRAWLER = ("httpx", "lxml", "protego", "trafilatura", "w3lib")
_READER = ("huggingface_hub", "onnx", "onnxruntime", "safetensors", "tokenizers")
FEW_FOREIGN = 0.02  # so small a share may be lists and tables that show no language
_UNITS = {"": 1, "s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600, "d": 86_400}


def crawl(
    feeds: Source,
    store: Path = DEFAULT_STORE,
    *,
    every: str | float | None = None,
    rounds: int | None = None,
    full_text: bool = True,
    timeout: str | float = 30,
    time_limit: str | float = "20m",
    delay: str | float | None = None,
    contact: str | None = None,
    on_round: Callable[[Crawled], object] | None = None,
) -> Crawled:
    """Fetch feeds and their articles into the store.

    Parameters
    ----------
    feeds : path or data frame
        OPML, or a table of url, tags and location.
    store : path
        It is made if need be.
    every : str or float, optional
        Start a round at this interval, in seconds or as text such as "30m". By default there is one round.
    rounds : int, optional
        With `every`, stop after so many rounds.
    full_text : bool, default True
        Fetch each article's page, and not just the feed's text.
    timeout, time_limit : str or float
        The longest that a request, and a round, may take.
    delay : str or float, optional
        The least time between requests to a host: by default half a second, and none on a private network.
    contact : str, optional
        An address that tells publishers whom to write to.
    on_round : callable, optional
        It is called with the result of each round.

    Returns
    -------
    Crawled
        The counts of the last round. Its table lists the feeds that failed.

    Examples
    --------
    >>> crawl("feeds.csv", every="30m", contact="you@example.org")  # doctest: +SKIP
    """
    require(*_CRAWLER, extra="news")
    from nodelabel.news.crawling import Round
    from nodelabel.news.feed_list import read_feed_list
    from nodelabel.news.fetching import Fetcher, Manners, Memory

    if contact and not (contact.isascii() and contact.isprintable()):
        raise InputError(f"`contact` is {contact!r}. Give a mail or web address in plain ASCII.")
    gap = None if delay is None else _seconds(delay, "`delay`", zero_ok=True)
    manners, memory = Manners(_seconds(timeout, "`timeout`"), gap, contact), Memory()
    interval, limit = None if every is None else _seconds(every, "`every`"), _seconds(time_limit, "`time_limit`")
    listed, notes, done = read_feed_list(feeds), list[str](), 0

    def one_round() -> dict[str, Any]:
        with open_store(store, create=True) as opened:
            return asyncio.run(Round(opened, Fetcher(manners, memory), full_text).run(listed, limit))

    while True:
        start = time.monotonic()
        summary: dict[str, Any] = _outside_event_loop(one_round) | {"store": str(store), "notes": notes}
        failures = {"feed": list(summary["failures"]), "error": list(summary["failures"].values())}
        result = Crawled(pa.table(failures, pa.schema({"feed": pa.string(), "error": pa.string()})), **summary)
        if on_round:
            on_round(result)
        done += 1
        if interval is None or done >= (rounds or math.inf):
            return result
        time.sleep(max(0, start + interval - time.monotonic()))
        try:
            listed, notes = read_feed_list(feeds), []
        except InputError as error:  # a slip in editing the list must not end months of crawling
            notes = [f"Kept the earlier list of feeds: {error}"]


def add(
    articles: Source,
    store: Path = DEFAULT_STORE,
    *,
    text_column: str | None = None,
    title_column: str | None = None,
    time_column: str | None = None,
    tag_column: str | None = None,
    tag_kind: str | None = None,
    location_column: str | None = None,
    outlet_column: str | None = None,
    day_first: bool | None = None,
    encoding: str | None = None,
) -> Added:
    """Put a table of articles into the store.

    Parameters
    ----------
    articles : path or data frame
        The column text, and any of title, url, date, outlet, tags and location.
    store : path
        It is made if need be.
    text_column, title_column, time_column, tag_column, location_column, outlet_column : str, optional
        Where the columns have other names.
    tag_kind : str, optional
        The kind of label in the column of tags. The store's first such column gives "topic". A later one that tags the
        same articles differently gives a kind of its own, named after the column.
    day_first : bool, optional
        How to read dates such as 01/02/2024.
    encoding : str, optional
        Of a text file that is not UTF-8.

    Returns
    -------
    Added
        Counts of what was added and left out.

    Examples
    --------
    >>> add("articles.csv", tag_column="leaning").summary["tag_kind"]  # doctest: +SKIP
    'leaning'
    """
    from nodelabel.news.importing import Articles

    chosen = {
        "text": text_column,
        "title": title_column,
        "time": time_column,
        TOPIC: tag_column,
        "kind": tag_kind,
        LOCATION: location_column,
        "outlet": outlet_column,
    }
    table = Articles(articles, chosen, day_first, encoding)
    with open_store(store, create=True) as opened:
        counts = table.store_in(opened)
        counts["articles"] = scalar(opened, "SELECT count(*) FROM articles")
    notes = table.notes
    if (kind := counts.pop("tag_kind")) not in (None, TOPIC, LOCATION):
        notes.append(
            f"These tags are a kind of label of their own, {kind!r}, which `news network` writes to labels-{kind}.csv. "
            "If they are topics, add the file again with `tag_kind='topic'`."
        )
    return Added(pa.Table.from_pylist([counts]), table.name, str(store), **counts, tag_kind=kind, notes=notes)


def network(
    store: Path = DEFAULT_STORE,
    *,
    since: str | date | None = None,
    until: str | date | None = None,
    aliases: Source = None,
    model: Path = DEFAULT_MODEL,
    **settings: Any,
) -> NewsNetwork:
    """Find the people in the store's articles, link those who appear together, and label them by topic and location.

    Parameters
    ----------
    store : path
        Filled by `crawl` or `add`.
    since, until : str or date, optional
        The period whose articles count.
    aliases : path, data frame or mapping, optional
        Overrides the matching of names: the `review` of an earlier result, or a table of alias and name.
    model : str or path
        The name model: its name on the Hugging Face hub, or a folder.
    **settings
        Those of `cooccur`, such as `preset="paper"`.

    Returns
    -------
    NewsNetwork
        Its `edges` and `labels` go to `predict` as they are.

    Examples
    --------
    >>> people = network("news.db", since="2024-03")  # doctest: +SKIP
    >>> people.write("march")  # doctest: +SKIP
    """
    require(*_READER, extra="news")
    from nodelabel.api.cooccur import link_mentions
    from nodelabel.news.people import find_people, mentions_of, people_by_article, stories_between
    from nodelabel.records.thresholds import Settings

    chosen, overrides = Settings.of(**settings), _overrides(aliases)
    window = read_bound(since, "`since`", None, end=False), read_bound(until, "`until`", None, end=True)
    with open_store(store) as opened:
        _check_period(opened, store, *window)
        cast = find_people(opened, NameModel(str(model)), overrides, rare_too=chosen.min_mentions == 1)
        stories = stories_between(opened, *window)
        mentions = mentions_of(opened, {story: named for story, named in cast.people.items() if story in stories})
        by_article, warnings = (
            people_by_article(opened, cast.people, *window),
            _language_warnings(opened, model, *window),
        )
        counts: dict[str, Any] = {
            "names_merged": sum(merged and node != DROPPED for node, _, merged, _ in cast.review),
            "near_misses": sum(not merged for _, _, merged, _ in cast.review),
            "warnings": warnings,
            "articles": stories.total(),
            "copies": stories.total() - len(stories),
            "newly_read": cast.newly_read,
            "waiting": scalar(opened, "SELECT count(*) FROM to_fetch"),
            "undated": scalar(opened, "SELECT count(*) FROM articles WHERE time IS NULL") if since or until else 0,
        }
    linked = link_mentions(mentions, chosen)
    merges = sorted({(person, name.text) for person, name in cast.spellings if not name.lone and name.text != person})
    table = pa.table({"alias": [text for _, text in merges], "name": [person for person, _ in merges]})
    fields = network_fields(linked, str(store), ("stories", "people"), True)
    return NewsNetwork(**fields, **counts, mentions=by_article, merges=table, review=review_table(cast.review))


def who(
    name: str, store: Path = DEFAULT_STORE, *, aliases: Source = None, model: Path = DEFAULT_MODEL, **settings: Any
) -> Person:
    """Look up one person in the store.

    Parameters
    ----------
    name : str
        Any spelling that the articles use, or part of one.
    store, aliases, model, **settings
        As for `network`.

    Returns
    -------
    Person
        Their aliases, topics, locations and significant links are in `summary`, and their articles in `table`.

    Examples
    --------
    >>> who("Blair", "news.db").summary["topics"]  # doctest: +SKIP
    """
    require(*_READER, extra="news")
    from nodelabel.api.cooccur import link_mentions
    from nodelabel.news.names import parse_name
    from nodelabel.news.people import articles_of, find_people, mentions_of
    from nodelabel.records.thresholds import Settings

    chosen, overrides = Settings.of(**settings), _overrides(aliases)
    if not (sought := parse_name(name)):
        raise InputError(f"{name!r} is not a name. Give a surname or a full name.")
    with open_store(store) as opened:
        _check_period(opened, store, None, None)
        reader = NameModel(str(model))
        cast = find_people(opened, reader, overrides)
        if not cast.called(sought):  # a name in a single story has not been read yet
            cast = find_people(opened, reader, overrides, sought=sought.words[-1:])
        if not (found := cast.called(sought)):
            close = cast.spelt_like(name)
            remedy = f"Did you mean {examples(close)}?" if close else "Try the surname alone."
            raise InputError(f"No article in {store} names {name!r}. {remedy}")
        person, *others = found
        articles = articles_of(opened, [story for story, named in cast.people.items() if person in named])
        linked = link_mentions(mentions_of(opened, cast.people), chosen)
    spellings: Counter[str] = Counter()
    for (meant, written), count in cast.spellings.items():
        if meant == person:
            spellings[written.text] = max(count, spellings[written.text])
    tags = defaultdict(list)
    for row in linked.associations.filter(pc.field("node") == person).to_pylist():
        tags[row["kind"]].append({"tag": row["tag"], "stories": row["documents"], "score": row["score"]})
    links = linked.links.filter((pc.field("source") == person) | (pc.field("target") == person))
    return Person(
        articles,
        name=person,
        stories=articles.num_rows,
        aliases=sorted(spellings.keys() - {person}, key=lambda text: (-spellings[text], text)),
        topics=tags.pop(TOPIC, []),
        locations=tags.pop(LOCATION, []),
        other_labels=dict(tags),
        links=[
            {
                "name": row["target" if row["source"] == person else "source"],
                "stories": row["documents"],
                "chi_squared": row["chi_squared"],
            }
            for row in links.sort_by([("chi_squared", "descending")]).to_pylist()
        ],
        articles=articles.to_pylist(),
        others=others[:20],
    )


def _seconds(value: str | float, option: str, *, zero_ok: bool = False) -> float:
    found = re.fullmatch(r"(\d{1,9}(?:\.\d*)?|\.\d+) ?([a-z]*)", str(value).strip().lower())
    if not found or found[2] not in _UNITS or not (float(found[1]) or zero_ok):
        raise InputError(f"{option} is {value!r}. Give a time such as 45s, 30m, 2h or 1d.")
    return float(found[1]) * _UNITS[found[2]]


def _outside_event_loop(work: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    """A notebook's thread already runs an event loop, and cannot start the crawler's."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(work).result()
    return work()


def _overrides(source: Source) -> Overrides:
    from nodelabel.news.matching import Overrides

    file = read_aliases(source, split_on_spaces=False)
    return Overrides({name: name for name in file.alone} | file.merged, file.parted)


def _language_warnings(store: Store, model: Path, since: int | None, until: int | None) -> list[str]:
    from nodelabel.news.language import share_not_in_english

    if str(model) not in ENGLISH_MODELS or (share := share_not_in_english(store, since, until)) < FEW_FOREIGN:
        return []
    return [
        f"About {share:.0%} of the articles are not in English, and the name model {model} knows no other language. "
        "It will miss people and take other words for names. Name one for their language with `model`."
    ]


def _check_period(store: Store, path: Path, since: int | None, until: int | None) -> None:
    """Refuse an empty period before the model spends any time."""
    if scalar(store, f"SELECT EXISTS (SELECT 1 FROM articles WHERE {IN_PERIOD})", since, until):
        return
    query = "SELECT count(*), date(min(time), 'unixepoch'), date(max(time), 'unixepoch') FROM articles"
    [(count, first, last)] = store.execute(query)
    if not count:
        raise InputError(f"{path} holds no articles. Fill it with `news crawl` or `news add`.")
    span = f"run from {first} to {last}. Change" if first else "have no dates. Leave out"
    raise InputError(f"{path} has no article in that period: its articles {span} `since` and `until`.")
