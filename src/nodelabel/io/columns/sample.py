"""What the values of a table's columns are like, judged from rows that are spread over all of it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.io import cells
from nodelabel.io.table import Table, looks_numeric

ROWS = 20_000
CELLS_TO_TELL_FORM = 200
FEW_VALUES = 3
FEWEST_ROWS_TO_COUNT = 10
FEWEST_REPEATS = 5  # to show that one column follows from another
_GOLDEN_RATIO = (5**0.5 - 1) / 2  # its multiples spread evenly, and fall in step with no pattern in the rows

Form = Literal["text", "whole", "fraction", "time", "nothing"]
"""Words; whole numbers; other numbers; dates or clock times; or cells that are empty or cannot be text."""


@dataclass(frozen=True, eq=False)
class Values:
    """The sampled cells of one column, trimmed, and null where missing."""

    text: pa.Array
    form: Form
    shown: list[str]  # a few of the filled cells

    @cached_property
    def distinct(self) -> pa.Array:
        return pc.unique(self.text).drop_null()

    @property
    def repeats(self) -> int:
        return len(self.text) - self.text.null_count - len(self.distinct)

    @property
    def is_number(self) -> bool:
        return self.form in ("whole", "fraction")

    @property
    def is_few(self) -> bool:
        """A constant, or one of two or three words."""
        return len(self.distinct) <= FEW_VALUES and self.repeats > len(self.distinct)

    @property
    def counts_rows(self) -> bool:
        """0, 1, 2, ... or 1, 2, 3, ..., for longer than weights would by chance."""
        if self.form != "whole" or len(self.text) < FEWEST_ROWS_TO_COUNT or self.repeats or self.text.null_count:
            return False
        steps = np.diff([int(cell) for cell in self.text[:100].to_pylist()])
        return self.text[0].as_py() in ("0", "1") and bool((steps > 0).all())

    @property
    def may_be_epoch(self) -> bool:
        """Seconds or milliseconds between 1995 and 2049, and not all round."""
        fits = all(re.fullmatch(r"([89]|1\d|2[0-4])\d{8}(\d{3}|\.\d+)?", cell) for cell in self.shown)
        return fits and not all(cell.endswith("00000") for cell in self.shown)


class Sample:
    """`sample[column]` gives its `Values`. A column costs nothing until it is asked for."""

    def __init__(self, table: Table, rows: int = ROWS) -> None:
        self.table, self.most_rows = table, rows
        self._values: dict[str, Values] = {}

    def __len__(self) -> int:
        return min(len(self.table), self.most_rows)

    def __getitem__(self, column: str) -> Values:
        if column not in self._values:
            self._values[column] = _values_of(self._take(self.table.arrow[column]))
        return self._values[column]

    def overlap(self, one: str, other: str) -> float:
        """The values that two columns have in common, as a share of those that either has."""
        first, second = self[one].distinct, self[other].distinct
        common = pc.is_in(first, second).true_count
        return common / max(1, len(first) + len(second) - common)

    def meet_by_chance(self, one: str, other: str) -> bool:
        """Whether two columns are equal in a row about as often as unrelated ones. The ends of an edge seldom are."""
        first, second = (pc.value_counts(self[column].text.drop_null()) for column in (one, other))
        counts = second.field(1).take(pc.index_in(first.field(0), second.field(0))).fill_null(0)
        expected = float(np.asarray(first.field(1)) @ np.asarray(counts)) / len(self)
        return bool(pc.equal(self[one].text, self[other].text).true_count >= max(1, expected / 3))

    def describes(self, column: str, key: str) -> bool:
        """Whether `column` is a coarser fact about `key`, as a person's ward or a port's country is."""
        values, keys = self[column], self[key]
        if keys.repeats < FEWEST_REPEATS or len(values.distinct) > 0.9 * len(keys.distinct):
            return False
        joined = pc.binary_join_element_wise(keys.text, values.text.fill_null(""), pa.scalar("\0", keys.text.type))
        return bool(pc.count_distinct(joined).as_py() - len(keys.distinct) <= 0.02 * keys.repeats)

    def _take(self, column: pa.ChunkedArray) -> pa.ChunkedArray:
        if len(column) <= self.most_rows:
            return column
        starts = np.cumsum([0, *map(len, column.chunks)])
        cuts = np.searchsorted(self._rows, starts)
        parts = zip(column.chunks, starts, cuts, cuts[1:], strict=False)  # Arrow's own take would join the chunks
        return pa.chunked_array([chunk.take(self._rows[first:last] - start) for chunk, start, first, last in parts])

    @cached_property
    def _rows(self) -> np.ndarray:
        return np.sort((np.arange(self.most_rows) * _GOLDEN_RATIO % 1 * len(self.table)).astype(np.int64))


def _values_of(column: pa.ChunkedArray) -> Values:
    try:
        text = cells.as_text(column).cast(pa.large_string()).combine_chunks()
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return Values(pa.nulls(len(column), pa.large_string()), "nothing", [])
    missing = pc.is_in(pc.ascii_lower(text), pa.array(cells.MISSING))
    text = pc.if_else(missing, None, cells.without_float_marks(text))
    filled = text.drop_null()
    shown = filled[:: max(1, len(filled) // CELLS_TO_TELL_FORM)].to_pylist()
    form: Form = "text" if shown else "nothing"
    if are_dates(shown) or are_clocks(shown):
        form = "time"
    elif shown and all(re.fullmatch(r"[-+]?\d+", cell) for cell in shown):
        form = "whole"
    elif 2 * sum(looks_numeric(cell) and not re.fullmatch(r"\d+(\.\d+){3}", cell) for cell in shown) > len(shown):
        is_fraction = any(re.search(r"[.,]\d|\de-|[$€£%]", cell) and looks_numeric(cell) for cell in shown)
        form = "fraction" if is_fraction else "text"
    return Values(text, form, shown)


def spread_cells(table: Table, column: str) -> list[str]:
    """A few filled cells, from all parts of the column."""
    values = table.arrow[column]
    pieces = [values.slice(start, 8) for start in range(0, len(values), max(8, len(values) // 8))]
    return [cell for piece in pieces for cell in cells.sample_text(piece)]


def are_clocks(texts: list[str]) -> bool:
    return 2 * sum(bool(re.fullmatch(r"\d\d?:\d\d[\d:.,+-]*\s?[A-Za-z.]*", cell)) for cell in texts) > len(texts)


def are_dates(texts: list[str]) -> bool:
    if not any(re.search(r"\d[-/. ]\w+[-/. ,]+\d|\d,? \d", cell) for cell in texts):
        return False
    from nodelabel.io.date_text import looks_like_dates

    return looks_like_dates(pa.array(texts))


def holds_dates(table: Table, column: str) -> bool:
    kind = table.arrow[column].type
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return True
    return cells.is_text(kind) and are_dates(spread_cells(table, column))
