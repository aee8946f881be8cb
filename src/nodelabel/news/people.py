"""The people in a store's stories, as the table of mentions that the statistics take."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from rapidfuzz import fuzz, process

from nodelabel.core.progress import progress
from nodelabel.news.addresses import site_of, without_credentials
from nodelabel.news.matching import Overrides, Review, match_names
from nodelabel.news.model import NameModel
from nodelabel.news.names import Name
from nodelabel.news.reading import names_by_phrase
from nodelabel.news.scanning import PHRASE_ID, scan_new_articles
from nodelabel.news.store import IN_PERIOD, Store
from nodelabel.records.mentions import Mentions


@dataclass(frozen=True, eq=False)
class Cast:
    """Who is in each story. A story has the id of its first article; the others are its copies."""

    people: dict[int, list[str]]
    spellings: Counter[tuple[str, Name]]  # stories in which a person goes by a name
    review: Review
    newly_read: int

    def called(self, sought: Name) -> list[str]:
        """The people who go by this name, commonest first, and then those of whose names it is a part."""
        exact: Counter[str] = Counter()
        partly: Counter[str] = Counter()
        for (person, name), count in sorted(self.spellings.items(), key=lambda entry: entry[0][0]):
            if name.key == sought.key or person == sought.text:
                exact[person] += count
            elif set(sought.words) <= set(name.words):
                partly[person] += count
        return list(dict.fromkeys(person for counts in (exact, partly) for person, _ in counts.most_common()))

    def spelt_like(self, text: str) -> list[str]:
        known = sorted({person for person, _ in self.spellings})
        close = process.extract(text, known, scorer=fuzz.ratio, processor=str.lower, limit=3, score_cutoff=70)
        return [person for person, *_ in close]


def find_people(
    store: Store, model: NameModel, overrides: Overrides, *, rare_too: bool = False, sought: Collection[str] = ()
) -> Cast:
    """Read what is new, and match names over the whole store, so that a person has one name in every period."""
    newly_read = scan_new_articles(store)
    names = names_by_phrase(store, model, rare_too=rare_too, sought=sought)
    with progress("Matching names"):
        stories = {
            story: [name for phrase in np.frombuffer(phrases, PHRASE_ID).tolist() for name in names.get(phrase, ())]
            for story, phrases in store.execute("SELECT story, phrases FROM scans WHERE story = article")
        }
        people: dict[int, list[str]] = {}
        spellings: Counter[tuple[str, Name]] = Counter()
        matched, review = match_names(list(stories.values()), overrides)
        for (story, written), meant in zip(stories.items(), matched, strict=True):
            people[story] = list(dict.fromkeys(filter(None, meant)))
            spellings.update({(person, name) for person, name in zip(meant, written, strict=True) if person})
    return Cast(people, spellings, review, newly_read)


def stories_between(store: Store, since: int | None, until: int | None) -> Counter[int]:
    """The number of articles that each story has from `since` to just before `until`."""
    query = f"SELECT story FROM scans JOIN articles ON id = article WHERE {IN_PERIOD}"
    return Counter(story for (story,) in store.execute(query, (since, until)))


def mentions_of(store: Store, people: Mapping[int, list[str]]) -> Mentions:
    """A story has the tags of all its copies, and each copy those of all the feeds that carried it."""
    number = {story: place for place, story in enumerate(people)}
    names = sorted({person for named in people.values() for person in named})
    person_number = {person: place for place, person in enumerate(names)}
    tag_number: dict[str, int] = {}
    spelling: dict[str, str] = {}
    tagged, codes = [], []
    for story, tag in store.execute("SELECT story, kind || ':' || tag FROM tags JOIN scans USING (article)"):
        if story in number:
            key = tag.casefold()
            spelling[key] = max(tag, spelling.get(key, ""))
            tagged.append(number[story])
            codes.append(tag_number.setdefault(key, len(tag_number)))
    return Mentions(
        pa.array(people, pa.int64()),
        pa.array(names, pa.large_string()),
        np.repeat(np.arange(len(people), dtype=np.int32), [len(named) for named in people.values()]),
        np.fromiter((person_number[person] for named in people.values() for person in named), np.int32),
        pa.array([spelling[key] for key in tag_number], pa.large_string()),
        np.array(tagged, np.int32),
        np.array(codes, np.int32),
    )


def people_by_article(store: Store, people: Mapping[int, list[str]], since: int | None, until: int | None) -> pa.Table:
    """A row for each person in each article. An outlet that was not imported is the site of the article or its feed."""
    query = f"""SELECT id, story, date(time, 'unixepoch'), url,
            (SELECT group_concat(outlet, '; ') FROM outlets WHERE outlets.article = articles.id),
            (SELECT url FROM carried JOIN feeds ON feeds.id = feed WHERE carried.article = articles.id)
        FROM scans JOIN articles ON id = article WHERE {IN_PERIOD} ORDER BY id"""
    rows = [row for row in store.execute(query, (since, until)) if people.get(row[1])]
    about = {
        "outlet": pa.array(
            [outlet or site_of(url) or site_of(feed or "") for *_, url, outlet, feed in rows], "large_string"
        ),
        "date": pa.array([row[2] for row in rows], "large_string"),
        "url": pa.array([without_credentials(row[3]) or None for row in rows], "large_string"),
        "copy_of": pa.array([story if story != article else None for article, story, *_ in rows], "int64"),
    }
    row_of = np.repeat(np.arange(len(rows)), [len(people[row[1]]) for row in rows])
    return pa.table(
        {
            "article": pa.array([row[0] for row in rows], "int64").take(row_of),
            "person": pa.array([person for row in rows for person in people[row[1]]], pa.large_string()),
            **{name: column.take(row_of) for name, column in about.items()},
        }
    )


def articles_of(store: Store, stories: list[int]) -> pa.Table:
    """The date, title and address of each story's first article, newest first."""
    query = """SELECT date(time, 'unixepoch'), title, url FROM articles
        WHERE id IN (SELECT value FROM json_each(?)) ORDER BY time DESC, id DESC"""
    rows = [(date, title, without_credentials(url)) for date, title, url in store.execute(query, (str(stories),))]
    return pa.table(
        {name: pa.array([row[i] for row in rows], "string") for i, name in enumerate(("date", "title", "url"))}
    )
