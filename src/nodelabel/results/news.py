"""What the news verbs return."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import pyarrow as pa

from nodelabel.core.errors import counted
from nodelabel.results.labelled_network import LabelledNetwork
from nodelabel.results.result import UNLISTED, Result

SHOWN = 10


@dataclass(eq=False, repr=False)
class Crawled(Result):
    """One round of the crawler. `table` holds the feeds that failed, and why."""

    store: str
    feeds: int
    feeds_fetched: int
    feeds_unchanged: int
    feeds_failed: int
    feeds_waiting: int
    feeds_untagged: int
    added: int
    articles: int
    pages_fetched: int
    pages_waiting: int
    pages_given_up: int
    failures: dict[str, str]
    page_failures: dict[str, int]
    notes: list[str]

    def summary_lines(self) -> list[str]:
        lines = [
            f"Feeds: {self.feeds_fetched:,} fetched, {self.feeds_unchanged:,} unchanged, {self.feeds_failed:,} failed, "
            f"{self.feeds_waiting:,} left for later.",
            *(f"  {url}: {error}" for url, error in islice(self.failures.items(), SHOWN)),
            *["  The store's table `feeds` has the other errors."] * (len(self.failures) > SHOWN),
            f"Articles: {self.added:,} new, {self.articles:,} in {self.store}. Pages: {self.pages_fetched:,} fetched, "
            f"{self.pages_waiting:,} left for later, {self.pages_given_up:,} given up (the feed's text is kept).",
            *(f"  {counted(count, 'pages')}: {error}" for error, count in islice(self.page_failures.items(), SHOWN)),
        ]
        if self.feeds_untagged:
            lines.append(f"Feeds without tags, whose articles give links but no labels: {self.feeds_untagged:,}.")
        return lines + self.notes


@dataclass(eq=False, repr=False)
class Added(Result):
    """An import. `table` is one row of counts."""

    input: str
    store: str
    added: int
    already_stored: int
    empty: int
    undated: int
    untagged: int
    articles: int
    tag_kind: str | None
    notes: list[str]

    def summary_lines(self) -> list[str]:
        remarks = {
            "that were in the store already, and added only their tags": self.already_stored,
            "with neither title nor text, which were left out": self.empty,
            "without a date that can be read, which `since` and `until` leave out": self.undated,
            "without tags (see `tag_column`), which give links but no labels": self.untagged,
        }
        return [
            f"Added {counted(self.added, 'articles')} from {self.input}; {self.store} now holds {self.articles:,}.",
            *(f"Rows {remark}: {count:,}." for remark, count in remarks.items() if count),
            *self.notes,
        ]


@dataclass(eq=False, repr=False)
class NewsNetwork(LabelledNetwork):
    """`mentions` says who is in which article. `merges` lists each spelling that was taken for another.

    `review` has the evidence for those merges, and the near misses. The option `aliases` takes it as it is.
    """

    mentions: pa.Table = field(metadata=UNLISTED)
    merges: pa.Table = field(metadata=UNLISTED)
    review: pa.Table = field(metadata=UNLISTED)
    articles: int
    copies: int
    newly_read: int
    waiting: int
    undated: int
    names_merged: int
    near_misses: int
    warnings: list[str]

    def files(self) -> dict[str, pa.Table]:
        return super().files() | {f"{name}.csv": getattr(self, name) for name in ("mentions", "merges", "review")}

    def summary_lines(self) -> list[str]:
        remarks = {
            f"Copies of a story count once: {self.copies:,} among {counted(self.articles, 'articles')}.": self.copies,
            f"Left out {counted(self.waiting, 'articles')} whose pages the crawler has yet to fetch.": self.waiting,
            f"Left out {counted(self.undated, 'articles')} without a date.": self.undated,
            f"Names taken for another: {self.names_merged:,}. Near misses: {self.near_misses:,}. "
            "review.csv has the evidence.": self.review.num_rows,
        }
        return [*(remark for remark, count in remarks.items() if count), *super().summary_lines(), *self.warnings]


@dataclass(eq=False, repr=False)
class Person(Result):
    """`table` holds the person's articles, newest first."""

    name: str
    stories: int
    aliases: list[str]
    topics: list[dict[str, Any]]  # tag, stories, score
    locations: list[dict[str, Any]]
    other_labels: dict[str, list[dict[str, Any]]]
    links: list[dict[str, Any]]  # name, stories, chi_squared
    articles: list[dict[str, Any]]
    others: list[str]
    notes: list[str] = field(default_factory=list)

    def summary_lines(self) -> list[str]:
        tags = {"topics": self.topics, "locations": self.locations, **self.other_labels}
        lists = {
            "Also written": self.aliases,
            **{
                kind.capitalize(): [f"{row['tag']} ({row['stories']:,}, score {row['score']:.1f})" for row in rows]
                for kind, rows in tags.items()
            },
            "Links": [f"{row['name']} ({row['stories']:,})" for row in self.links],
            "Others with that name": self.others,
        }
        return [
            f"{self.name}, in {counted(self.stories, 'stories')}",
            *(
                f"{title}: {', '.join(values[:SHOWN])}" + f" and {len(values) - SHOWN:,} more" * (len(values) > SHOWN)
                for title, values in lists.items()
                if values
            ),
            "Latest articles:",
            *("  " + "  ".join(filter(None, row.values())) for row in self.articles[:SHOWN]),
        ]
