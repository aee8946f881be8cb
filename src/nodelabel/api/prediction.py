"""The result of `predict`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from nodelabel.api.result import Result
from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.errors import counted
from nodelabel.dataset.dataset import Dataset
from nodelabel.dataset.options import Path
from nodelabel.methods.assessment import Assessed
from nodelabel.methods.protocol import Predictor
from nodelabel.report.page import Page

if TYPE_CHECKING:
    from nodelabel.api.explanation import Explanation

CLASSES_LISTED = 12
NOTHING_TO_PREDICT = "Every node has a label, so there is nothing to predict. Leave unknown labels empty."


@dataclass(eq=False, repr=False)
class Prediction(Result):
    """The table has node, label, confidence, reason and one p_<class> for each class.

    A node that is left unanswered has an empty label, and the reason says why.
    """

    dataset: Dataset
    predictor: Predictor
    assessed: Assessed
    nodes: Ints  # of the table's rows
    probabilities: Floats

    @property
    def estimated_accuracy(self) -> float | None:
        """Measured on hidden labels; None with fewer than 20 labels."""
        return self.summary["estimated_accuracy"]

    @property
    def accuracy_interval(self) -> tuple[float, float] | None:
        return self.assessed.estimate.interval if self.assessed.estimate else None

    @property
    def baseline_accuracy(self) -> float:
        """The accuracy of always guessing the commonest class."""
        return self.summary["baseline_accuracy"]

    def to_dict(self) -> dict[str, str]:
        """The label of each answered node."""
        pairs = zip(self.table["node"].to_pylist(), self.table["label"].to_pylist(), strict=True)
        return {node: label for node, label in pairs if label}

    def write(self, path: Path) -> list[str]:
        """Write the table. A .graphml or .gexf file gets the whole network, with known and predicted labels."""
        from nodelabel.io.formats.graph_files import is_graph_output, write_graph_file

        if not is_graph_output(path):
            return super().write(path)
        network, labels = self.dataset.network, self.assessed.labels
        names = pa.array(labels.classes, pa.large_string()).take(labels.codes)
        known = pa.table({"node": network.ids.take(labels.nodes), "label": names, "confidence": np.ones(len(labels))})
        nodes = pa.concat_tables([self.table, known], promote_options="default")
        return write_graph_file(path, network, nodes.append_column("known", [np.arange(len(nodes)) >= len(self)]))

    def explain(self, node: object) -> Explanation:
        """The detail behind one node's answer."""
        from nodelabel.api.explanation import explain

        return explain(self, node)

    def audit(self) -> Result:
        """The known labels, those likeliest to be wrong first."""
        from nodelabel.api.advice import audit

        return audit(self)

    def suggest(self, count: int) -> Result:
        """The nodes most worth labelling next."""
        from nodelabel.api.advice import suggest

        return suggest(self, count)

    def page(self) -> Page:
        from nodelabel.report.pages.prediction import prediction_page

        return prediction_page(self)

    def summary_lines(self) -> list[str]:
        summary = self.summary
        lines = [
            *super().summary_lines(),
            f"Predicted {counted(summary['predicted'], 'nodes')} in {len(summary['classes'])} classes with "
            + summary["method"]
            + (f", and left {summary['unanswered']:,} unanswered." if summary["unanswered"] else "."),
        ]
        if summary["estimated_accuracy"] is not None:
            low, high = summary["accuracy_interval"]
            lines.append(
                f"Estimated accuracy: {summary['estimated_accuracy']:.1%} (95% interval {low:.1%} to {high:.1%}, on "
                f"{summary['hidden_labels']:,} hidden labels). Always guessing the commonest class gives "
                f"{summary['baseline_accuracy']:.1%}."
            )
            if summary["unanswered"] and summary["accuracy_when_answered"] is not None:
                lines.append(
                    f"Among the nodes that get an answer: {summary['accuracy_when_answered']:.1%} "
                    f"(on {counted(summary['hidden_answered'], 'hidden labels')})."
                )
            recall = {name: share for name, share in summary["recall"].items() if share is not None}
            worst = sorted(recall, key=recall.__getitem__)[:CLASSES_LISTED]
            title = "Recall by class" if len(worst) == len(recall) else "Lowest recall"
            lines.append(f"{title}: {', '.join(f'{name} {recall[name]:.0%}' for name in recall if name in worst)}.")
        if mattered := [f"{name} ({share:.0%})" for name, share in summary["evidence"].items() if share >= 0.05]:
            lines.append(f"Evidence that mattered: {', '.join(mattered[:5])}.")
        return [*lines, *summary["warnings"]]
