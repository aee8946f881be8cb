"""What `compare` and `run_study` return."""

from __future__ import annotations

import pathlib
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from nodelabel.api.result import Result
from nodelabel.core.labels import Labels
from nodelabel.dataset.dataset import Dataset
from nodelabel.dataset.options import Path
from nodelabel.io.formats.output import atomic_path
from nodelabel.report.page import Page
from nodelabel.study.paper_table import SUFFIXES, PaperTable, paper_table, protocol_words, remarks_on
from nodelabel.study.split_tables import splits_table
from nodelabel.validation.lift import Curves
from nodelabel.validation.splits import Split

TASKS_BEFORE_AVERAGE = 5  # at a terminal; any more would push the average off the screen


@dataclass(eq=False, repr=False)
class Standings(Result):
    """`table` has a row for each method and task, and `repeats` one for each repeat of those."""

    repeats: pa.Table

    def paper_tables(self) -> list[PaperTable]:
        return [paper_table(self.summary, self.summary["input"])]

    def to_markdown(self) -> str:
        """The results in the shape of Tables 5 to 7 of Ali et al."""
        return "\n".join(table.to_markdown() for table in self.paper_tables())

    def to_latex(self) -> str:
        return "\n".join(table.to_latex() for table in self.paper_tables())

    def write(self, path: Path) -> list[str]:
        """As for any result; `.md` and `.tex` give the paper's shape."""
        suffix = pathlib.Path(path).suffix.lower()
        if suffix not in SUFFIXES:
            return super().write(path)
        with atomic_path(path) as partial:
            partial.write_text(self.to_markdown() if suffix == ".md" else self.to_latex(), encoding="utf-8")
        return []


@dataclass(eq=False, repr=False)
class Comparison(Standings):
    """Methods compared on one network. With a target, `curves` holds each method's ROC and lift in the first repeat."""

    dataset: Dataset
    labels: Labels
    splits: list[Split]
    curves: dict[str, Curves]

    def splits_table(self) -> pa.Table:
        """The columns node, part and repeat. Passed as `split`, it gives these results again."""
        return splits_table(self.splits, self.dataset.network.ids.take(self.labels.nodes))

    def terminal_table(self) -> pa.Table:
        table = self.paper_tables()[0].to_arrow()
        last = table.num_columns - 1
        return table.select([0, last, *range(1, last)]) if len(self.summary["tasks"]) > TASKS_BEFORE_AVERAGE else table

    def page(self) -> Page:
        from nodelabel.report.pages.standings import comparison_page

        return comparison_page(self)

    def summary_lines(self) -> list[str]:
        summary = self.summary
        return [*super().summary_lines(), f"{protocol_words(summary)}.", *_verdict(summary), *remarks_on(summary)]


@dataclass(eq=False, repr=False)
class Study(Standings):
    """Its tables begin with the columns network, labelling and train_share."""

    def paper_tables(self) -> list[PaperTable]:
        return [paper_table(setting, setting["name"]) for setting in self.summary["settings"]]

    def terminal_table(self) -> pa.Table:
        columns = [(setting["name"], setting["average"]) for setting in self.summary["settings"]]
        return PaperTable.of("", columns).to_arrow()

    def page(self) -> Page:
        from nodelabel.report.pages.standings import study_page

        return study_page(self)

    def summary_lines(self) -> list[str]:
        summary, lines = self.summary, []
        for setting in summary["settings"]:
            lines += [f"{setting['name']}: {line}" for line in [*_verdict(setting), *remarks_on(setting)]]
        counts = (
            f"Ran {summary['trials_run']:,} trials, and took {summary['trials_resumed']:,} from {summary['store']}."
        )
        return [*summary["notes"], *lines, counts]


def _verdict(summary: dict[str, Any]) -> list[str]:
    rows = summary["average"]
    best = next((row for row in rows if row["best"]), None)
    if best is None:
        ran = any(row["status"] == "ok" for row in rows)
        return ["No ranking could be judged: that takes the target and another class among the test labels."] * ran
    if summary["target"] is None:
        line = f"Lowest error: {best['method']}, {best['error']:.1%}"
        line += f" (always guessing the commonest class: {best['baseline_error']:.1%})."
    else:
        line = f"Highest AUC′: {best['method']}, {best['auc_prime']:.3f}, with ALC′k {best['alc_prime_k']:.3f}."
    tied = [row["method"] for row in rows if row["significant"] is False and row is not best]
    if tied:
        return [f"{line} Not significantly worse (†): {', '.join(tied)}."]
    return [line + " Every other method is significantly worse." * any(row["significant"] for row in rows)]
