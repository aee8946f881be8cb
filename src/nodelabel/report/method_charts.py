"""Methods side by side. The rows are those of the methods that could be scored, best first."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from nodelabel.report.chart import FULL_WIDTH, HALF_WIDTH, Chart, Key, Tips, height_of_rows
from nodelabel.report.colours import ACCENT, HIGHLIGHT, MUTED, tint
from nodelabel.report.drawing import DASHED, in_numbers, in_percent, name_points, name_rows, pixels, points
from nodelabel.report.text import shown
from nodelabel.study.measures import Measure
from nodelabel.study.standings import Standing

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_IN_HALF_WIDTH, MOST_REPEATS = 7, 50
QUICKEST = 1e-5  # seconds
_KEYS: dict[str | None, Key] = {
    "best": Key("best", ACCENT),
    "close": Key("close to the best", "#55b2e0"),
    "unclear": Key("too uncertain to call", HIGHLIGHT),
    "worse": Key("worse", "#7d8796"),
}


def standings_chart(rows: Sequence[Standing], repeats: Mapping[str, Sequence[float]], measure: Measure) -> Chart:
    """`repeats` has each method's value in each repeat."""
    places, means = np.arange(len(rows)), [row.value for row in rows]
    each = [repeats[row.method][:MOST_REPEATS] for row in rows]
    gaps = np.array([(row.gap_low, row.gap_high) for row in rows], float)
    low, high = np.clip(means[0] + measure.sign * gaps, *measure.bounds).T

    def draw(axes: Axes) -> Tips:
        axes.axvline(rows[0].baseline, **DASHED)
        axes.hlines(places, low, high, [tint(_KEYS[row.verdict].colour, 0.3) for row in rows], linewidth=5)
        points(axes, np.concatenate(each), np.repeat(places, list(map(len, each))), tint(MUTED, 0.7), 2.8)
        name_rows(axes, [f"{shown(row.method, 20)} · {measure.spell(row.value)}" for row in rows])
        axes.set_xlabel(_label(measure))
        axes.locator_params("x", nbins=int(pixels(axes)[0] / 110), steps=[1, 2, 5, 10])
        (in_percent if measure.in_percent else in_numbers)(axes.xaxis)
        return _draw_methods(axes, means, places, rows, measure)

    caption = "A large dot is a method's mean, and the small ones are its repeats."
    caption += " The band is the 95% interval of its gap to the best." * (len(rows) > 1)
    caption += f" The first {MOST_REPEATS} repeats are drawn." * (rows[0].repeats > MOST_REPEATS)
    size = (HALF_WIDTH, 320) if len(rows) <= MOST_IN_HALF_WIDTH else (FULL_WIDTH, height_of_rows(len(rows)))
    legend = [*_keys(rows), Key("guessing", MUTED, "dashes")]
    return Chart("methods", "The methods, best first", caption, draw, legend, *size)


def cost_chart(rows: Sequence[Standing], measure: Measure) -> Chart:
    seconds, values = np.maximum([row.seconds for row in rows], QUICKEST), np.array([row.value for row in rows])
    order = np.argsort(seconds)
    by_speed = measure.sign * values[order]
    front, line = order[by_speed <= np.minimum.accumulate(by_speed)], tint(ACCENT, 0.3)

    def draw(axes: Axes) -> Tips:
        axes.plot(seconds[front], values[front], color=line)
        tips = _draw_methods(axes, seconds, values, rows, measure)
        axes.set(xscale="log", xlim=(seconds.min() / 3.3, seconds.max() * 3.3), ymargin=0.12)
        axes.set(xlabel="seconds to fit and predict", ylabel=_label(measure))
        axes.minorticks_off()
        in_numbers(axes.xaxis)
        (in_percent if measure.in_percent else in_numbers)(axes.yaxis)
        name_points(axes, seconds, values, [shown(row.method, 24) for row in rows])
        return tips

    caption = "Each time is the median of the repeats. No method is both quicker and better than one on the line."
    legend = [*_keys(rows), Key("the best for the time", line, "line")]
    size = (HALF_WIDTH, 320) if len(rows) <= MOST_IN_HALF_WIDTH else (FULL_WIDTH, 400)
    return Chart("cost", f"{measure.title} against time", caption, draw, legend, *size)


def _draw_methods(axes: Axes, x: ArrayLike, y: ArrayLike, rows: Sequence[Standing], measure: Measure) -> Tips:
    tips = [f"{shown(row.method)}: {measure.name} {measure.spell(row.value)}, {row.seconds:.2g} s" for row in rows]
    return {points(axes, x, y, [_KEYS[row.verdict].colour for row in rows], 5.5): tips}


def _label(measure: Measure) -> str:
    return f"{measure.name} ({'lower' if measure.sign > 0 else 'higher'} is better)"


def _keys(rows: Sequence[Standing]) -> list[Key]:
    return list(dict.fromkeys(_KEYS[row.verdict] for row in rows))
