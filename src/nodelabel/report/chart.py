"""What a chart shows, said once. `svg` draws it on a page, and `figures` with matplotlib.

Places are in the units of the axes, and sizes in pixels.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nodelabel.core.arrays import Floats
from nodelabel.report.axes import Axis
from nodelabel.report.colours import ACCENT, INK

HALF_WIDTH, FULL_WIDTH = 500, 1060
FONT_SIZE, LETTER_WIDTH = 12, 6.7
Colours: TypeAlias = str | Sequence[str]


@dataclass(frozen=True)
class Line:
    x: ArrayLike
    y: ArrayLike
    colour: str = ACCENT
    dashed: bool = False


@dataclass(frozen=True)
class Area:
    """A polygon."""

    x: ArrayLike
    y: ArrayLike
    colour: str


@dataclass(frozen=True)
class Segments:
    x0: ArrayLike
    y0: ArrayLike
    x1: ArrayLike
    y1: ArrayLike
    colour: str = ACCENT
    width: float = 1.5
    opacity: float = 1


@dataclass(frozen=True)
class Points:
    x: ArrayLike
    y: ArrayLike
    colours: Colours = ACCENT
    radii: ArrayLike = 4
    outlines: Colours = "#ffffff"
    tips: Sequence[str] | str = ""
    are_nodes: bool = False  # the page lets the reader choose among these


@dataclass(frozen=True)
class Boxes:
    x0: ArrayLike
    y0: ArrayLike
    x1: ArrayLike
    y1: ArrayLike
    colours: Colours = ACCENT
    tips: Sequence[str] | str = ""


@dataclass(frozen=True)
class Texts:
    x: ArrayLike
    y: ArrayLike
    texts: Sequence[str]
    colours: Colours = INK
    align: Literal["left", "center", "right"] = "center"
    right: ArrayLike = 0
    down: ArrayLike = 0


@dataclass(frozen=True)
class Backdrop:
    """An image that fills the frame: (rows from the top, columns, red green blue)."""

    pixels: NDArray[np.uint8]


Mark: TypeAlias = Line | Area | Segments | Points | Boxes | Texts | Backdrop


class Key(NamedTuple):
    """An entry of a legend."""

    name: str
    colour: str
    shape: Literal["dot", "ring", "line", "dashes"] = "dot"


class Frame(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True)
class Chart:
    name: str  # its key among a result's figures
    title: str
    caption: str
    x: Axis
    y: Axis
    marks: Sequence[Mark]
    legend: Sequence[Key] = ()
    width: int = HALF_WIDTH
    height: int = 320
    sampled: str = ""  # what was left out; unlike the caption, a figure says it too

    @property
    def slanted(self) -> bool:
        """Whether the names along the bottom are too long to stand side by side."""
        return (
            not self.x.grid and len(self.x.ticks) * (self.x.longest_tick + 1) * LETTER_WIDTH > self.width - self._left
        )

    @property
    def _left(self) -> float:
        return self.y.longest_tick * LETTER_WIDTH + 12 + 20 * bool(self.y.label)

    @cached_property
    def frame(self) -> Frame:
        if not self.x.ticks:
            return Frame(0, 0, self.width, self.height)
        below = 24 + 20 * bool(self.x.label) + self.slanted * 0.7 * LETTER_WIDTH * self.x.longest_tick
        return Frame(self._left, 10, self.width - 24, self.height - below)

    def pixels(self, x: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
        left, top, right, bottom = self.frame
        across, up = np.broadcast_arrays(np.atleast_1d(self.x.share(x)), self.y.share(y))
        return left + across * (right - left), bottom + up * (top - bottom)


def height_of_rows(count: int) -> int:
    """For a chart with a row for each of some names."""
    return 56 + count * (32 if count <= 8 else 22 if count <= 20 else 17)
