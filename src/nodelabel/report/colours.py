"""The colours of charts and classes."""

import colorsys

import numpy as np

from nodelabel.core.arrays import Floats, Ints

INK, MUTED, FAINT, GRID = "#1c2430", "#5d6878", "#b4bcc8", "#e8ebf0"
ACCENT, HIGHLIGHT, ALARM = "#2f62c4", "#e8912d", "#d1403f"
MOST_COLOURS = 48
LOW_TO_HIGH = ("#46287c", "#3465a4", "#1f9e89", "#7cc350", "#ecc416")
OTHER_KINDS = ("#4a5568", "#b79c78", "#8fb3b0", "#b9a0c4")  # duller than any class
_FIRST = (ACCENT, HIGHLIGHT, "#1f9e89", "#c8467c", "#7d5bc7", "#55b2e0", "#93a832", "#96603a", "#ddbb2e", "#28465e")
_GOLDEN_TURN = 0.381966


def series_colour(index: int) -> str:
    """Ten chosen colours, then hues that each fall far from those before."""
    if index < len(_FIRST):
        return _FIRST[index]
    lightness, saturation = ((0.68, 0.7), (0.34, 0.6), (0.52, 0.62))[index % 3]
    return _hex(255 * np.array(colorsys.hls_to_rgb((0.18 + index * _GOLDEN_TURN) % 1, lightness, saturation)))


def class_colours(counts: Ints) -> list[str]:
    """The largest classes get the clearest colours. Beyond `MOST_COLOURS`, classes are grey."""
    places = np.argsort(np.argsort(-counts, kind="stable"))
    return [series_colour(place) if place < MOST_COLOURS else FAINT for place in places]


def channels(colour: str) -> Floats:
    return np.array(list(bytes.fromhex(colour[1:])), float)


def tint(colour: str, strength: float) -> str:
    """Between white, at 0, and the colour, at 1.

    >>> tint("#ff0000", 0.5)
    '#ff8080'
    """
    return _hex(255 + strength * (channels(colour) - 255))


def _hex(values: Floats) -> str:
    return "#" + bytes(round(value) for value in values.tolist()).hex()
