"""The reports of an audit of labels, and of suggestions of what to label next."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.errors import counted
from nodelabel.core.labels import Labels
from nodelabel.model.advice import FINDINGS
from nodelabel.report.colours import class_colours
from nodelabel.report.page import Page, Section
from nodelabel.report.pages.common import input_facts, trust_stats, trust_verdict
from nodelabel.report.table import KnownLabels, Review, Table
from nodelabel.report.text import file_name

if TYPE_CHECKING:
    from nodelabel.results.advice import Audit, Suggestions


def audit_page(result: Audit) -> Page:
    table, has_classes = result.table.drop_columns("rank"), isinstance(result.model.target, Labels)
    table = table.select(["node", "finding", *table.column_names[1:-1]])
    order = np.argsort(pc.index_in(table["finding"], pa.array(FINDINGS)), kind="stable")
    return _page(
        result,
        "Audit of labels",
        f"The network suggests another {'class' if has_classes else 'label'} for {result.disputed:,} of "
        f"{counted(len(table), 'labels')}",
        "Each label was hidden and predicted. A dispute is only a reason to check: the method also errs."
        + f" Listed last: {counted(result.untested, 'labels')} that could not be tested." * bool(result.untested),
        Table.of(
            "The labels",
            "Disputes are shaded, and the most doubtful come first."
            + " The score is 1 less the probability that the given label got while it was hidden." * has_classes,
            table.take(order),
            dict.fromkeys(("label", "predicted") * has_classes, "class"),
            marked=range(result.disputed),
            review=Review() if has_classes else None,
        ),
    )


def suggestions_page(result: Suggestions) -> Page:
    caption, review = "The most useful come first. The score only orders them.", Review()
    table = Table.of(
        "The suggestions", caption, result.table, review=review if isinstance(result.model.target, Labels) else None
    )
    return _page(
        result,
        "What to label next",
        f"{counted(len(result), 'nodes')} to label next",
        f"These are {result.basis}.",
        table,
    )


def _page(result: Audit | Suggestions, kind: str, headline: str, lead: str, table: Table) -> Page:
    outcome, labels = result.outcome, result.model.target
    return Page(
        kind,
        file_name(outcome.overview.input),
        headline,
        lead,
        trust_verdict(outcome),
        trust_stats(outcome),
        outcome.warnings,
        opening=[Section("", [table])],
        facts=input_facts(outcome.overview, method=outcome.method, seed=outcome.seed),
        notes=outcome.overview.notes,
        colours=dict(zip(labels.classes, class_colours(labels.counts), strict=True))
        if isinstance(labels, Labels)
        else {},
        known=KnownLabels(result.model.dataset.network.ids, labels) if isinstance(labels, Labels) else None,
    )
