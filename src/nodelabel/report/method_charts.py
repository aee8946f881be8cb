"""Methods side by side. A row is one of a comparison's, for a method that ran."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from nodelabel.core.arrays import Floats
from nodelabel.report import axes
from nodelabel.report.chart import (
    FONT_SIZE,
    FULL_WIDTH,
    HALF_WIDTH,
    LETTER_WIDTH,
    Chart,
    Key,
    Line,
    Mark,
    Points,
    Segments,
    Texts,
    height_of_rows,
)
from nodelabel.report.colours import ACCENT, FAINT, HIGHLIGHT, INK, MUTED, tint
from nodelabel.report.text import shown
from nodelabel.study.standings import ERROR, Measure, Standing

MOST_IN_HALF_WIDTH, MOST_REPEATS = 7, 50
QUICKEST = 1e-5  # seconds
_KEYS: dict[str | None, Key] = {
    "best": Key("best", ACCENT),
    "close": Key("close to the best", "#55b2e0"),
    "unclear": Key("too uncertain to call", HIGHLIGHT),
    "worse": Key("worse", "#7d8796"),
}


def _axis(measure: Measure, values: Sequence[float]) -> axes.Axis:
    label = f"{measure.name} ({'lower' if measure.sign > 0 else 'higher'} is better)"
    return axes.linear(label, min(values), max(values), percent=measure is ERROR)


def standings_chart(rows: Sequence[Standing], repeats: Mapping[str, Sequence[float]], measure: Measure) -> Chart:
    """`rows` are best first, and `repeats` has each method's value in each repeat."""
    places, means = np.arange(len(rows)), [measure.of(row) for row in rows]
    each = [repeats[row.method][:MOST_REPEATS] for row in rows]
    chance, chance_key = (rows[0].baseline_error if measure is ERROR else 0), Key("guessing", MUTED, "dashes")
    x = _axis(measure, [*np.concatenate(each), *means, chance])
    marks: list[Mark] = [
        Segments(x.start, places, x.end, places, "#f0f2f6", 1),
        Line([chance, chance], [-0.5, len(rows) - 0.5], MUTED, dashed=True),
        Points(np.concatenate(each), np.repeat(places, list(map(len, each))), tint(FAINT, 0.85), 2.8),
        Points(
            means, places, [_KEYS[row.verdict].colour for row in rows], 5.5, tips=[_tip(row, measure) for row in rows]
        ),
    ]
    y = axes.categories([f"{shown(row.method, 20)} · {measure.spell(measure.of(row))}" for row in rows])
    caption = "A large dot is a method's mean, and the small ones are its repeats. All methods saw the same splits."
    caption += f" The first {MOST_REPEATS} repeats are drawn." * (rows[0].repeats > MOST_REPEATS)
    size = (HALF_WIDTH, 320) if len(rows) <= MOST_IN_HALF_WIDTH else (FULL_WIDTH, height_of_rows(len(rows)))
    return Chart("methods", "The methods, best first", caption, x, y, marks, [*_keys(rows), chance_key], *size)


def cost_chart(rows: Sequence[Standing], measure: Measure) -> Chart:
    seconds = np.maximum([row.seconds for row in rows], QUICKEST)
    values = np.array([measure.of(row) for row in rows])
    margin = 0.04 * np.ptp(values)
    x = axes.logarithmic("seconds for one fit and its predictions", seconds.min() / 1.2, seconds.max() * 1.2)
    y = _axis(measure, [max(values.min() - margin, min(0, values.min())), min(values.max() + margin, 1)])
    order = np.argsort(seconds)
    by_speed = measure.sign * values[order]
    front = order[by_speed <= np.minimum.accumulate(by_speed)]
    caption = "Each time is the median of the repeats. No method is both quicker and better than one on the line."
    legend = [*_keys(rows), Key("the best for the time", tint(ACCENT, 0.3), "line")]
    size = (HALF_WIDTH, 320) if len(rows) <= MOST_IN_HALF_WIDTH else (FULL_WIDTH, 400)
    chart = Chart("cost", f"{measure.name[0].upper()}{measure.name[1:]} against time", caption, x, y, [], legend, *size)
    names = [shown(row.method, 24) for row in rows]
    right, down = _beside(chart, *chart.pixels(seconds, values), names)
    marks: list[Mark] = [Line(seconds[front], values[front], tint(ACCENT, 0.3))]
    far = np.abs(down) > FONT_SIZE + 2
    left, top, right_edge, bottom = chart.frame
    tip_x = seconds * (x.end / x.start) ** (0.5 * right / (right_edge - left))
    tip_y = values - (down - np.sign(down) * FONT_SIZE / 2) / (bottom - top) * (y.end - y.start)
    marks.append(Segments(seconds[far], values[far], tip_x[far], tip_y[far], FAINT, 0.8))
    marks.append(
        Points(
            seconds, values, [_KEYS[row.verdict].colour for row in rows], 5.5, tips=[_tip(row, measure) for row in rows]
        )
    )
    return replace(chart, marks=[*marks, Texts(seconds, values, names, INK, "center", right, down)])


def _beside(chart: Chart, x: Floats, y: Floats, names: Sequence[str]) -> tuple[Floats, Floats]:
    """For each name in turn, the nearest place by its point that is clear of the points and of the names before."""
    taken = [(across, up, 6.0, 6.0) for across, up in zip(x, y, strict=True)]  # centres and half sizes
    left, top, _, bottom = chart.frame
    shifts = []
    for across, up, name in zip(x, y, names, strict=True):
        half = len(name) * LETTER_WIDTH / 2
        options = [(half + 8, 0), (-half - 8, 0)]
        options += [(side * half, sign * 14 * row) for row in range(1, 5) for side in (0, 1, -1) for sign in (-1, 1)]
        centres, boxes = np.array(options) + np.array([across, up]), np.array(taken)
        overlaps = np.maximum(boxes[:, 2:] + [half, FONT_SIZE / 2 + 1] - np.abs(centres[:, None] - boxes[:, :2]), 0)
        outside = ((centres < [left + half, top - 4]) | (centres > [chart.width - half, bottom - 6])).any(axis=1)
        best = int((overlaps.prod(axis=2).sum(axis=1) + 1e4 * outside).argmin())
        taken.append((centres[best, 0], centres[best, 1], half, FONT_SIZE / 2))
        shifts.append(options[best])
    right, down = np.array(shifts, float).T
    return right, down


def _keys(rows: Sequence[Standing]) -> list[Key]:
    return list(dict.fromkeys(_KEYS[row.verdict] for row in rows))


def _tip(row: Standing, measure: Measure) -> str:
    return f"{shown(row.method)}: {measure.name} {measure.spell(measure.of(row))}, {row.seconds:.2g} s"
