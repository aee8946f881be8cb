"""The report of `predict`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.errors import counted
from nodelabel.core.labels import Labels
from nodelabel.report.bar_charts import evidence_chart
from nodelabel.report.chart import HALF_WIDTH, Chart
from nodelabel.report.colours import class_colours
from nodelabel.report.explorer import Explorer
from nodelabel.report.maps import Colouring, network_map
from nodelabel.report.page import Page, Section, Stat
from nodelabel.report.pages.common import input_facts, trust_stats, trust_verdict
from nodelabel.report.pages.numbers import table_page
from nodelabel.report.table import KnownLabels, Table
from nodelabel.report.text import file_name, percent
from nodelabel.report.trust_charts import calibration_chart, confusion_chart, coverage_chart
from nodelabel.validation.estimate import FEWEST_LABELS, Estimate

if TYPE_CHECKING:
    from nodelabel.results.outcome import Outcome
    from nodelabel.results.prediction import Prediction

CONFIDENT = 0.9


def prediction_page(result: Prediction) -> Page:
    outcome, labels, estimate = result.outcome, result.model.target, result.model.assessed.estimate
    if not isinstance(labels, Labels) or labels.times is not None:
        return table_page(result)
    codes, confidence = class_codes(result.table["label"], labels), result.table["confidence"].to_numpy()
    colours = class_colours(labels.counts)
    charts = evidence_chart(outcome.evidence)
    if estimate is not None:
        tested = [calibration_chart(estimate)] if estimate.has_evidence.any() else []
        charts = [
            *tested,
            coverage_chart(estimate, outcome.trust.baseline_accuracy or 0),
            confusion_chart(estimate),
            *charts,
        ]
    answered = Stat("Answered", f"{outcome.predicted:,}", f"of {counted(len(result), 'unlabelled nodes')}")
    return Page(
        "Predicted labels",
        file_name(outcome.overview.input),
        *_answer(result),
        trust_verdict(outcome),
        [*_accuracy(outcome), answered, *_confident(estimate, confidence[codes >= 0])],
        outcome.warnings,
        explorer=_explorer(result, labels, codes, confidence, colours),
        sections=[
            Section("How far to trust it", sorted(charts, key=_is_wide)),
            Section("", [_class_table(labels, codes, estimate)]),
        ],
        facts=input_facts(outcome.overview, method=outcome.method, seed=outcome.seed),
        notes=outcome.overview.notes,
        colours=dict(zip(labels.classes, colours, strict=True)),
        known=KnownLabels(result.dataset.network.ids, labels),
    )


def class_codes(names: pa.ChunkedArray, labels: Labels) -> Ints:
    """An empty name is -1."""
    return pc.index_in(names, pa.array(labels.classes, names.type)).fill_null(-1).to_numpy()


def _is_wide(chart: Chart) -> bool:
    return chart.width > HALF_WIDTH


def _answer(result: Prediction) -> tuple[str, str]:
    outcome = result.outcome
    predicted, accuracy = counted(outcome.predicted, "labels"), outcome.trust.accuracy_when_answered
    known, classes = counted(outcome.labelled, "known labels"), counted(len(outcome.classes), "classes")
    lead = f"The method learned from {known} in {classes}."
    if outcome.trust.estimated_accuracy is not None:
        tested = (
            "these" if outcome.trust.hidden_labels == outcome.labelled else f"{outcome.trust.hidden_labels:,} of them"
        )
        lead += (
            f" To test it, {tested} were hidden, a part at a time, and predicted like the rest."
            " The estimate holds as far as the labelled nodes are like the others."
        )
    if outcome.unanswered:
        lead += f" It left {counted(outcome.unanswered, 'nodes')} unanswered, for lack of evidence or confidence."
    if not outcome.predicted:
        return "No node got an answer" if len(result) else "Every node already has a label", lead
    if outcome.scope:
        return outcome.scope, lead
    if accuracy is None:
        return f"{predicted} predicted, with accuracy untested", lead
    if trust_verdict(outcome).tone == "poor":
        return f"{predicted} predicted, but not clearly better than by guessing", lead
    if outcome.trust.hidden_answered < FEWEST_LABELS:
        return f"{predicted} predicted, with too few like them in the test to give an accuracy", lead
    if outcome.warnings:  # the test may not carry over, so nothing is promised
        return f"{predicted} predicted. In the test, {percent(accuracy)} were right.", lead
    share = percent(accuracy) if 0.005 < accuracy < 0.995 else "nearly all" if accuracy > 0.5 else "hardly any"
    return f"{predicted} predicted. Expect {'about ' * share.endswith('%')}{share} to be right.", lead


def _accuracy(outcome: Outcome) -> list[Stat]:
    overall, *others = trust_stats(outcome)
    if not outcome.unanswered or outcome.trust.accuracy_when_answered is None:
        return [overall, *others]
    basis = f"on {counted(outcome.trust.hidden_answered, 'hidden labels')}"
    answered = Stat("Accuracy when answered", percent(outcome.trust.accuracy_when_answered, 1), basis)
    return [answered, overall._replace(name="If all were answered"), *others]


def _confident(estimate: Estimate | None, confidence: Floats) -> list[Stat]:
    if estimate is None:
        return []
    right = estimate.right[estimate.has_evidence & (estimate.confidence >= CONFIDENT)]
    detail = f"{percent(right.mean())} right in the test" if len(right) >= FEWEST_LABELS else "too few to test"
    return [Stat(f"At least {CONFIDENT:.0%} confident", f"{(confidence >= CONFIDENT).sum():,}", detail)]


def _explorer(result: Prediction, labels: Labels, codes: Ints, confidence: Floats, colours: list[str]) -> Explorer:
    network = result.dataset.network
    every, strength = labels.per_node(network.size), np.ones(network.size)
    known, even = every >= 0, 1 / max(len(labels.classes), 2)
    every[result.nodes], strength[result.nodes] = codes, np.clip((confidence - even) / (1 - even), 0, 1)
    colouring = Colouring(labels.classes, colours, every, known, strength, "unanswered")
    caption = (
        "Linked nodes are drawn close; the labels play no part in that. The paler a node, the more doubtful its label."
    )
    return Explorer(
        network,
        colouring,
        lambda: network_map(network, colouring, caption),
        "The predictions",
        "One row for each node that had no label.",
        result.table.select(["node", "label", "confidence", "reason", *["supported"] * bool(result.outcome.scope)]),
        result.nodes,
        {"label": "class", "confidence": "share"},
        chances=result.probabilities,
        relations=result.dataset.relations,
    )


def _class_table(labels: Labels, codes: Ints, estimate: Estimate | None) -> Table:
    size = len(labels.classes)
    columns = {
        "class": labels.classes,
        "known": labels.counts,
        "predicted": np.bincount(codes + 1, minlength=size + 1)[1:],
    }
    caption = "How many nodes are known, and predicted, to be of each."
    if estimate is not None:
        found = np.bincount(estimate.predicted[estimate.right], minlength=size)
        for name, total in (
            ("recall", estimate.hidden.counts),
            ("precision", np.bincount(estimate.predicted, minlength=size)),
        ):
            columns[name] = pa.array(found / np.maximum(total, 1), mask=total == 0)
        caption = "In the test: recall is how much of a class was found, precision how often predicting it was right."
    table = pa.table(columns).sort_by([("known", "descending")])
    return Table.of("The classes", caption, table, {"class": "class", "recall": "share", "precision": "share"})
