"""Charts with a bar for each of some names."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from nodelabel.core.arrays import Floats, Ints
from nodelabel.report.chart import FULL_WIDTH, HALF_WIDTH, Chart, height_of_rows
from nodelabel.report.colours import ACCENT, MUTED
from nodelabel.report.drawing import in_numbers, in_percent, name_rows
from nodelabel.report.text import percent

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_EVIDENCE, LONGEST_IN_HALF_WIDTH = 12, 60


def bar_chart(
    name: str,
    title: str,
    caption: str,
    *,
    names: Sequence[str],
    values: Floats | Ints,
    figures: Sequence[str],
    measure: str,
    colours: str | Sequence[str] = ACCENT,
    are_shares: bool = False,
) -> Chart:
    def draw(axes: Axes) -> None:
        axes.barh(range(len(names)), values, 0.64, color=colours)
        for row, (value, figure) in enumerate(zip(values, figures, strict=True)):
            axes.annotate(figure, (max(value, 0), row), (4, 0), textcoords="offset points", va="center", color=MUTED)
        name_rows(axes, names)
        axes.set_xlabel(measure)
        axes.locator_params("x", nbins=3, steps=[1, 2, 5, 10], integer=values.dtype.kind == "i")
        (in_percent if are_shares else in_numbers)(axes.xaxis)

    width = FULL_WIDTH if max(map(len, names)) > LONGEST_IN_HALF_WIDTH else HALF_WIDTH
    return Chart(name, title, caption, draw, (), width, height_of_rows(len(names)))


def evidence_chart(evidence: Mapping[str, float]) -> list[Chart]:
    """None, if the method does not weigh its evidence."""
    kept = {name: share for name, share in list(evidence.items())[:MOST_EVIDENCE] if share >= 0.005}
    if not kept:
        return []
    chart = bar_chart(
        "evidence",
        "What the answers rest on",
        "How much each kind of evidence mattered. This describes the method, and does not show a cause.",
        names=list(kept),
        values=np.array(list(kept.values())),
        figures=[percent(share) for share in kept.values()],
        measure="share of the evidence",
        are_shares=True,
    )
    return [chart]
