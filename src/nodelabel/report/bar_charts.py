"""Charts with a bar for each of some names."""

from collections.abc import Mapping, Sequence

import numpy as np

from nodelabel.core.arrays import Floats, Ints
from nodelabel.report import axes
from nodelabel.report.chart import FULL_WIDTH, HALF_WIDTH, Boxes, Chart, Colours, Mark, Texts, height_of_rows
from nodelabel.report.colours import ACCENT, MUTED
from nodelabel.report.text import percent

MOST_EVIDENCE = 12
ROOM_FOR_FIGURES = 1.14


def bar_chart(
    name: str,
    title: str,
    caption: str,
    *,
    names: Sequence[str],
    values: Floats | Ints,
    figures: Sequence[str],
    measure: str,
    colours: Colours = ACCENT,
    are_shares: bool = False,
) -> Chart:
    rows, wide = np.arange(len(names)), max(map(len, names)) > axes.LONGEST_TICK + 4
    highest = ROOM_FOR_FIGURES * float(values.max())
    whole = values.dtype.kind == "i"
    x = axes.linear(
        measure, min(0, values.min()), min(highest, 1) if are_shares else highest, percent=are_shares, whole=whole
    )
    inside = x.share(values) > 1 / ROOM_FOR_FIGURES + 0.02
    marks: list[Mark] = [
        Boxes(0, rows - 0.32, values, rows + 0.32, colours),
        Texts(
            np.maximum(values, 0),
            rows,
            figures,
            np.where(inside, "#ffffff", MUTED).tolist(),
            "left",
            np.where(inside, -40, 6),
        ),
    ]
    y = axes.categories(names, longest=80 if wide else axes.LONGEST_TICK + 4)
    return Chart(name, title, caption, x, y, marks, (), FULL_WIDTH if wide else HALF_WIDTH, height_of_rows(len(names)))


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
