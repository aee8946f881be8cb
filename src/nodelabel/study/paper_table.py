"""Results in the shape of Tables 5 to 7 of Ali et al., for a terminal, Markdown or LaTeX."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

import pyarrow as pa

from nodelabel.io.terminal import printable
from nodelabel.study.standings import Row

SUFFIXES = (".md", ".tex")
_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "′": "$'$",
    "†": r"$^\dagger$",
}
_LATEX |= {sign: f"${sign}$" for sign in "<>|"} | {sign: f"\\{sign}" for sign in "&%$#_{}"}
_LATEX |= {sign: f"{{{sign}}}" for sign in "[]*"}  # after the end of a row, these would be read as its options


class Cell(NamedTuple):
    text: str
    best: bool = False


@dataclass(frozen=True)
class PaperTable:
    title: str
    header: list[str]
    rows: list[list[Cell]]

    @classmethod
    def of(cls, title: str, columns: list[tuple[str, list[Row]]]) -> PaperTable:
        """A row for each method, and a column for each (name, one row for each method)."""
        methods = [row["method"] for row in columns[0][1]]
        rows = [[Cell(method), *(_headline(own[index]) for _, own in columns)] for index, method in enumerate(methods)]
        return cls(title, ["method", *(name for name, _ in columns)], rows)

    @classmethod
    def of_one_task(cls, title: str, rows: list[Row]) -> PaperTable:
        """With room to spare, the other measures are shown too."""
        if "alc_prime_k" in rows[0]:
            header, others = ["AUC′", "ALC′k", "error"], ["alc_prime_k", "error"]
        else:
            header, others = ["error %", "macro-F1", "AUC′"], ["macro_f1", "auc_prime"]
        cells = [
            [Cell(row["method"]), _headline(row)]
            + [Cell(_figure(row[name], ".3f")) for name in others]
            + [Cell(_figure(row["seconds"], ".2g" if (row["seconds"] or 0) < 10 else ".0f"))]
            for row in rows
        ]
        return cls(title, ["method", *header, "seconds"], cells)

    def to_arrow(self) -> pa.Table:
        columns = [[cell.text + "*" * cell.best for cell in column] for column in zip(*self.rows, strict=True)]
        return pa.table(columns, self.header)

    def to_markdown(self) -> str:
        def text(cell: Cell) -> str:
            escaped = re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", printable(cell.text))
            return f"**{escaped}**" if cell.best else escaped

        lines = [" | ".join(map(text, row)) for row in [list(map(Cell, self.header)), *self.rows]]
        lines.insert(1, " | ".join(["---", *["---:"] * (len(self.header) - 1)]))
        return f"{text(Cell(self.title))}\n\n" + "".join(f"| {line} |\n" for line in lines)

    def to_latex(self) -> str:
        """It needs no package."""

        def text(cell: Cell) -> str:
            escaped = "".join(_LATEX.get(sign, sign) for sign in printable(cell.text))
            return rf"\textbf{{{escaped}}}" if cell.best else escaped

        header, *rows = (" & ".join(map(text, row)) + r" \\" for row in [list(map(Cell, self.header)), *self.rows])
        opening = [r"\begin{table}", r"\centering", rf"\caption{{{text(Cell(self.title))}}}"]
        tabular = [rf"\begin{{tabular}}{{l{'r' * (len(self.header) - 1)}}}", r"\hline", header, r"\hline", *rows]
        return "\n".join([*opening, *tabular, r"\hline", r"\end{tabular}", r"\end{table}", ""])


def legend(targeted: bool, best_mark: str) -> str:
    measure = "AUC′" if targeted else "Error in percent"
    return f"{measure} (standard deviation); {best_mark} is best, † is not significantly worse."


def _headline(row: Row) -> Cell:
    if row["status"] != "ok":
        return Cell("n/a" if row["status"] == "not applicable" else "failed")
    name, scale, form = ("auc_prime", 1, ".3f") if "alc_prime_k" in row else ("error", 100, ".1f")
    text = _figure(row[name], form, scale)
    if row[f"{name}_sd"] is not None:
        text += f" ({_figure(row[f'{name}_sd'], form, scale)})"
    return Cell(text + "†" * (row["significant"] is False and not row["best"]), bool(row["best"]))


def _figure(value: float | None, form: str, scale: int = 1) -> str:
    return "" if value is None else format(value * scale, form)


def paper_table(summary: dict[str, Any], name: str) -> PaperTable:
    title = f"{name}. {protocol_words(summary)}. {legend(summary['target'] is not None, 'bold')}"
    if len(summary["tasks"]) == 1:
        return PaperTable.of_one_task(title, summary["results"])
    columns = [(task, [row for row in summary["results"] if row["task"] == task]) for task in summary["tasks"]]
    return PaperTable.of(title, [*columns, ("Avg.", summary["average"])])


def protocol_words(summary: dict[str, Any]) -> str:
    repeats = f"{summary['repeats']:,} repeat{'s' * (summary['repeats'] > 1)}"
    text = f"{summary['protocol'].title()} protocol, {repeats} on {summary['splitting']} splits"
    text += f", with {summary['train_share']:.3g} of {summary['labelled']:,} labels for training"
    return text if summary["target"] is None else f"{text}; target {summary['tasks'][0]}, k = {summary['top']:,}"


def remarks_on(summary: dict[str, Any]) -> list[str]:
    """Why methods did not run, and their warnings, each said once."""
    methods: dict[tuple[str, str], dict[str, None]] = {}
    for row in summary["results"]:
        if row["note"] or row["status"] != "ok":
            methods.setdefault((row["status"], row["note"]), {})[row["method"]] = None
    return [
        f"{', '.join(names)}{'' if status == 'ok' else f' ({status})'}: {note}"
        for (status, note), names in methods.items()
    ]
