"""Drawing a chart with matplotlib: as a figure for a paper, or as SVG for a page. pyplot is never touched."""

import io
import math
import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from xml.etree import ElementTree

import matplotlib
import numpy as np
from markupsafe import Markup, escape
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from nodelabel.report.chart import FONT_SIZE, LETTER_WIDTH, PIXELS_AN_INCH, POINTS_A_PIXEL, Chart, Key
from nodelabel.report.colours import FAINT, GRID, INK, MUTED
from nodelabel.report.drawing import DASHED, name_points, points

_STYLE = {
    "font.size": FONT_SIZE * POINTS_A_PIXEL,
    "text.parse_math": False,  # "$" and "_" in a class's name mean nothing
    "text.usetex": False,
    "lines.linewidth": 1.6,
    "axes.labelcolor": MUTED,
    "axes.edgecolor": FAINT,
    "axes.axisbelow": True,
    **{f"axes.spines.{side}": False for side in ("top", "right", "left")},
}
_SETTINGS = threading.Lock()  # matplotlib's are global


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
    with _new_axes(chart.width, chart.height + 19 * math.ceil(len(chart.legend) / columns), {}) as (drawn, axes):
        drawn.set_label(chart.title)
        if chart.sampled:
            axes.set_title(chart.sampled.replace(". ", ".\n"), loc="left", color=MUTED, fontsize="medium")
        if chart.legend:
            handles, blank = [_handle(key) for key in chart.legend], [" "] * len(chart.legend)
            legend = drawn.legend(handles, blank, loc="outside lower center", ncols=columns, frameon=False)
            for text, key in zip(legend.get_texts(), chart.legend, strict=True):  # or one that begins "_" is dropped
                text.set_text(key.name)
        chart.draw(axes)
        if dots := chart.dots:
            for marker, which, scale in (("o", ~dots.diamonds, 1), ("D", dots.diamonds, 0.7)):
                if which.any():
                    x, y, radii, colours, outlines = (np.array(part)[which] for part in dots[:5])
                    points(axes, x, y, colours, scale * radii, outlines, marker)
            if dots.names:
                name_points(axes, dots.x, dots.y, dots.names, dots.radii)
    return drawn


def svg(chart: Chart, width: int) -> Markup:
    """The elements of an SVG in pixels, whatever the user's matplotlib settings. The page adds the legend and dots."""
    settings: dict[str, Any] = {key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"}
    settings |= {"svg.fonttype": "none", "svg.hashsalt": f"{chart.name} {width}"}
    text, tips = io.StringIO(), list[str]()
    with _new_axes(width, chart.height, settings) as (drawn, axes), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")  # the browser's fonts are used
        if chart.dots:
            drawn.set_layout_engine("none")
            axes.set_position((0, 0, 1, 1))
        for marks, own in (chart.draw(axes) or {}).items():
            marks.set_urls([str(len(tips) + index) for index in range(len(own))])
            tips += own
        drawn.savefig(text, format="svg", transparent=True)
    drawing = ElementTree.fromstring(text.getvalue()).find("{*}g")
    assert drawing is not None
    return Markup(f'<g class="nl-drawing" transform="scale({1 / POINTS_A_PIXEL:.5f})">{_inline(drawing, tips)}</g>')


@contextmanager
def _new_axes(width: int, height: int, settings: dict[str, Any]) -> Iterator[tuple[Figure, Axes]]:
    with _SETTINGS, matplotlib.rc_context(settings | _STYLE):  # type: ignore[arg-type]
        drawn = _Figure((width / PIXELS_AN_INCH, height / PIXELS_AN_INCH), dpi=200, layout="constrained")
        axes = drawn.add_subplot()
        axes.tick_params(which="both", length=0, pad=5, labelcolor=MUTED, labelsize=FONT_SIZE * POINTS_A_PIXEL)
        axes.grid(color=GRID)
        yield drawn, axes


def _inline(element: ElementTree.Element, tips: list[str]) -> str:
    """As part of a page: in the page's font, with tips for links, and without what would only make it long."""
    tag, inner = element.tag.partition("}")[2], "".join(_inline(child, tips) for child in element)
    attributes = {name.rpartition("}")[2]: value for name, value in element.items() if name != "clip-path"}
    if tag == "a":
        return f"<g><title>{escape(tips[int(attributes['href'])])}</title>{inner}</g>"
    if tag == "g" and "transform" not in attributes:
        return inner
    if tag == "clipPath":
        return ""
    if "d" in attributes:
        attributes["d"] = " ".join(re.sub(r"(\.\d\d)\d+", r"\1", attributes["d"]).split())
    if "style" in attributes:
        attributes["style"] = re.sub(r"(font|image-rendering)[^;]*;? ?", "", attributes["style"])
    written = "".join(f' {name}="{escape(value)}"' for name, value in attributes.items())
    return f"<{tag}{written}>{escape((element.text or '').strip())}{inner}</{tag}>"


def _handle(key: Key) -> Line2D:
    if key.shape == "dashes":
        return Line2D([], [], **DASHED)
    if key.shape == "line":
        return Line2D([], [], color=key.colour)
    fill, outline = "white" if key.shape == "hollow" else key.colour, INK if key.shape == "ring" else key.colour
    return Line2D([], [], linestyle="", marker="D" if key.shape == "diamond" else "o", color=fill, mec=outline)
