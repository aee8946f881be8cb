"""A table of a page: each cell as it is shown, and as it is exactly, for filters and downloads."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import pyarrow as pa

from nodelabel.core.labels import Labels
from nodelabel.report.text import cells, percent, shown, size_as_json

MOST_COLUMNS, MOST_CELLS = 60, 200_000
MOST_KNOWN = 200_000
MOST_BYTES = 2_500_000  # of a plain table, and of the known labels
_DECIMALS_OF_PERCENT = {"share": 0, "percent": 1}
_SENTENCES = ("reason", "why", "what_it_does")


class Column(NamedTuple):
    key: str
    name: str
    # text, sentence, number, percent; class has a colour, share a bar; figures is text under a user's own heading
    kind: str
    texts: list[str]
    values: list[str] | None  # where any differs from its text


class Review(NamedTuple):
    """Lets the reader confirm or correct the label of each row's node.

    What is confirmed is the row's `label`, or else `proposed`. With neither, the reader can only choose a label.
    """

    proposed: str | None = None


@dataclass(frozen=True)
class Table:
    title: str
    caption: str
    columns: Sequence[Column]
    marked: Sequence[int] = ()  # the rows that need attention
    review: Review | None = None
    absent: str = "This page has no row or known label for the node {}."  # for a search in a column "node"

    @classmethod
    def of(
        cls, title: str, caption: str, table: pa.Table, kinds: Mapping[str, str] | None = None, **more: Any
    ) -> Table:
        """With as many of the first rows and columns as a page can bear."""
        if table.num_columns > MOST_COLUMNS:
            caption += f" These are the first {MOST_COLUMNS} of {table.num_columns:,} columns."
            table = table.select(range(MOST_COLUMNS))
        count = min(table.num_rows, MOST_CELLS // max(table.num_columns, 10))
        while size_as_json(columns := columns_of(table.slice(0, count), kinds or {})) > MOST_BYTES and count:
            count //= 2
        if count < table.num_rows:
            caption += f" This page holds the first {count:,} of {table.num_rows:,} rows."
        return cls(title, caption, columns, **more)

    @property
    def size(self) -> int:
        return len(self.columns[0].texts) if self.columns else 0

    def data(self) -> dict[str, Any]:
        """For the page's script."""
        columns, marked = [own._asdict() for own in self.columns], [row for row in self.marked if row < self.size]
        return vars(self) | {"columns": columns, "marked": marked, "review": self.review and self.review._asdict()}


def columns_of(table: pa.Table, kinds: Mapping[str, str]) -> list[Column]:
    columns = []
    for key, column in zip(table.column_names, table.columns, strict=True):
        numeric = pa.types.is_integer(column.type) or pa.types.is_floating(column.type)
        kind = kinds.get(key, "number" if numeric else "sentence" if key in _SENTENCES else "text")
        listed = [value if value == value else None for value in column.to_pylist()]
        decimals, values = _DECIMALS_OF_PERCENT.get(kind), ["" if value is None else str(value) for value in listed]
        texts = cells(listed) if decimals is None else [percent(share, decimals) for share in listed]
        columns.append(
            Column(
                key,
                shown(key if kind == "figures" else key.replace("_", " ")),
                kind,
                texts,
                None if values == texts else values,
            )
        )
    return columns


class KnownLabels(NamedTuple):
    """A search tells of these, and the labels file that a reader downloads begins with them."""

    ids: pa.Array  # of all nodes
    labels: Labels

    def data(self) -> dict[str, Any]:
        """For the page's script: all of them or, if they are too many, none."""
        labels = self.labels
        ids = self.ids.take(labels.nodes).to_pylist() if len(labels) <= MOST_KNOWN else []
        whole = len(ids) == len(labels) and size_as_json(ids) <= MOST_BYTES
        return {
            "classes": labels.classes,
            "choices": [name for name, count in zip(labels.classes, labels.counts, strict=True) if count],
            "ids": ids if whole else [],
            "codes": labels.codes.tolist() if whole else [],
            "whole": whole,
        }
