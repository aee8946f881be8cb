"""Reports that are a summary and a table."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from nodelabel.core.errors import counted
from nodelabel.methods.wording import spoken
from nodelabel.report.bar_charts import bar_chart
from nodelabel.report.chart import Chart
from nodelabel.report.page import Page, Section, Table
from nodelabel.report.pages.common import accuracy_stats, accuracy_verdict, input_facts
from nodelabel.report.text import file_name, percent, shown

if TYPE_CHECKING:
    from nodelabel.api.advice import Advice
    from nodelabel.api.explanation import Explanation
    from nodelabel.results.result import Result

CLASSES_LISTED = 6


def plain_page(result: Result) -> Page:
    source = file_name(result.summary["input"]) if "input" in result.summary else ""
    table = Table.of("The table", "", result.table)
    return Page(
        "Result", source, counted(len(result), "rows"), opening=[Section("", [table])], notes=result.summary_lines()
    )


def advice_page(result: Advice) -> Page:
    summary = result.summary
    if "disputed" in summary:
        kind, title = "Audit of labels", "The labels, most doubtful first"
        headline = f"The network suggests another class for {summary['disputed']:,} of {counted(len(result), 'labels')}"
        lead = "Each label was hidden and predicted. A dispute is only a reason to check: the method also errs."
        caption = "The score is 1 less the probability that the given label got while it was hidden."
    else:
        kind, title = "What to label next", "The nodes, most useful first"
        headline = f"{counted(len(result), 'nodes')} to label next"
        lead, caption = (
            "These are doubtful themselves, and close to other doubtful nodes.",
            "The score only orders them.",
        )
    return Page(
        kind,
        file_name(summary["input"]),
        headline,
        lead,
        accuracy_verdict(summary["accuracy_interval"], summary["baseline_accuracy"], summary["warnings"]),
        accuracy_stats(summary["estimated_accuracy"], summary["accuracy_interval"], summary["baseline_accuracy"]),
        summary["warnings"],
        opening=[Section("", [Table.of(title, caption, result.table)])],
        facts=input_facts(result.overview, method=summary["method"], seed=summary["seed"]),
        notes=summary["notes"],
    )


def explanation_page(result: Explanation) -> Page:
    summary = result.summary
    node, label = shown(summary["node"], 80), shown(spoken(summary["label"]), 80)
    blocks: list[Chart | Table] = []
    if summary["known"]:
        headline, lead = f"Node {node} is labelled {label}", "So it was not predicted."
    else:
        headline = (
            f"Node {node} is predicted to be {label}, with {percent(summary['confidence'])} confidence"
            if label
            else f"Node {node} is unanswered"
        )
        lead = f"Why: {shown(summary['reason'], 1000)}."
        names, chances = zip(
            *sorted(summary["probabilities"].items(), key=lambda item: -item[1])[:CLASSES_LISTED], strict=True
        )
        figures = [percent(chance) for chance in chances]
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
        if terms := summary["log_odds"]:
            caption = (
                f"What each kind of evidence adds to the log-odds of {shown(names[0], 40)} over {shown(names[1], 40)}."
            )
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
    return Page("One node", "", headline, lead, warnings=summary["warnings"], opening=[Section("", blocks)])
