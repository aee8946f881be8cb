"""What a report says, apart from how it is drawn."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

from nodelabel.report.chart import Chart
from nodelabel.report.table import KnownLabels, Table

if TYPE_CHECKING:
    from nodelabel.report.explorer import Explorer


class Verdict(NamedTuple):
    """How far to trust the answer, in a few words."""

    words: str
    tone: Literal["good", "careful", "poor"]


class Stat(NamedTuple):
    name: str
    value: str
    detail: str = ""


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
    known: KnownLabels | None = None

    def charts(self) -> list[Chart]:
        blocks = [block for section in (*self.opening, *self.sections) for block in section.blocks]
        drawn = [self.explorer.map.chart] if self.explorer else []
        return [*drawn, *(block for block in blocks if isinstance(block, Chart))]
