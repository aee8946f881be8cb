"""A chart: its words, its legend, and a function that draws it on matplotlib axes. Sizes are in pixels."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

from nodelabel.core.arrays import Bools, Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.collections import Collection

PHONE_WIDTH, HALF_WIDTH, FULL_WIDTH = 340, 500, 1060
PIXELS_AN_INCH, POINTS_A_PIXEL = 96, 0.75
FONT_SIZE, LETTER_WIDTH = 12, 7
Tips: TypeAlias = "Mapping[Collection, Sequence[str]]"
"""What a page says when the pointer rests on each mark of a collection."""


class Key(NamedTuple):
    """An entry of a legend."""

    name: str
    colour: str
    shape: Literal["dot", "ring", "hollow", "diamond", "line", "dashes"] = "dot"


class Dots(NamedTuple):
    """The nodes of a map. They are apart from its drawing, as a page lets the reader choose among them."""

    x: Floats
    y: Floats  # from the top
    radii: Floats
    colours: Sequence[str]
    outlines: Sequence[str]
    diamonds: Bools  # the others are round
    names: Sequence[str]  # empty where there are too many to print


@dataclass(frozen=True)
class Chart:
    name: str  # its key among a result's figures
    title: str
    caption: str
    draw: Callable[[Axes], Tips | None]
    legend: Sequence[Key] = ()
    width: int = HALF_WIDTH
    height: int = 320
    shrinks: bool = True  # whether it can be drawn at the width of a phone; if not, it scrolls
    sampled: str = ""  # what was left out; unlike the caption, a figure says it too
    dots: Dots | None = None


def height_of_rows(count: int) -> int:
    """For a chart with a row for each of some names."""
    return 56 + count * (32 if count <= 12 else 22 if count <= 20 else 17)
