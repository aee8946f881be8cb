"""The report of `predict` for numbers and for several labels a node."""

from __future__ import annotations

from typing import TYPE_CHECKING

from nodelabel.core.errors import counted
from nodelabel.report.bar_charts import evidence_chart
from nodelabel.report.page import Page, Section
from nodelabel.report.pages.common import input_facts, trust_stats, trust_verdict
from nodelabel.report.table import Table
from nodelabel.report.text import file_name

if TYPE_CHECKING:
    from nodelabel.results.prediction import Prediction


def table_page(result: Prediction) -> Page:
    outcome = result.outcome
    table = result.table.select([name for name in result.table.column_names if not name.startswith("p_")])
    return Page(
        "Predictions",
        file_name(outcome.overview.input),
        outcome.scope or f"{counted(outcome.predicted, 'nodes')} predicted",
        f"The method learned from {counted(outcome.labelled, 'known labels')}.",
        trust_verdict(outcome),
        trust_stats(outcome),
        outcome.warnings,
        opening=[Section("", [Table.of("The predictions", "", table)])],
        sections=[Section("How far to trust it", evidence_chart(outcome.evidence))],
        facts=input_facts(outcome.overview, method=outcome.method, seed=outcome.seed),
        notes=outcome.overview.notes,
    )
