"""Results in the shape of Tables 5 to 7 of Ali et al., for a terminal, Markdown or LaTeX."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, replace
from typing import NamedTuple

import pyarrow as pa

from nodelabel.io.terminal import printable
from nodelabel.study.measures import HEADINGS, Measure
from nodelabel.study.standings import Standing

SUFFIXES = (".md", ".tex")
_MARKS: dict[str | None, str] = {"close": "†", "unclear": "?"}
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
    def of(cls, title: str, columns: list[tuple[str, list[Standing]]]) -> PaperTable:
        """A row for each method, and a column for each (name, standings). A method that did not run there is blank."""
        cells = [{row.method: _headline(row) for row in own} for _, own in columns]
        methods = dict.fromkeys(method for own in cells for method in own)
        rows = [[Cell(method), *(own.get(method, Cell("")) for own in cells)] for method in methods]
        return cls(title, ["method", *(name for name, _ in columns)], rows)

    @classmethod
    def of_one_task(cls, title: str, rows: list[Standing]) -> PaperTable:
        """With room to spare, the other measures are shown too."""
        measure = rows[0].measure
        first, others = measure.name + " %" * measure.in_percent, [HEADINGS.get(key, key) for key in measure.others]
        cells = [
            [Cell(row.method), _headline(row), Cell(row.gap_in_words())]
            + [_figure(row.figures[key], ".3f") for key in measure.others]
            + [_figure(row.seconds, ".2g" if row.seconds < 10 else ".0f")]
            for row in rows
        ]
        return cls(title, ["method", first, "gap (95% interval)", *others, "seconds"], cells)

    def led_by(self, methods: list[str]) -> PaperTable:
        """With the rows of these methods first, in that order."""
        places = {method: place for place, method in enumerate(methods)}
        return replace(self, rows=sorted(self.rows, key=lambda row: places.get(row[0].text, len(places))))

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


def legend(measure: Measure, best_mark: str = "bold") -> str:
    return (
        f"{measure.title}{' in percent' * measure.in_percent} (standard deviation); {best_mark} is best, "
        f"† is shown to be {measure.closeness}, ? is too uncertain to call, and the rest are worse."
    )


def _headline(row: Standing) -> Cell:
    if row.status != "ok":
        return Cell("n/a" if row.status == "not applicable" else "failed")
    measure = row.measure
    deviation = measure.figure(row.figures[f"{measure.key}_sd"])
    text = measure.figure(row.value) + f" ({deviation})" * bool(deviation) + _MARKS.get(row.verdict, "")
    return Cell(text, bool(row.best))


def _figure(value: float, form: str) -> Cell:
    return Cell("" if math.isnan(value) else format(value, form))
