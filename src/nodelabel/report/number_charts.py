"""How predicted numbers and their intervals did on hidden labels."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from nodelabel.core.arrays import Bools, Floats
from nodelabel.core.errors import counted
from nodelabel.core.wording import amount
from nodelabel.report.chart import Chart, Key, Tips
from nodelabel.report.colours import ACCENT, HIGHLIGHT, MUTED, tint
from nodelabel.report.drawing import DASHED, in_numbers, in_percent, name_rows, points
from nodelabel.report.sampling import some_of
from nodelabel.report.text import percent
from nodelabel.report.trust_charts import equal_groups, shares_by_group
from nodelabel.validation.losses import Squared

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_POINTS, MOST_RANGES = 1000, 5


def scatter_chart(truth: Floats, values: Floats, held: Bools) -> Chart:
    """`held` says whose interval held the truth."""
    rows, scale = some_of(np.arange(len(truth)), MOST_POINTS), Squared.suited_to(truth)
    least, most = min(truth[rows].min(), values[rows].min()), max(truth[rows].max(), values[rows].max())
    is_logarithmic = scale.power < 1

    def draw(axes: Axes) -> None:
        if is_logarithmic:
            for set_scale, axis in ((axes.set_xscale, axes.xaxis), (axes.set_yscale, axes.yaxis)):
                set_scale("log") if least > 0 else set_scale("symlog", linthresh=10 ** np.ceil(np.log10(scale.knee)))
                if 0 < most < 100 * least:  # too short a range for powers of ten alone
                    axis.get_major_locator().set_params(subs=(1, 2, 5))  # type: ignore[call-arg]
            axes.minorticks_off()
        else:
            axes.locator_params(nbins=4)
        axes.plot([least, most], [least, most], **DASHED, zorder=4)
        colours = np.where(held[rows], ACCENT, HIGHLIGHT).tolist()
        points(axes, values[rows], truth[rows], colours, 2.5 if len(rows) > 200 else 4, "none").set_alpha(0.6)
        axes.set(xlabel="predicted", ylabel="true")
        in_numbers(axes.xaxis, axes.yaxis)

    caption = "Each dot is a hidden number. The nearer the dashed line, the better."
    caption += " The scales are logarithmic." * is_logarithmic
    legend = [Key("within its interval", ACCENT), Key("outside it", HIGHLIGHT), Key("exact", MUTED, "dashes")]
    sampled = f"A random {len(rows):,} of {len(truth):,} are drawn." * (len(rows) < len(truth))
    return Chart("predicted", "Predicted against true", caption, draw, legend, sampled=sampled)


def interval_chart(values: Floats, held: Bools, coverage: float) -> Chart:
    group = equal_groups(values, MOST_RANGES)
    sizes, shares, low, high = shares_by_group(group, held)
    members = (values[group == own] for own in range(len(sizes)))
    names = [" to ".join(dict.fromkeys((amount(own.min()), amount(own.max())))) for own in members]
    tips = [f"{counted(size, 'intervals')}: {percent(share)} held" for size, share in zip(sizes, shares, strict=True)]

    def draw(axes: Axes) -> Tips:
        axes.axvline(coverage, **DASHED)
        axes.hlines(range(len(names)), low, high, tint(ACCENT, 0.45))
        name_rows(axes, names)
        axes.set(xlim=(np.floor(10 * min(low.min(), coverage - 0.15)) / 10, 1), ylabel="predicted value")
        axes.set_xlabel("share of intervals that held")
        axes.locator_params("x", nbins=4, steps=[1, 2, 5, 10])
        in_percent(axes.xaxis)
        return {points(axes, shares, range(len(names))): tips}

    caption = (
        "The intervals were sized on these labels as a whole. They should also hold for low and high values alike."
    )
    legend = [Key("hidden labels, with 95% interval", ACCENT), Key(f"the stated {coverage:.0%}", MUTED, "dashes")]
    return Chart("intervals", "Whether the intervals hold", caption, draw, legend)
