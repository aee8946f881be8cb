"""Drawing a chart with matplotlib, for a paper. Neither pyplot nor its settings are touched."""

import io
import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from nodelabel.report.chart import (
    FONT_SIZE,
    LETTER_WIDTH,
    Area,
    Backdrop,
    Boxes,
    Chart,
    Key,
    Line,
    Mark,
    Points,
    Segments,
    Texts,
)
from nodelabel.report.colours import GRID, INK, MUTED

PIXELS_AN_INCH, POINTS_A_PIXEL = 96, 0.75
_PLAIN: dict[str, Any] = {"fontsize": FONT_SIZE * POINTS_A_PIXEL * 0.92, "parse_math": False, "usetex": False}


class _Figure(Figure):
    def _repr_png_(self) -> bytes:
        """Without pyplot, a notebook does not know how to show a figure."""
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=PIXELS_AN_INCH * 1.25)
        return image.getvalue()


def figure(chart: Chart) -> Figure:
    """A paper gives its own captions, so the title is only the figure's label."""
    longest = max((len(key.name) for key in chart.legend), default=0)
    columns = max(1, int(chart.width // (longest * LETTER_WIDTH + 50)))
    height = chart.height + 19 * math.ceil(len(chart.legend) / columns)
    drawn = _Figure((chart.width / PIXELS_AN_INCH, height / PIXELS_AN_INCH), dpi=200, layout="constrained")
    drawn.set_label(chart.title)
    axes = drawn.add_subplot()
    _set_up(axes, chart)
    for order, mark in enumerate(chart.marks):
        _draw(mark, axes, chart, {"zorder": 2 + order / 100, "clip_on": not chart.x.ticks})
    axes.set(xlim=(chart.x.start, chart.x.end), ylim=(chart.y.start, chart.y.end))
    if chart.sampled:
        axes.set_title(chart.sampled.replace(". ", ".\n"), loc="left", color=MUTED, **_PLAIN)
    if chart.legend:
        handles, blank = [_handle(key) for key in chart.legend], [" "] * len(chart.legend)
        legend = drawn.legend(handles, blank, loc="outside lower center", ncols=columns, frameon=False, fontsize=8)
        for text, key in zip(legend.get_texts(), chart.legend, strict=True):  # "_" and "$" mean nothing this way
            text.set(text=key.name, **_PLAIN)
    return drawn


def _set_up(axes: Axes, chart: Chart) -> None:
    if not chart.x.ticks:
        axes.set_axis_off()
        axes.set_aspect("equal")
        return
    axes.set(xscale="log" if chart.x.log else "linear", yscale="log" if chart.y.log else "linear", axisbelow=True)
    slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if chart.slanted else {}
    for axis, drawn, style in (chart.x, axes.xaxis, slant), (chart.y, axes.yaxis, {}):
        drawn.set_ticks([value for value, _ in axis.ticks], [name for _, name in axis.ticks], **_PLAIN, **style)
        drawn.set_label_text(axis.label, **_PLAIN)
        drawn.set_tick_params(length=3 * axis.grid, color=MUTED)
        if axis.grid:
            drawn.grid(color=GRID)
    axes.minorticks_off()
    for side, spine in axes.spines.items():
        spine.set(color=MUTED, visible=side in ("left", "bottom") and chart.x.grid)


def _draw(mark: Mark, axes: Axes, chart: Chart, style: dict[str, Any]) -> None:
    match mark:
        case Line():
            axes.plot(mark.x, mark.y, color=mark.colour, **_stroke(mark.dashed), **style)
        case Area():
            axes.fill(mark.x, mark.y, color=mark.colour, linewidth=0, **style)
        case Segments():
            ends = _corners(mark.x0, mark.y0, mark.x1, mark.y1)
            width = mark.width * POINTS_A_PIXEL
            axes.add_collection(LineCollection(ends, colors=mark.colour, linewidths=width, alpha=mark.opacity, **style))
        case Points():
            x, y = np.broadcast_arrays(np.asarray(mark.x), np.asarray(mark.y))
            sizes = (2 * POINTS_A_PIXEL * np.asarray(mark.radii)) ** 2
            axes.scatter(x, y, sizes, color=mark.colours, edgecolors=mark.outlines, linewidths=0.6, **style)
        case Boxes():
            corners = _corners(mark.x0, mark.y0, mark.x1, mark.y0, mark.x1, mark.y1, mark.x0, mark.y1)
            axes.add_collection(PolyCollection(corners, facecolors=mark.colours, linewidths=0, **style))
        case Texts():
            columns: list[Any] = [mark.x, mark.y, mark.right, mark.down, mark.texts, mark.colours]
            style = style | _PLAIN | {"textcoords": "offset points", "ha": mark.align, "va": "center_baseline"}
            for x, y, right, down, text, colour in zip(*np.broadcast_arrays(*columns), strict=True):
                axes.annotate(text, (x, y), (right * POINTS_A_PIXEL, -down * POINTS_A_PIXEL), color=colour, **style)
        case Backdrop():
            extent = chart.x.start, chart.x.end, chart.y.start, chart.y.end
            axes.imshow(mark.pixels, extent=extent, origin="upper", interpolation="bilinear", **style)


def _corners(*coordinates: Any) -> Any:
    """(shapes, corners, 2) from x, y, x, y and so on."""
    return np.stack(np.broadcast_arrays(*coordinates), axis=-1).reshape(-1, len(coordinates) // 2, 2)


def _stroke(dashed: bool) -> dict[str, Any]:
    return {"linestyle": "--", "linewidth": 0.9} if dashed else {"linewidth": 1.6}


def _handle(key: Key) -> Line2D:
    if key.shape in ("line", "dashes"):
        return Line2D([], [], color=key.colour, **_stroke(key.shape == "dashes"))
    return Line2D([], [], linestyle="", marker="o", color=key.colour, mec=INK if key.shape == "ring" else key.colour)
