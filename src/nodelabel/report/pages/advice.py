"""The reports of an audit of labels, and of suggestions of what to label next."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.errors import counted
from nodelabel.model.advice import FINDINGS
from nodelabel.report.page import Page, Section
from nodelabel.report.pages.common import colours_of, input_facts, label_kinds, trust_stats, trust_verdict
from nodelabel.report.table import KnownLabels, Review, Table
from nodelabel.report.text import file_name

if TYPE_CHECKING:
    from nodelabel.results.advice import Audit, Suggestions

# For each kind of target: what is audited, what the network suggests in a dispute, and what the score is.
_AUDITS = {
    "classes": ("labels", "another class", "1 less the probability that the given label got while it was hidden"),
    "multilabel": ("sets", "wholly other labels", "how unlikely the most surprising label, given or missing, seemed"),
    "numeric": ("numbers", "a very different value", "the share of the numbers that lay nearer to their predictions"),
}


def audit_page(result: Audit) -> Page:
    target, (audited, other, score) = result.model.target, _AUDITS[result.outcome.task]
    keys = ["node", *["time"] * (target.times is not None)]
    table = result.table.select([*keys, "finding", "label", "predicted", "score", "reason"])
    order = np.argsort(pc.index_in(table["finding"], pa.array(FINDINGS)), kind="stable")
    how = "Each label was hidden and predicted."
    if target.times is not None:
        how = "The newer labels were each predicted from earlier ones; the oldest cannot be audited."
    return _page(
        result,
        "Audit of labels",
        f"The network suggests {other} for {result.disputed:,} of {counted(len(table), audited)}",
        f"{how} A dispute is only a reason to check: the method also errs."
        + f" Listed last: {counted(result.untested, 'labels')} that could not be tested." * bool(result.untested),
        Table.of(
            "The labels",
            f"Disputes are shaded, and the most doubtful come first. The score is {score}.",
            table.take(order),
            label_kinds(target, "label", "predicted"),
            marked=range(result.disputed),
            review=Review(),
        ),
    )


def suggestions_page(result: Suggestions) -> Page:
    caption = "The most useful come first. The score only orders them."
    return _page(
        result,
        "What to label next",
        f"{counted(len(result), 'nodes')} to label next",
        " ".join(filter(None, [result.outcome.scope, f"The list has {result.basis}."])),
        Table.of("The suggestions", caption, result.table, review=Review()),
    )


def _page(result: Audit | Suggestions, kind: str, headline: str, lead: str, table: Table) -> Page:
    outcome, model = result.outcome, result.model
    return Page(
        kind,
        file_name(outcome.overview.input),
        headline,
        lead,
        trust_verdict(outcome),
        trust_stats(outcome),
        outcome.warnings,
        opening=[Section("", [table])],
        facts=input_facts(outcome.overview, model.dataset, method=outcome.method, seed=outcome.seed),
        notes=outcome.overview.notes,
        colours=colours_of(model.target),
        known=KnownLabels(model.dataset.network.ids, model.target, model.asked),
    )
