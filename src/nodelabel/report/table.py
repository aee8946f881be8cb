"""A table of a page: each cell as it is shown, and as it is exactly, for filters and downloads."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from nodelabel.core.labels import Known
from nodelabel.core.targets import LabelSets, Target, Values
from nodelabel.model.answers import known_names
from nodelabel.report.text import cells, percent, shown, size_as_json

MOST_COLUMNS, MOST_CELLS = 60, 200_000
MOST_KNOWN = 200_000
MOST_BYTES = 2_500_000  # of a plain table, and of the known labels
_DECIMALS_OF_PERCENT = {"share": 0, "percent": 1}
_SENTENCES = ("reason", "why", "what_it_does")


class Column(NamedTuple):
    key: str
    name: str
    # text, sentence, time, number or percent; class has a colour, and labels holds several classes; share has a bar;
    # figures is text under a user's own heading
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
    return [_column(key, column, kinds.get(key)) for key, column in zip(table.column_names, table.columns, strict=True)]


def _column(key: str, column: pa.ChunkedArray, kind: str | None) -> Column:
    is_time, is_flag = pa.types.is_timestamp(column.type), pa.types.is_boolean(column.type)
    is_number = pa.types.is_integer(column.type) or pa.types.is_floating(column.type)
    kind = kind or ("number" if is_number else "time" if is_time else "sentence" if key in _SENTENCES else "text")
    listed = (column.cast(pa.string()) if is_time or is_flag else column).to_pylist()
    listed = [value if value == value else None for value in listed]
    values = ["" if value is None else str(value) for value in listed]
    if kind in _DECIMALS_OF_PERCENT:
        texts = [percent(share, _DECIMALS_OF_PERCENT[kind]) for share in listed]
    elif is_time:
        length = (
            len("2024-01-31") if all(" 00:00:00" in value for value in values if value) else len("2024-01-31 12:00:00")
        )
        texts = [value[:length] for value in values]
    elif is_flag:
        texts = [{"true": "yes", "false": "no"}.get(value, "") for value in values]
    else:
        texts = cells([value.replace(";", "; ") for value in values] if kind == "labels" else listed)
    name = shown(key if kind == "figures" else key.replace("_", " "))
    return Column(key, name, kind, texts, None if values == texts else values)


class KnownLabels(NamedTuple):
    """A search tells of these, and the labels file that a reader downloads begins with them."""

    ids: pa.Array  # of all nodes
    labels: Target
    asked: Known | None = None  # with timed labels, the file keeps these rows, so that the next run answers them
    choices: Sequence[str] | None = None  # for the reader; by default, the classes

    def data(self) -> dict[str, Any]:
        """For the page's script: all of them or, if they are too many, none."""
        labels = self.labels
        task = "numeric" if isinstance(labels, Values) else "multilabel" if isinstance(labels, LabelSets) else "classes"
        choices = self.choices or (() if isinstance(labels, Values) else labels.classes)
        rows = self._rows() if len(labels) <= MOST_KNOWN else None
        whole = rows is not None and size_as_json(rows) <= MOST_BYTES
        return {"task": task, "choices": choices, "count": len(labels), "whole": whole} | (
            rows if rows and whole else {"ids": [], "labels": [], "codes": []}
        )

    def _rows(self) -> dict[str, Any]:
        labels, asked = self.labels, self.asked
        nodes, names, times = labels.nodes, known_names(labels), {}
        if labels.times is not None and asked is not None and asked.times is not None:
            when = np.append(labels.times, asked.times)
            order = np.argsort(when, kind="stable")
            nodes = np.append(nodes, asked.nodes)[order]
            names = pa.concat_arrays([names, pa.nulls(len(asked), names.type)]).take(order)
            times = _distinct(pa.array(when[order], pa.timestamp("us", "UTC")).cast(pa.string()), "times", "timeCodes")
        return {"ids": self.ids.take(nodes).to_pylist(), **_distinct(names, "labels", "codes"), **times}


def _distinct(texts: pa.Array, name: str, name_of_codes: str) -> dict[str, Any]:
    encoded = texts.dictionary_encode(null_encoding="encode")
    return {name: encoded.dictionary.to_pylist(), name_of_codes: encoded.indices.to_pylist()}
