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

MOST_SHARES, LONGEST_IN_HALF_WIDTH = 12, 60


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
    caption = "How much each kind of evidence mattered. This describes the method, and does not show a cause."
    kept = {name: share for name, share in evidence.items() if share >= 0.005}
    return shares_chart("evidence", "What the answers rest on", caption, kept, "share of the evidence")


def drift_chart(drift: Mapping[str, float]) -> list[Chart]:
    caption = "For each column, the share of its values that would have to change to look as they did at the fit."
    return shares_chart("drift", "How far the data has drifted", caption, drift, "share that has moved")


def shares_chart(name: str, title: str, caption: str, shares: Mapping[str, float], measure: str) -> list[Chart]:
    """Of the largest shares, if there are any."""
    names = sorted(shares, key=lambda own: -shares[own])[:MOST_SHARES]
    values, figures = np.array([shares[own] for own in names]), [percent(shares[own]) for own in names]
    if not names:
        return []
    return [
        bar_chart(name, title, caption, names=names, values=values, figures=figures, measure=measure, are_shares=True)
    ]
