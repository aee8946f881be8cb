"""The reports of an audit of labels, and of suggestions of what to label next."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from nodelabel.core.errors import counted
from nodelabel.core.labels import Labels
from nodelabel.report.colours import class_colours
from nodelabel.report.page import Page, Section
from nodelabel.report.pages.common import accuracy_stats, accuracy_verdict, input_facts
from nodelabel.report.pages.prediction import class_codes
from nodelabel.report.table import KnownLabels, Review, Table
from nodelabel.report.text import file_name

if TYPE_CHECKING:
    from nodelabel.api.advice import Advice

FINDINGS = ("disputed", "agrees", "not tested")


def advice_page(result: Advice) -> Page:
    summary, labels = result.summary, result.prediction.assessed.labels
    kind, headline, lead, table = _audit(result.table, labels) if "disputed" in summary else _suggestions(result.table)
    return Page(
        kind,
        file_name(result.overview.input),
        headline,
        lead,
        accuracy_verdict(summary["accuracy_interval"], summary["baseline_accuracy"], summary["warnings"]),
        accuracy_stats(summary["estimated_accuracy"], summary["accuracy_interval"], summary["baseline_accuracy"]),
        summary["warnings"],
        opening=[Section("", [table])],
        facts=input_facts(result.overview, method=summary["method"], seed=summary["seed"]),
        notes=result.overview.notes,
        colours=dict(zip(labels.classes, class_colours(labels.counts), strict=True)),
        known=KnownLabels(result.prediction.dataset.network.ids, labels),
    )


def _audit(table: pa.Table, labels: Labels) -> tuple[str, str, str, Table]:
    given, predicted = (class_codes(table[name], labels) for name in ("label", "predicted"))
    # While the only label of a class is hidden, no method can predict that class.
    findings = np.where((predicted < 0) | (labels.counts[given] == 1), 2, predicted == given)
    disputed, _, untested = np.bincount(findings, minlength=3).tolist()
    table = table.add_column(table.column_names.index("node") + 1, "finding", pa.array(FINDINGS).take(findings))
    return (
        "Audit of labels",
        f"The network suggests another class for {disputed:,} of {counted(len(table), 'labels')}",
        "Each label was hidden and predicted. A dispute is only a reason to check: the method also errs."
        + f" Listed last: {counted(untested, 'labels')} that could not be tested." * bool(untested),
        Table.of(
            "The labels",
            "Disputes are shaded, and the most doubtful come first. "
            "The score is 1 less the probability that the given label got while it was hidden.",
            table.drop_columns("rank").take(np.argsort(findings, kind="stable")),
            dict.fromkeys(("label", "predicted"), "class"),
            marked=range(disputed),
            review=Review(),
        ),
    )


def _suggestions(table: pa.Table) -> tuple[str, str, str, Table]:
    return (
        "What to label next",
        f"{counted(len(table), 'nodes')} to label next",
        "These are doubtful themselves, and close to other doubtful nodes.",
        Table.of("The suggestions", "The most useful come first. The score only orders them.", table, review=Review()),
    )
