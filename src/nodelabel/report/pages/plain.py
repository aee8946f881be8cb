"""Reports that are a summary and a table."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from nodelabel.core.errors import counted
from nodelabel.core.wording import amount, spoken
from nodelabel.report.bar_charts import bar_chart, shares_chart
from nodelabel.report.chart import Chart
from nodelabel.report.page import Page, Section, Verdict
from nodelabel.report.table import Table
from nodelabel.report.text import file_name, percent, shown

if TYPE_CHECKING:
    from nodelabel.results.explanation import Explanation
    from nodelabel.results.result import Result


def plain_page(result: Result) -> Page:
    source = file_name(result.overview.input) if hasattr(result, "overview") else ""
    table = Table.of("The table", "", result.table)
    return Page(
        "Result", source, counted(len(result), "rows"), opening=[Section("", [table])], notes=result.summary_lines()
    )


def explanation_page(result: Explanation) -> Page:
    node = f"Node {shown(result.node, 80)}" + (f" at {result.time}" if result.time else "")
    blocks: list[Chart | Table] = []
    label, sure = spoken(result.label), f"with {percent(result.confidence)} confidence"
    if result.task == "multilabel":
        label = result.label.replace(";", "; ") or "none of the labels"
        sure = f"with an expected F1 of {percent(result.confidence)}"
    elif result.task == "numeric" and result.label:
        label, sure = (
            amount(float(result.label), 12 if result.known else 4),
            f"in an interval from {' to '.join(map(amount, result.interval or ()))}",
        )
    headline, lead = f"{node} is labelled {shown(label, 80)}", "So it was not predicted."
    is_guess = result.answered and not result.supported
    if not result.known:
        verb = "have" if result.task == "multilabel" else "be"
        headline = (
            f"{node} is predicted to {verb} {shown(label, 80)}, {sure}" if result.answered else f"{node} is unanswered"
        )
        lead = "The labels do not speak for this node, so the answer is a guess. " * is_guess
        lead += f"Why: {shown(result.reason or '', 1000)}."
        title = f"The likeliest {'labels' if result.task == 'multilabel' else 'classes'}"
        blocks += shares_chart("probabilities", title, "", dict(result.likeliest), "probability")
    if terms := result.log_odds:
        blocks.append(
            bar_chart(
                "evidence",
                "What drove the answer",
                f"What each kind of evidence adds to {shown(result.terms_are, 120)}.",
                names=list(terms),
                values=np.array(list(terms.values())),
                figures=[f"{term:+z.2f}" for term in terms.values()],
                measure="half deviations" if result.task == "numeric" else "log-odds",
            )
        )
    contacts, kinds = result.table, {}
    for name in ("known_label", "predicted_label"):
        kinds[name] = {"classes": "class", "multilabel": "labels", "numeric": "number"}[result.task]
        if result.task == "numeric":
            numbers = [float(text) if text else None for text in contacts[name].to_pylist()]
            contacts = contacts.set_column(contacts.column_names.index(name), name, pa.array(numbers, pa.float64()))
    caption = "The heaviest come first." + " These are its contacts at any time, as they were last." * bool(result.time)
    blocks.append(Table.of("Its contacts", caption, contacts, kinds))
    verdict = Verdict("Not supported", "careful") if is_guess else None
    return Page("One node", "", headline, lead, verdict, warnings=result.warnings, opening=[Section("", blocks)])
