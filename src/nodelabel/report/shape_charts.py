"""The shape of a network, and how regular its labels are."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.errors import counted
from nodelabel.report.bar_charts import bar_chart
from nodelabel.report.chart import Chart, Key, Tips, height_of_rows
from nodelabel.report.colours import ACCENT, FAINT, INK
from nodelabel.report.drawing import in_numbers, in_percent, name_rows, points
from nodelabel.report.text import percent

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_CLASSES, MOST_COMPONENTS, MOST_DEGREES = 40, 8, 60


def degree_chart(degrees: Ints) -> Chart:
    counts = np.bincount(degrees)
    at_least, present = counts[::-1].cumsum()[::-1], np.flatnonzero(counts[1:]) + 1
    if len(present) > MOST_DEGREES:
        spaced = present.searchsorted(np.geomspace(present[0], present[-1], MOST_DEGREES))
        present = present[np.unique(spaced.clip(max=len(present) - 1))]
    tips = [f"{counted(at_least[degree], 'nodes')} with {degree:,} or more" for degree in present]

    def draw(axes: Axes) -> Tips:
        axes.loglog(present, at_least[present], color=ACCENT)
        axes.set(xlim=(1, max(1.2 * present[-1], 10)), ylim=(1, max(1.2 * len(degrees), 10)))
        axes.set(xlabel="contacts", ylabel="nodes with at least so many")
        axes.minorticks_off()
        in_numbers(axes.xaxis, axes.yaxis)
        return {points(axes, present, at_least[present], radii=3.2): tips}

    caption = "Both scales are logarithmic. A long, straight slope means that a few hubs hold many of the links."
    return Chart("degrees", "How many contacts nodes have", caption, draw)


def components_chart(components: Ints) -> Chart:
    sizes = np.sort(np.bincount(components))[::-1]
    names = ["largest", *(f"no. {place}" for place in range(2, min(len(sizes), MOST_COMPONENTS) + 1))]
    if len(sizes) > MOST_COMPONENTS:
        names.append(counted(len(sizes) - MOST_COMPONENTS, "others"))
        sizes = np.append(sizes[:MOST_COMPONENTS], sizes[MOST_COMPONENTS:].sum())
    caption = "No path leads from one component to another, so labels cannot spread between them."
    figures = [f"{size:,}" for size in sizes]
    return bar_chart("components", "Components", caption, names=names, values=sizes, figures=figures, measure="nodes")


def class_size_chart(classes: Sequence[str], counts: Ints, colours: Sequence[str]) -> Chart:
    kept, remark = _largest(counts)
    return bar_chart(
        "classes",
        "The size of each class",
        f"Among the nodes with a label.{remark}",
        names=[classes[code] for code in kept],
        values=counts[kept],
        figures=[f"{count:,}" for count in counts[kept]],
        measure="nodes",
        colours=[colours[code] for code in kept],
    )


def irregularity_chart(classes: Sequence[str], counts: Ints, measured: Floats, by_chance: Floats) -> Chart:
    kept, remark = _largest(counts)
    rows, measured, by_chance = np.arange(len(kept)), measured[kept], by_chance[kept]

    def draw(axes: Axes) -> Tips:
        axes.hlines(rows, measured, by_chance, FAINT)
        rings, dots = points(axes, by_chance, rows, "white", 4, INK), points(axes, measured, rows)
        name_rows(axes, [classes[code] for code in kept])
        axes.set_xlim(left=0)
        axes.set_xlabel("irregularity")
        axes.locator_params("x", nbins=4, steps=[1, 2, 5, 10])
        in_percent(axes.xaxis)
        by_chance_tips = [f"{percent(share, 1)} by chance" for share in by_chance]
        return {rings: by_chance_tips, dots: [percent(share, 1) for share in measured]}

    caption = f"The weight that leaves a class, as a share of all. A class left of chance keeps to itself.{remark}"
    legend = [Key("measured", ACCENT), Key("by chance", "#ffffff", "ring")]
    title = "The irregularity of each class"
    return Chart("irregularity", title, caption, draw, legend, height=height_of_rows(len(kept)))


def _largest(counts: Ints) -> tuple[Ints, str]:
    kept = np.argsort(-counts, kind="stable")[:MOST_CLASSES]
    return kept, f" These are the {len(kept)} largest of {len(counts):,} classes." * (len(kept) < len(counts))
