"""What to do about the labels: which to check, and which to add."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.api.prediction import NOTHING_TO_PREDICT, Prediction
from nodelabel.api.result import Result
from nodelabel.core.errors import InputError, counted
from nodelabel.methods.assessment import fit_and_assess
from nodelabel.methods.neighbours import agreeing_neighbours
from nodelabel.methods.next_labels import most_informative
from nodelabel.methods.wording import percent, phrase, spoken, tally
from nodelabel.report.page import Page
from nodelabel.validation.estimate import FEWEST_LABELS


@dataclass(eq=False, repr=False)
class Advice(Result):
    """A ranked list of nodes. The summary is the prediction's."""

    lines: list[str]
    prediction: Prediction

    def page(self) -> Page:
        from nodelabel.report.pages.advice import advice_page

        return advice_page(self)

    def summary_lines(self) -> list[str]:
        return self.lines


def audit(prediction: Prediction) -> Advice:
    """`score` is 1 less the probability that the given label got while it was hidden."""
    network, labels, estimate = prediction.dataset.network, prediction.assessed.labels, prediction.assessed.estimate
    if estimate is None:
        raise InputError(f"An audit tests labels against each other, and needs {FEWEST_LABELS}, several in each class.")
    # An audit is of the labelled nodes alone, so it can use the attributes that only they have.
    is_screened = prediction.summary["attributes_left_out"] or prediction.summary["attributes_thinned"]
    if len(estimate.hidden) < len(labels) or is_screened:
        seed = prediction.summary["seed"]
        estimate = (
            fit_and_assess(prediction.predictor, prediction.dataset, labels, seed, hide_all=True).estimate or estimate
        )
    hidden, rows = estimate.hidden, np.arange(len(estimate.hidden))
    doubt = (1 - estimate.probabilities[rows, hidden.codes]) * estimate.has_evidence
    order = np.argsort(-doubt, kind="stable")
    nodes, given, likeliest = hidden.nodes[order], hidden.codes[order], estimate.predicted[order]
    counts = agreeing_neighbours(network.adjacency, labels.per_node(network.size), len(labels.classes), nodes, given)
    names, tested = pa.array(labels.classes), estimate.has_evidence[order]
    reasons = phrase(lambda code, *count: tally(count[0], count[1], spoken(labels.classes[code])), given, *counts)
    reasons = pc.if_else(labels.counts[given] == 1, "no other node has this label", reasons)
    table = {
        "rank": rows + 1,
        "node": network.ids.take(nodes),
        "label": names.take(given),
        "predicted": pc.if_else(tested, names.take(likeliest), ""),
        "score": doubt[order].round(6),
        "reason": pc.if_else(tested, reasons, "not tested: no evidence while it was hidden"),
    }
    disputed = int((~estimate.right & estimate.has_evidence).sum())
    line = f"Audited {len(hidden):,} labels, the most doubtful first. The network suggests another for {disputed:,}."
    if not tested.all():
        line += f" For lack of evidence, {(~tested).sum():,} could not be tested."
    warnings = [warning for warning in prediction.summary["warnings"] if warning != NOTHING_TO_PREDICT]
    audited = replace(prediction, entries=prediction.summary | {"disputed": disputed, "warnings": warnings})
    return Advice(pa.table(table), audited.summary, [*audited.summary_lines(), line], prediction)


def suggest(prediction: Prediction, count: int) -> Advice:
    if count < 1:
        raise InputError(f"The number of nodes to suggest is {count}. Give 1 or more.")
    network, labels = prediction.dataset.network, prediction.assessed.labels
    rows, gains = most_informative(network, prediction.nodes, prediction.probabilities, count)
    nodes, probabilities = prediction.nodes[rows], prediction.probabilities[rows]
    reasons = phrase(
        lambda code, share, degree: f"{share}% sure of {spoken(labels.classes[code])}; {counted(degree, 'contacts')}",
        probabilities.argmax(axis=1),
        percent(probabilities.max(axis=1)),
        network.adjacency.degrees[nodes],
    )
    table = {
        "rank": np.arange(1, len(rows) + 1),
        "node": network.ids.take(nodes),
        "score": gains.round(6),
        "reason": reasons,
    }
    line = f"Suggested {counted(len(rows), 'nodes')} to label next: doubtful, and close to other doubtful nodes."
    return Advice(pa.table(table), prediction.summary, [*prediction.summary_lines(), line], prediction)
