"""Drawing a chart as SVG, which needs no script and prints sharply."""

import base64
import struct
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from markupsafe import Markup, escape
from numpy.typing import NDArray

from nodelabel.report.chart import FONT_SIZE, Area, Backdrop, Boxes, Chart, Line, Mark, Points, Segments, Texts
from nodelabel.report.colours import FAINT, GRID, INK, MUTED

_ANCHORS = {"left": "start", "center": "middle", "right": "end"}
SEGMENTS_IN_A_PATH = 40  # one path does not darken where it crosses itself, and a huge one is slow to draw


def svg(chart: Chart) -> Markup:
    size = f'viewBox="0 0 {chart.width} {chart.height}" font-size="{FONT_SIZE}" stroke-linejoin="round"'
    marks = (element for mark in chart.marks for element in _draw(mark, chart))
    return Markup(
        "".join([f'<svg {size} role="img" aria-label="{escape(chart.title)}">', *_axes(chart), *marks, "</svg>"])
    )


def _axes(chart: Chart) -> Iterator[str]:
    left, top, right, bottom = chart.frame
    for value, name in chart.x.ticks:
        x = chart.pixels(value, chart.y.start)[0][0]
        if chart.x.grid:
            yield f'<path d="M{x:.1f} {top}V{bottom:.1f}" stroke="{GRID}"/>'
        yield _text(x + 2, bottom + 10, name, MUTED, "right", -45) if chart.slanted else _text(x, bottom + 14, name)
    for value, name in chart.y.ticks:
        y = chart.pixels(chart.x.start, value)[1][0]
        if chart.y.grid:
            yield f'<path d="M{left:.1f} {y:.1f}H{right}" stroke="{GRID}"/>'
        yield _text(left - 8, y, name, MUTED if chart.y.grid else INK, "right")
    if chart.x.ticks and chart.x.grid:
        yield f'<path d="M{left:.1f} {bottom:.1f}H{right}" stroke="{FAINT}"/>'
    if chart.x.label:
        yield _text((left + right) / 2, chart.height - 9, chart.x.label)
    if chart.y.label:
        yield _text(8, (top + bottom) / 2, chart.y.label, turn=-90)


def _draw(mark: Mark, chart: Chart) -> Iterator[str]:
    match mark:
        case Line() | Area():
            corners = " ".join(f"{x:.1f},{y:.1f}" for x, y in _each(*chart.pixels(mark.x, mark.y)))
            if isinstance(mark, Area):
                yield f'<polygon points="{corners}" fill="{mark.colour}"/>'
            else:
                stroke = 'stroke-width="1.2" stroke-dasharray="5 4"' if mark.dashed else 'stroke-width="2.2"'
                yield f'<polyline points="{corners}" fill="none" stroke="{mark.colour}" {stroke}/>'
        case Segments():
            ends = _each(*chart.pixels(mark.x0, mark.y0), *chart.pixels(mark.x1, mark.y1))
            moves = [f"M{x0:.1f} {y0:.1f} {x1:.1f} {y1:.1f}" for x0, y0, x1, y1 in ends]
            yield f'<g class="segments" stroke="{mark.colour}" stroke-width="{mark.width}" fill="none"'
            yield f' stroke-opacity="{mark.opacity:.2f}">'
            for first in range(0, len(moves), SEGMENTS_IN_A_PATH):
                yield f'<path d="{"".join(moves[first : first + SEGMENTS_IN_A_PATH])}"/>'
            yield "</g>"
        case Points():
            yield f'<g class="{"nodes" if mark.are_nodes else "points"}" stroke-width="0.9">'
            points = _each(*chart.pixels(mark.x, mark.y), mark.radii, mark.colours, mark.outlines, mark.tips)
            for x, y, radius, colour, outline, tip in points:
                yield f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius:.1f}" fill="{colour}" stroke="{outline}"'
                yield _closed("circle", tip)
            yield "</g>"
        case Boxes():
            boxes = _each(*chart.pixels(mark.x0, mark.y0), *chart.pixels(mark.x1, mark.y1), mark.colours, mark.tips)
            for x0, y0, x1, y1, colour, tip in boxes:
                yield f'<rect x="{min(x0, x1):.1f}" y="{min(y0, y1):.1f}" width="{abs(x1 - x0):.1f}"'
                yield f' height="{abs(y1 - y0):.1f}" rx="2" fill="{colour}"{_closed("rect", tip)}'
        case Texts():
            texts = _each(*chart.pixels(mark.x, mark.y), mark.right, mark.down, mark.texts, mark.colours)
            for x, y, right, down, text, colour in texts:
                yield _text(x + right, y + down, text, colour, mark.align)
        case Backdrop():
            left, top, right, bottom = chart.frame
            yield f'<image x="{left}" y="{top}" width="{right - left}" height="{bottom - top}"'
            yield ' preserveAspectRatio="none"'
            yield f' href="data:image/png;base64,{base64.b64encode(_png(mark.pixels)).decode()}"/>'


def _each(*columns: Any) -> Iterator[tuple[Any, ...]]:
    """A single value stands for all."""
    return zip(*(column.tolist() for column in np.broadcast_arrays(*columns)), strict=True)


def _closed(tag: str, tip: str) -> str:
    return f"><title>{escape(tip)}</title></{tag}>" if tip else "/>"


def _text(x: float, y: float, text: str, colour: str = MUTED, align: str = "center", turn: int = 0) -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" dy=".35em"' + f' transform="rotate({turn} {x:.1f} {y:.1f})"' * bool(turn)
    return f'<text {place} fill="{colour}" text-anchor="{_ANCHORS[align]}">{escape(text)}</text>'


def _png(pixels: NDArray[np.uint8]) -> bytes:
    """No required library writes images."""
    height, width, _ = pixels.shape
    rows = np.pad(pixels.reshape(height, -1), ((0, 0), (1, 0)))  # each begins with its filter: none
    chunks = b"IHDR" + struct.pack(">IIBBxxx", width, height, 8, 2), b"IDAT" + zlib.compress(rows.tobytes()), b"IEND"
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)
