"""What the news verbs return."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import islice

import pyarrow as pa

from nodelabel.api.cooccur import LabelledNetwork
from nodelabel.api.result import Result
from nodelabel.core.errors import counted

SHOWN = 10


class Crawled(Result):
    """One round of the crawler. `table` holds the feeds that failed, and why."""

    def summary_lines(self) -> list[str]:
        summary = self.summary
        lines = [
            "Feeds: {feeds_fetched:,} fetched, {feeds_unchanged:,} unchanged, {feeds_failed:,} failed, "
            "{feeds_waiting:,} left for later.".format(**summary),
            *(f"  {url}: {error}" for url, error in islice(summary["failures"].items(), SHOWN)),
            *["  The store's table `feeds` has the other errors."] * (len(summary["failures"]) > SHOWN),
            "Articles: {added:,} new, {articles:,} in {store}. Pages: {pages_fetched:,} fetched, "
            "{pages_waiting:,} left for later, {pages_given_up:,} given up (the feed's text is kept).".format(
                **summary
            ),
            *(
                f"  {counted(count, 'pages')}: {error}"
                for error, count in islice(summary["page_failures"].items(), SHOWN)
            ),
        ]
        if summary["feeds_untagged"]:
            lines.append(f"Feeds without tags, whose articles give links but no labels: {summary['feeds_untagged']:,}.")
        return lines + summary["notes"]


class Added(Result):
    """An import. `table` is one row of counts."""

    def summary_lines(self) -> list[str]:
        summary = self.summary
        remarks = {
            "already_stored": "that were in the store already, and added only their tags",
            "empty": "with neither title nor text, which were left out",
            "undated": "without a date that can be read, which `since` and `until` leave out",
            "untagged": "without tags (see `tag_column`), which give links but no labels",
        }
        return [
            f"Added {counted(summary['added'], 'articles')} from {summary['input']}; "
            f"{summary['store']} now holds {summary['articles']:,}.",
            *(f"Rows {remark}: {summary[name]:,}." for name, remark in remarks.items() if summary[name]),
            *summary["notes"],
        ]


@dataclass(eq=False, repr=False)
class NewsNetwork(LabelledNetwork):
    """`mentions` says who is in which article. `merges` lists each spelling that was taken for another.

    `review` has the evidence for those merges, and the near misses. The option `aliases` takes it as it is.
    """

    mentions: pa.Table
    merges: pa.Table
    review: pa.Table

    def files(self) -> dict[str, pa.Table]:
        return super().files() | {f"{name}.csv": getattr(self, name) for name in ("mentions", "merges", "review")}

    def summary_lines(self) -> list[str]:
        remarks = {
            "copies": "Copies of a story count once: {count:,} among {all}.",
            "waiting": "Left out {some} whose pages the crawler has yet to fetch.",
            "undated": "Left out {some} without a date.",
        }
        lines = [
            remark.format(
                count=count, some=counted(count, "articles"), all=counted(self.summary["articles"], "articles")
            )
            for name, remark in remarks.items()
            if (count := self.summary[name])
        ]
        if self.review.num_rows:
            merged, missed = self.summary["names_merged"], self.summary["near_misses"]
            lines.append(f"Names taken for another: {merged:,}. Near misses: {missed:,}. The review lists them all.")
        return [*lines, *super().summary_lines(), *(f"Warning: {text}" for text in self.summary["warnings"])]


class Person(Result):
    """`table` holds the person's articles, newest first."""

    def summary_lines(self) -> list[str]:
        summary = self.summary
        tags = {
            kind.title(): [f"{row['tag']} ({row['stories']:,}, score {row['score']:.1f})" for row in summary[kind]]
            for kind in ("topics", "locations")
        }
        lists = {
            "Also written": summary["aliases"],
            **tags,
            "Other labels": [f"{row['kind']} {row['tag']} ({row['stories']:,})" for row in summary["other_labels"]],
            "Links": [f"{row['name']} ({row['stories']:,})" for row in summary["links"]],
            "Others with that name": summary["others"],
        }
        return [
            f"{summary['name']}, in {summary['stories']:,} {'story' if summary['stories'] == 1 else 'stories'}",
            *(
                f"{title}: {', '.join(values[:SHOWN])}" + f" and {len(values) - SHOWN:,} more" * (len(values) > SHOWN)
                for title, values in lists.items()
                if values
            ),
            "Latest articles:",
            *("  " + "  ".join(filter(None, row.values())) for row in summary["articles"][:SHOWN]),
        ]
