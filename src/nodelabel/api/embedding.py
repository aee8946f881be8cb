"""What `embed` returns."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from nodelabel.api.result import Result
from nodelabel.core.arrays import Floats, Ints
from nodelabel.dataset.dataset import Dataset
from nodelabel.dataset.options import Path
from nodelabel.io.formats.graph_files import is_graph_output, write_graph_file
from nodelabel.report.page import Page

if TYPE_CHECKING:
    from nodelabel.api.latent_space import LatentSpace

MODEL_WORDS = {"binary": "the distance model", "poisson": "the Poisson distance model", "mds": "plain MDS"}


@dataclass(eq=False, repr=False)
class Embedding(Result):
    """Row i of the table is node `nodes[i]` of `dataset`, at `positions[i]`.

    `summary["task"]` says what the rows are: all nodes ("fit"), new ones ("project") or those placed again ("drift").
    """

    space: LatentSpace
    dataset: Dataset
    nodes: Ints
    positions: Floats

    def write(self, path: Path) -> list[str]:
        """Write the table. A .graphml or .gexf file gets the whole network, with these columns attached."""
        if is_graph_output(path):
            return write_graph_file(path, self.dataset.network, self.table)
        return super().write(path)

    def page(self) -> Page:
        from nodelabel.report.pages.embedding import embedding_page

        return embedding_page(self)

    def summary_lines(self) -> list[str]:
        summary = self.summary
        space = f"{summary['dims']} dimension{'s' * (summary['dims'] > 1)}"
        space += ", chosen by cross-validation," * summary["dims_chosen"] + f" with {MODEL_WORDS[summary['model']]}"
        space += " and node effects" * summary["effects"]
        if summary["task"] == "fit":
            optimiser = f"{summary['optimiser']}, " * (summary["model"] != "mds")
            lines = [
                f"Placed {summary['placed']:,} nodes in {space} "
                f"({optimiser}log-likelihood {summary['log_likelihood']:,.1f})."
            ]
        elif summary["task"] == "project":
            lines = [f"New nodes placed: {summary['placed']:,}, among {summary['space_nodes']:,} in {space}."]
        else:
            lines = [
                f"Placed {summary['placed']:,} of {summary['space_nodes']:,} nodes again, from their later ties. "
                f"The median move is {summary['median_move']:.2f}; a move of 1 changes a tie's odds by up to 2.7 times."
            ]
        if summary.get("estimated_accuracy") is not None:
            low, high = summary["accuracy_interval"]
            lines.append(
                f"Estimated accuracy of {summary['classifier']}: {summary['estimated_accuracy']:.1%} ({low:.1%} to "
                f"{high:.1%}) on hidden labels of the fitted nodes; the baseline is {summary['baseline_accuracy']:.1%}."
            )
        if "saved" in summary:
            lines.append(f"Saved the space to {summary['saved']}.")
        return [*super().summary_lines(), *lines, *(f"Warning: {warning}" for warning in summary["warnings"])]
