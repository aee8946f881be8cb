"""How well rankings find a target: lift, ROC and ALC′ₖ."""

from collections.abc import Mapping

import numpy as np

from nodelabel.core.arrays import Bools, Floats, Ints
from nodelabel.report import axes
from nodelabel.report.chart import Area, Chart, Key, Line, Mark, Points, Texts
from nodelabel.report.colours import ACCENT, FAINT, MUTED, series_colour, tint
from nodelabel.report.text import shown
from nodelabel.validation.lift import Curves, alc_prime, null_standard_error

MOST_CORNERS = 400
DEPTHS = 30
_CHANCE = Key("chance", MUTED, "dashes")


def lift_chart(curves: Mapping[str, Curves], target: str, k: int | None = None) -> Chart:
    first = next(iter(curves.values()))
    count, positives = int(first.selected[-1]), int(first.found[-1])
    lines = {name: (own.selected / count, own.true_positive_rate) for name, own in curves.items()}
    marks: list[Mark] = [Line([0, positives / count, 1], [0, 1, 1], FAINT), *_lines(lines)]
    if k is not None and len(curves) == 1:
        found = float(np.interp(k, first.selected, first.found))
        x, y, on_the_left = k / count, found / positives, k < 0.6 * count
        words = [f"top {k:,}: {found:,.0f} of {positives:,}"]
        beside = Texts(
            x, y, words, ACCENT, "left" if on_the_left else "right", 10 if on_the_left else -10, 14 if y > 0.1 else -8
        )
        marks += [Points(x, y, radii=5), beside]
    caption = f"Going down the list of hidden nodes, how soon those of {shown(target, 40)} turn up."
    x_axis, y_axis = axes.shares("share of the list checked"), axes.shares("share of the targets found")
    return Chart(
        "lift", "Lift", caption, x_axis, y_axis, marks, [*_keys(curves), Key("perfect", FAINT, "line"), _CHANCE]
    )


def roc_chart(curves: Mapping[str, Curves]) -> Chart:
    lines = {name: (own.false_positive_rate, own.true_positive_rate) for name, own in curves.items()}
    caption = "Targets found against false alarms. AUC′ is twice the area between the curve and chance."
    x, y = axes.shares("false positive rate"), axes.shares("true positive rate")
    return Chart("roc", "ROC", caption, x, y, _lines(lines), [*_keys(curves), _CHANCE])


def alc_chart(scores: Floats, positive: Bools, k: int) -> Chart:
    order = np.argsort(-scores, kind="stable")  # each depth sorts again, which is then quick
    scores, positive, count = scores[order], positive[order], len(scores)
    depths = np.union1d(np.geomspace(min(10, k), count, DEPTHS).round().astype(int), [k])
    values = np.array([alc_prime(scores, positive, depth) for depth in depths.tolist()])
    luck = np.minimum([1.96 * null_standard_error(count, int(positive.sum()), depth) for depth in depths.tolist()], 1)
    x = axes.logarithmic("k, the number of hidden nodes checked", depths[0], count)
    y = axes.linear("ALC′ of the top k", min(values.min(), 0), 1)
    band = tint(FAINT, 0.45)
    marks: list[Mark] = [
        Area(np.append(depths, depths[::-1]), np.append(luck, np.maximum(-luck[::-1], y.start)), band),
        Line(depths, values),
        Points(k, values[depths == k], radii=5, tips=f"k = {k:,}"),
    ]
    caption = "Lift over the top k alone: 0 is chance, and 1 is perfect. At the end of the list it equals AUC′."
    legend = [Key("ALC′k", ACCENT, "line"), Key(f"k = {k:,}", ACCENT), Key("chance, within 1.96 standard errors", band)]
    return Chart("alc", "How good the top of the list is", caption, x, y, marks, legend)


def _lines(lines: Mapping[str, tuple[Floats, Floats]]) -> list[Mark]:
    """The first is drawn last, on top."""
    drawn = [
        Line(x[_corners(x, y)], y[_corners(x, y)], series_colour(index)) for index, (x, y) in enumerate(lines.values())
    ]
    return [Line([0, 1], [0, 1], MUTED, dashed=True), *reversed(drawn)]


def _corners(x: Floats, y: Floats) -> Ints:
    """Evenly spaced along the curve, so that its steep start keeps its shape."""
    after = (x + y).searchsorted(np.linspace(0, 2, MOST_CORNERS)).clip(1, len(x) - 1)
    return np.union1d(after - 1, after)


def _keys(curves: Mapping[str, Curves]) -> list[Key]:
    return [Key(shown(name, 28), series_colour(index), "line") for index, name in enumerate(curves)]
