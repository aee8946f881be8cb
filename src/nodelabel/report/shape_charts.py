"""The shape of a network, and how regular its labels are."""

from collections.abc import Sequence

import numpy as np

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.errors import counted
from nodelabel.report import axes
from nodelabel.report.bar_charts import bar_chart
from nodelabel.report.chart import Chart, Key, Line, Mark, Points, Segments, height_of_rows
from nodelabel.report.colours import ACCENT, FAINT, INK
from nodelabel.report.text import percent

MOST_CLASSES, MOST_COMPONENTS, MOST_DEGREES = 40, 8, 60


def degree_chart(degrees: Ints) -> Chart:
    counts = np.bincount(degrees)
    at_least, present = counts[::-1].cumsum()[::-1], np.flatnonzero(counts[1:]) + 1
    if len(present) > MOST_DEGREES:
        present = present[
            np.unique(
                present.searchsorted(np.geomspace(present[0], present[-1], MOST_DEGREES)).clip(max=len(present) - 1)
            )
        ]
    tips = [f"{counted(at_least[degree], 'nodes')} with {degree:,} or more" for degree in present]
    marks: list[Mark] = [Line(present, at_least[present]), Points(present, at_least[present], radii=3.2, tips=tips)]
    x, y = (
        axes.logarithmic("contacts", 1, present[-1]),
        axes.logarithmic("nodes with at least so many", 1, len(degrees)),
    )
    caption = "Both scales are logarithmic. A long, straight slope means that a few hubs hold many of the links."
    return Chart("degrees", "How many contacts nodes have", caption, x, y, marks)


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
    marks: list[Mark] = [
        Segments(measured, rows, by_chance, rows, FAINT, 2),
        Points(by_chance, rows, "#ffffff", 4, INK, [f"{percent(share, 1)} by chance" for share in by_chance]),
        Points(measured, rows, ACCENT, 5, tips=[percent(share, 1) for share in measured]),
    ]
    x = axes.linear(
        "weight that leaves the class, as a share of all", 0, max(measured.max(), by_chance.max()), percent=True
    )
    caption = f"A class that lies to the left of chance keeps to itself.{remark}"
    y, legend = (
        axes.categories([classes[code] for code in kept]),
        [Key("measured", ACCENT), Key("by chance", "#ffffff", "ring")],
    )
    return Chart(
        "irregularity", "The irregularity of each class", caption, x, y, marks, legend, height=height_of_rows(len(kept))
    )


def _largest(counts: Ints) -> tuple[Ints, str]:
    kept = np.argsort(-counts, kind="stable")[:MOST_CLASSES]
    return kept, f" These are the {len(kept)} largest of {len(counts):,} classes." * (len(kept) < len(counts))
