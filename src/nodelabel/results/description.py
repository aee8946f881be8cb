"""What `describe` returns."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from nodelabel.core.errors import counted
from nodelabel.core.labels import Labels
from nodelabel.core.network import Network
from nodelabel.dataset.dataset import Dataset
from nodelabel.report.page import Page
from nodelabel.results.overview import Overview
from nodelabel.results.result import FLATTENED, UNLISTED, Result

ALIASES_SHOWN = 10


@dataclass
class Shape:
    """Direction is ignored."""

    components: int
    largest_component: int
    isolated: int
    mean_degree: float
    median_degree: float
    max_degree: int
    mean_log_degree: float
    total_weight: float

    @classmethod
    def of(cls, network: Network) -> Shape:
        degrees, sizes = network.adjacency.degrees, np.bincount(network.components)
        return cls(
            components=len(sizes),
            largest_component=int(sizes.max()),
            isolated=int((degrees == 0).sum()),
            mean_degree=float(degrees.mean()),
            median_degree=float(np.median(degrees)),
            max_degree=int(degrees.max()),
            mean_log_degree=float(np.log1p(degrees).mean()),
            total_weight=float(network.adjacency.weights.sum() / 2),
        )


@dataclass
class Parts:
    """The nodes of each kind and the rows of each relation. Both are empty for a plain network."""

    kinds: dict[str, int]
    relations: dict[str, int]

    @classmethod
    def of(cls, dataset: Dataset) -> Parts:
        kinds = dataset.kinds
        sizes = dict(zip(kinds.names, np.bincount(kinds.codes).tolist(), strict=True)) if kinds else {}
        return cls(sizes, {relation.name: len(relation.source) for relation in dataset.relations})

    def lines(self) -> list[str]:
        sizes = ", ".join(f"{name} ({size:,})" for name, size in self.relations.items())
        return [f"Edges of each relation: {sizes}."] * bool(sizes)


@dataclass
class Mixing:
    """How far edges join unlike classes. The irregularities are None where no edge joins two labelled nodes."""

    labelled: int
    classes: dict[str, int]
    cutsize: float
    irregularity: float | None
    irregularity_by_chance: float | None
    per_class: list[dict[str, Any]]  # the rows of the table

    def sentence(self) -> str:
        if self.irregularity is None:
            return "No edge joins two labelled nodes, so irregularity cannot be measured."
        return (
            f"Irregularity: {self.irregularity:.1%} of the weight between labelled nodes joins unlike classes; "
            f"by chance it would be {self.irregularity_by_chance:.1%}."
        )


@dataclass
class AliasSuggestion:
    alias: str
    node: str
    why: str


@dataclass(eq=False, repr=False)
class Description(Result):
    """With labels, `table` has a row for each class; without, one row about the network. `summary` has both."""

    overview: Overview = field(metadata=FLATTENED)
    shape: Shape = field(metadata=FLATTENED)
    parts: Parts = field(metadata=FLATTENED)
    alias_suggestions: list[AliasSuggestion]
    review: pa.Table = field(metadata=UNLISTED)
    mixing: Mixing | None = field(metadata=FLATTENED)
    dataset: Dataset = field(metadata=UNLISTED)
    labels: Labels | None = field(metadata=UNLISTED)

    def summary_lines(self) -> list[str]:
        shape, mixing = self.shape, self.mixing
        lines = [
            *self.overview.lines(),
            *self.parts.lines(),
            f"Components: {shape.components:,}; the largest has {counted(shape.largest_component, 'nodes')}. "
            f"Nodes without an edge: {shape.isolated:,}.",
            f"Degree: mean {shape.mean_degree:,.1f}, median {shape.median_degree:,.0f}, "
            f"greatest {shape.max_degree:,}; mean log degree {shape.mean_log_degree:.2f}.",
        ]
        if mixing:
            classes = counted(len(mixing.classes), "classes")
            lines += [f"Labelled: {counted(mixing.labelled, 'nodes')}, in {classes}.", mixing.sentence()]
        if aliases := self.alias_suggestions:
            lines.append(
                f"Pairs of ids that may name one node: {len(aliases):,}. "
                "Check them in the file that `review` writes, and give it as `aliases`."
            )
            lines += [f"  {pair.alias} = {pair.node} ({pair.why})" for pair in aliases[:ALIASES_SHOWN]]
            lines += ["  ..."] * (len(aliases) > ALIASES_SHOWN)
        return lines

    def page(self) -> Page:
        from nodelabel.report.pages.description import description_page

        return description_page(self)
