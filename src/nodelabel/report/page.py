"""What a report says, apart from how it is drawn."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

import pyarrow as pa

from nodelabel.report.chart import Chart
from nodelabel.report.text import cells, percent, shown, to_json

if TYPE_CHECKING:
    from nodelabel.report.explorer import Explorer

MOST_COLUMNS = 60
LONGEST_PLAIN_TABLE = 2_000_000  # bytes
_DECIMALS_OF_PERCENT = {"share": 0, "percent": 1}


class Verdict(NamedTuple):
    """How far to trust the answer, in a few words."""

    words: str
    tone: Literal["good", "careful", "poor"]


class Stat(NamedTuple):
    name: str
    value: str
    detail: str = ""


class Column(NamedTuple):
    name: str
    kind: str = "text"  # or number; share, which has a bar; class, which has its colour


@dataclass(frozen=True)
class Table:
    title: str
    caption: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[str]]
    bold: Collection[tuple[int, int]] = ()  # (row, column)
    searchable: bool = False  # and then shown a page at a time

    @classmethod
    def of(cls, title: str, caption: str, table: pa.Table, kinds: Mapping[str, str] | None = None) -> Table:
        """A searchable table, with as many of the first rows and columns as a page can bear."""
        table = table.select(range(min(table.num_columns, MOST_COLUMNS)))
        columns, rows = cells_of(table.slice(0, 200_000 // max(table.num_columns, 10)), kinds or {})
        while len(to_json(rows).encode()) > LONGEST_PLAIN_TABLE:
            rows = rows[: len(rows) // 2]
        if len(rows) < table.num_rows:
            caption += f" These are the first {len(rows):,} of {table.num_rows:,} rows."
        return cls(title, caption, columns, rows, searchable=True)


def cells_of(table: pa.Table, kinds: Mapping[str, str]) -> tuple[list[Column], list[tuple[str, ...]]]:
    columns, texts = [], []
    for name, values in zip(table.column_names, table.columns, strict=True):
        numeric = pa.types.is_integer(values.type) or pa.types.is_floating(values.type)
        kind = kinds.get(name, "number" if numeric else "text")
        columns.append(Column(shown(name.replace("_", " ")), "number" if kind == "percent" else kind))
        decimals, listed = _DECIMALS_OF_PERCENT.get(kind), values.to_pylist()
        texts.append(cells(listed) if decimals is None else [percent(share, decimals) for share in listed])
    return columns, list(zip(*texts, strict=True))


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Chart | Table]
    introduction: str = ""


@dataclass(frozen=True)
class Page:
    """The headline, lead, verdict, stats and warnings come first; then `opening`, the explorer and the sections."""

    kind: str
    source: str  # a file's name, without its folder
    headline: str
    lead: str = ""
    verdict: Verdict | None = None
    stats: Sequence[Stat] = ()
    warnings: Sequence[str] = ()
    opening: Sequence[Section] = ()
    explorer: Explorer | None = None
    sections: Sequence[Section] = ()
    facts: Sequence[tuple[str, str]] = ()  # about the run
    notes: Sequence[str] = ()
    colours: Mapping[str, str] = field(default_factory=dict)  # of the classes

    def charts(self) -> list[Chart]:
        blocks = [block for section in (*self.opening, *self.sections) for block in section.blocks]
        drawn = [self.explorer.map.chart] if self.explorer else []
        return [*drawn, *(block for block in blocks if isinstance(block, Chart))]
