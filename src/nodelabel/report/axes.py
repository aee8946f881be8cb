"""The range and the ticks of a chart's axis."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nodelabel.core.arrays import Floats
from nodelabel.report.text import shown

LONGEST_TICK = 30


@dataclass(frozen=True)
class Axis:
    """`start` is at the left or the bottom. Without ticks, the axis is not drawn."""

    start: float
    end: float
    label: str = ""
    ticks: Sequence[tuple[float, str]] = ()
    log: bool = False
    grid: bool = True

    def share(self, values: ArrayLike) -> Floats:
        """How far along the axis each value lies."""
        scale = np.log if self.log else np.positive
        return (scale(np.asarray(values, float)) - scale(self.start)) / (scale(self.end) - scale(self.start))

    @property
    def longest_tick(self) -> int:
        return max((len(text) for _, text in self.ticks), default=0)


def linear(label: str, low: float, high: float, *, percent: bool = False, whole: bool = False) -> Axis:
    """Widened to round numbers.

    >>> [text for _, text in linear("error", 0.03, 0.37, percent=True).ticks]
    ['0%', '10%', '20%', '30%', '40%']
    """
    high = high if high > low + 1e-9 else low + (0.05 if percent else 1)
    rough = max((high - low) / 6, whole)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    values = [step * index for index in range(math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9) + 1)]
    ticks = [(value, f"{100 * value:.6g}%" if percent else _number(value)) for value in values]
    return Axis(values[0], values[-1], label, ticks)


def shares(label: str) -> Axis:
    return linear(label, 0, 1, percent=True)


def logarithmic(label: str, low: float, high: float) -> Axis:
    """Widened to powers of ten."""
    first = math.floor(math.log10(low))
    values = [10.0**power for power in range(first, max(math.ceil(math.log10(high)), first + 1) + 1)]
    return Axis(values[0], values[-1], label, [(value, _number(value)) for value in values], log=True)


def categories(names: Sequence[str], label: str = "", *, downwards: bool = True, longest: int = LONGEST_TICK) -> Axis:
    """Name i is at i."""
    start, end = (len(names) - 0.5, -0.5) if downwards else (-0.5, len(names) - 0.5)
    return Axis(start, end, label, [(index, shown(name, longest)) for index, name in enumerate(names)], grid=False)


def _number(value: float) -> str:
    return f"{value / 1e6:g}M" if abs(value) >= 1e6 else f"{value:,.6f}".rstrip("0").rstrip(".")
