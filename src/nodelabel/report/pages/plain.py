"""Reports that are a summary and a table."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from nodelabel.core.errors import counted
from nodelabel.core.wording import spoken
from nodelabel.report.bar_charts import bar_chart
from nodelabel.report.chart import Chart
from nodelabel.report.page import Page, Section
from nodelabel.report.table import Table
from nodelabel.report.text import file_name, percent, shown

if TYPE_CHECKING:
    from nodelabel.results.explanation import Explanation
    from nodelabel.results.result import Result


def plain_page(result: Result) -> Page:
    source = file_name(result.summary["input"]) if "input" in result.summary else ""
    table = Table.of("The table", "", result.table)
    return Page(
        "Result", source, counted(len(result), "rows"), opening=[Section("", [table])], notes=result.summary_lines()
    )


def explanation_page(result: Explanation) -> Page:
    node, label = shown(result.node, 80), shown(spoken(result.label), 80)
    blocks: list[Chart | Table] = []
    if result.known:
        headline, lead = f"Node {node} is labelled {label}", "So it was not predicted."
    else:
        headline = (
            f"Node {node} is predicted to be {label}"
            + ("" if result.interval else f", with {percent(result.confidence)} confidence")
            if label
            else f"Node {node} is unanswered"
        )
        lead = f"Why: {shown(result.reason or '', 1000)}."
        names, chances = [name for name, _ in result.likeliest], [chance for _, chance in result.likeliest]
        figures = [percent(chance) for chance in chances]
        if names:
            blocks.append(
                bar_chart(
                    "probabilities",
                    "The likeliest classes",
                    "",
                    names=names,
                    values=np.array(chances),
                    figures=figures,
                    measure="probability",
                    are_shares=True,
                )
            )
        if terms := result.log_odds:
            caption = f"What each kind of evidence adds to {shown(result.terms_are, 120)}."
            figures = [f"{term:+.2f}" for term in terms.values()]
            blocks.append(
                bar_chart(
                    "evidence",
                    "What drove the answer",
                    caption,
                    names=list(terms),
                    values=np.array(list(terms.values())),
                    figures=figures,
                    measure="log-odds",
                )
            )
    blocks.append(Table.of("Its contacts", "The heaviest come first.", result.table))
    return Page("One node", "", headline, lead, warnings=result.warnings, opening=[Section("", blocks)])
