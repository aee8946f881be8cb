"""What `embed` returns."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.errors import counted
from nodelabel.dataset.dataset import Dataset
from nodelabel.dataset.options import Path
from nodelabel.graph.latent.model import Settings
from nodelabel.graph.latent.space import Fit
from nodelabel.io.formats.graph_files import is_graph_output, write_graph_file
from nodelabel.report.page import Page
from nodelabel.results.overview import Overview
from nodelabel.results.result import FLATTENED, UNLISTED, Result

if TYPE_CHECKING:
    from nodelabel.api.latent_space import LatentSpace
    from nodelabel.model.answers import Trust

Task = Literal["fit", "project", "drift"]
_MODELS = {"binary": "the distance model", "poisson": "the Poisson distance model", "mds": "plain MDS"}


@dataclass
class Classification:
    """How well positions gave the fitted nodes' labels, while those were hidden. With too few, that is untested."""

    classifier: str
    labelled: int
    trust: Trust = field(metadata=FLATTENED)


@dataclass
class Drift:
    median_move: float


@dataclass
class Saved:
    saved: str  # the file


@dataclass(eq=False, repr=False)
class Embedding(Result):
    """Row i of the table is node `nodes[i]` of `dataset`, at `positions[i]`.

    `task` says what the rows are: all nodes ("fit"), new ones ("project") or those placed again ("drift").
    """

    overview: Overview = field(metadata=FLATTENED)
    task: Task
    placed: int
    space_nodes: int
    settings: Settings = field(metadata=FLATTENED)
    fit: Fit = field(metadata=FLATTENED)
    intercept: float
    warnings: list[str]
    dims_chosen: bool
    classification: Classification | None = field(metadata=FLATTENED)
    space: LatentSpace = field(metadata=UNLISTED)
    dataset: Dataset = field(metadata=UNLISTED)
    nodes: Ints = field(metadata=UNLISTED)
    positions: Floats = field(metadata=UNLISTED)
    drift: Drift | None = field(default=None, metadata=FLATTENED)
    saved: Saved | None = field(default=None, metadata=FLATTENED)

    @property
    def model_name(self) -> str:
        return _MODELS[self.settings.model] + " and node effects" * self.settings.effects

    def write(self, path: Path) -> list[str]:
        """Write the table. A .graphml or .gexf file gets the whole network, with these columns attached."""
        if is_graph_output(path):
            return write_graph_file(path, self.dataset.network, self.table)
        return super().write(path)

    def summary_lines(self) -> list[str]:
        space = counted(self.settings.dims, "dimensions") + ", chosen by cross-validation," * self.dims_chosen
        space += f" with {self.model_name}"
        if self.drift:
            line = (
                f"Placed {self.placed:,} of {self.space_nodes:,} nodes again, from their later ties. The median move "
                f"is {self.drift.median_move:.2f}; a move of 1 changes a tie's odds by up to 2.7 times."
            )
        elif self.task == "project":
            line = f"New nodes placed: {self.placed:,}, among {self.space_nodes:,} in {space}."
        else:
            optimiser = f"{self.fit.optimiser}, " * (self.settings.model != "mds")
            line = (
                f"Placed {self.placed:,} nodes in {space} ({optimiser}log-likelihood {self.fit.log_likelihood:,.1f})."
            )
        lines = [*self.overview.lines(), line]
        if (tested := self.classification) and tested.trust.accuracy_interval:
            low, high = tested.trust.accuracy_interval
            lines.append(
                f"Estimated accuracy of {tested.classifier}: {tested.trust.estimated_accuracy:.1%} ({low:.1%} to "
                f"{high:.1%}) on hidden labels of the fitted nodes; the baseline is "
                f"{tested.trust.baseline_accuracy:.1%}."
            )
        if self.saved:
            lines.append(f"Saved the space to {self.saved.saved}.")
        return [*lines, *(f"Warning: {warning}" for warning in self.warnings)]

    def page(self) -> Page:
        from nodelabel.report.pages.embedding import embedding_page

        return embedding_page(self)
