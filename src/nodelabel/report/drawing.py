"""Steps that several charts take on their matplotlib axes."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from nodelabel.report.chart import FONT_SIZE, LETTER_WIDTH, PIXELS_AN_INCH, POINTS_A_PIXEL
from nodelabel.report.colours import ACCENT, FAINT, INK, MUTED
from nodelabel.report.text import shown

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.collections import PathCollection

DASHED: dict[str, Any] = {"color": MUTED, "linestyle": "--", "linewidth": 0.9}


def pixels(axes: Axes) -> tuple[float, float]:
    """The width and height of the whole chart."""
    width, height = np.array(axes.figure.bbox.size) * PIXELS_AN_INCH / axes.figure.dpi
    return width, height


def points(
    axes: Axes,
    x: ArrayLike,
    y: ArrayLike,
    colours: Any = ACCENT,
    radii: ArrayLike = 5,
    outlines: Any = "white",
    marker: str = "o",
) -> PathCollection:
    areas = (2 * POINTS_A_PIXEL * np.asarray(radii)) ** 2
    return axes.scatter(
        x, y, areas, marker=marker, color=colours, edgecolors=outlines, linewidths=0.6, zorder=3, clip_on=False
    )


def note(axes: Axes, text: str, x: float, y: float, right: float = 0, up: float = 0, **style: Any) -> None:
    """Text at so many pixels from a place."""
    offset, style = (right * POINTS_A_PIXEL, up * POINTS_A_PIXEL), {"ha": "center", "va": "center_baseline"} | style
    axes.annotate(text, (x, y), offset, textcoords="offset points", in_layout=False, **style)


def in_percent(*axes: Axis) -> None:
    for axis in axes:
        axis.set_major_formatter(lambda share, _: f"{100 * share:z.4g}%")


def in_numbers(*axes: Axis) -> None:
    """Written out, also on a logarithmic axis."""
    for axis in axes:
        axis.set_major_formatter(lambda value, _: f"{value / 1e6:g}M" if abs(value) >= 1e6 else f"{value:z,g}")


def name_rows(axes: Axes, names: Sequence[str]) -> None:
    """Name i is at i, from the top. A long name takes two lines where there is room, and is then cut."""
    width, height = pixels(axes)
    letters, lines = int(0.48 * width / LETTER_WIDTH), 1 + (height / len(names) >= 32)
    wrapped = [textwrap.wrap(shown(name), letters) for name in names]
    cut = ["\n".join([*own[: lines - 1], shown(" ".join(own[lines - 1 :]), letters)]).strip() for own in wrapped]
    axes.set_yticks(range(len(names)), cut, color=INK)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.grid(False, axis="y")


def name_points(axes: Axes, x: ArrayLike, y: ArrayLike, names: Sequence[str], radii: ArrayLike = 6) -> None:
    """Put each name at the nearest place that is clear of the points and of the names before, if there is one."""
    axes.figure.draw_without_rendering()  # type: ignore[union-attr]  # settles where the axes lie
    scale, places = PIXELS_AN_INCH / axes.figure.dpi, np.column_stack([x, y])
    centres, (lowest, highest) = axes.transData.transform(places) * scale, axes.bbox.get_points() * scale
    reach = np.broadcast_to(radii, len(places))
    taken = np.column_stack([centres, reach, reach])  # boxes, as centres and half sizes
    for name, place, centre, radius in zip(names, places, centres, reach, strict=True):
        half = np.array([len(name) * LETTER_WIDTH / 2, FONT_SIZE / 2 + 1])
        across, up = half + radius + 2
        shifts = [(across, 0), (-across, 0)]
        shifts += [
            (side * across, sign * (up + 14 * row)) for row in range(5) for side in (0, 1, -1) for sign in (1, -1)
        ]
        tried = centre + np.array(shifts)
        overlaps = (np.abs(tried[:, None] - taken[:, :2]) < taken[:, 2:] + half).all(axis=2).any(axis=1)
        if len(clear := np.flatnonzero(~overlaps & ((tried - half > lowest) & (tried + half < highest)).all(axis=1))):
            line = {"arrowstyle": "-", "color": FAINT, "linewidth": 0.6, "shrinkA": 0} if clear[0] > 3 else None
            note(axes, name, *place, *shifts[clear[0]], color=INK, arrowprops=line)
            taken = np.vstack([taken, [*tried[clear[0]], *half]])
