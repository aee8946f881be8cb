"""How well rankings find a target: lift, ROC and ALC′ₖ."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from nodelabel.core.arrays import Bools, Floats
from nodelabel.report.chart import Chart, Key
from nodelabel.report.colours import ACCENT, FAINT, MUTED, series_colour, tint
from nodelabel.report.drawing import DASHED, in_numbers, in_percent, note, points
from nodelabel.report.text import shown
from nodelabel.validation.lift import Curves, alc_prime, null_standard_error

if TYPE_CHECKING:
    from matplotlib.axes import Axes

DEPTHS = 30
_CHANCE = Key("chance", MUTED, "dashes")


def lift_chart(curves: Mapping[str, Curves], target: str, k: int | None = None) -> Chart:
    first = next(iter(curves.values()))
    count, positives = int(first.selected[-1]), int(first.found[-1])

    def draw(axes: Axes) -> None:
        axes.plot([0, positives / count, 1], [0, 1, 1], color=FAINT, clip_on=False)
        _draw_curves(axes, [(own.selected / count, own.true_positive_rate) for own in curves.values()])
        axes.set(xlabel="share of the list checked", ylabel="share of the targets found")
        if k is not None and len(curves) == 1:
            found = float(np.interp(k, first.selected, first.found))
            x, y, side = k / count, found / positives, 1 if k < 0.5 * count else -1
            words, align = f"top {k:,}: {found:,.0f} of {positives:,}", "left" if side > 0 else "right"
            points(axes, x, y)
            note(axes, words, x, y, 10 * side, -14 if y > 0.1 else 8, color=ACCENT, ha=align)

    caption = f"Going down the list of hidden nodes, how soon those of {shown(target, 40)} turn up."
    return Chart("lift", "Lift", caption, draw, [*_keys(curves), Key("perfect", FAINT, "line"), _CHANCE])


def roc_chart(curves: Mapping[str, Curves]) -> Chart:
    def draw(axes: Axes) -> None:
        _draw_curves(axes, [(own.false_positive_rate, own.true_positive_rate) for own in curves.values()])
        axes.set(xlabel="false positive rate", ylabel="true positive rate")

    caption = "Targets found against false alarms. AUC′ is twice the area between the curve and chance."
    return Chart("roc", "ROC", caption, draw, [*_keys(curves), _CHANCE])


def alc_chart(scores: Floats, positive: Bools, k: int) -> Chart:
    order = np.argsort(-scores, kind="stable")  # each depth sorts again, which is then quick
    scores, positive, count = scores[order], positive[order], len(scores)
    depths = np.union1d(np.geomspace(min(10, k, count - 1), count, DEPTHS).round().astype(int), [k])
    values = np.array([alc_prime(scores, positive, depth) for depth in depths.tolist()])
    luck = np.minimum([1.96 * null_standard_error(count, int(positive.sum()), depth) for depth in depths.tolist()], 1)
    band, least = tint(FAINT, 0.45), min(values.min(), 0)

    def draw(axes: Axes) -> None:
        axes.fill_between(depths, np.maximum(-luck, least), luck, color=band, linewidth=0)
        axes.plot(depths, values, color=ACCENT, clip_on=False)
        points(axes, k, values[depths == k])
        axes.set(xscale="log", xlim=(depths[0], count), ylim=(least, 1))
        axes.set(xlabel="k, the number of hidden nodes checked", ylabel="ALC′ of the top k")
        axes.minorticks_off()
        if count < 30 * depths[0]:  # too short a range for powers of ten alone
            axes.locator_params("x", subs=(1, 2, 5))
        in_numbers(axes.xaxis)

    caption = "Lift over the top k alone: 0 is chance, and 1 is perfect. At the end of the list it equals AUC′."
    legend = [Key("ALC′k", ACCENT, "line"), Key(f"k = {k:,}", ACCENT), Key("chance, within 1.96 standard errors", band)]
    return Chart("alc", "How good the top of the list is", caption, draw, legend)


def _draw_curves(axes: Axes, curves: Sequence[tuple[Floats, Floats]]) -> None:
    """The first is drawn last, on top."""
    axes.plot([0, 1], [0, 1], **DASHED)
    for index, (x, y) in reversed(list(enumerate(curves))):
        axes.plot(x, y, color=series_colour(index), clip_on=False)
    axes.set(xlim=(0, 1), ylim=(0, 1))
    in_percent(axes.xaxis, axes.yaxis)


def _keys(curves: Mapping[str, Curves]) -> list[Key]:
    return [Key(shown(name, 28), series_colour(index), "line") for index, name in enumerate(curves)]
