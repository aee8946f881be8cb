"""Ranks on a bell curve, which tame heavy tails."""

from __future__ import annotations

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from nodelabel.core.arrays import Floats
from nodelabel.core.jit import kernel
from nodelabel.core.threads import even_blocks, run_blocks

SEARCH_STEPS = 8
QUANTILES = 2**SEARCH_STEPS - 1
LARGEST_SAMPLE = 50_000
_LEVELS = np.array([NormalDist().inv_cdf((half + 1) / (2 * QUANTILES + 2)) for half in range(2 * QUANTILES + 1)])


@dataclass(frozen=True, eq=False)
class NormalScores:
    """For each column, some of its values and their scores. A missing value scores 0, the middle."""

    marks: Floats  # (columns, QUANTILES + 1), rising, with the last one repeated to fill the row
    levels: Floats

    @classmethod
    def fit(cls, values: Floats) -> NormalScores:
        # In single precision, values that differ by rounding alone tie.
        sample = values[:: 1 + len(values) // LARGEST_SAMPLE].astype(np.float32)
        marks, levels = np.empty((2, values.shape[1], QUANTILES + 1))
        for index, column in enumerate(sample.T):
            marks[index], levels[index] = _marks(column)
        return cls(marks, levels)

    def __call__(self, values: Floats) -> Floats:
        scores = np.array(values, np.float32, order="C")
        assert self.marks.shape == self.levels.shape == (scores.shape[1], QUANTILES + 1)
        run_blocks(
            _interpolate, even_blocks(len(scores), SEARCH_STEPS * scores.shape[1]), scores, self.marks, self.levels
        )
        return scores


def normal_scores(values: Floats) -> Floats:
    """Each column on its own scale.

    >>> normal_scores(np.array([[1], [1000], [np.nan], [2]])).round().ravel().tolist()
    [-1.0, 1.0, 0.0, 0.0]
    """
    return NormalScores.fit(values)(values)


def _marks(column: Floats) -> tuple[Floats, Floats]:
    ordered = np.sort(column[~np.isnan(column)])
    places = ((np.arange(QUANTILES) + 0.5) * len(ordered) / QUANTILES).astype(int)
    distinct, below, count = np.unique(ordered[places] if len(ordered) else [0], return_index=True, return_counts=True)
    filled = np.minimum(np.arange(QUANTILES + 1), len(distinct) - 1)
    return distinct[filled], _LEVELS[2 * below + count][filled] * (len(distinct) > 1)


@kernel
def _interpolate(start: int, stop: int, values: Floats, marks: Floats, levels: Floats) -> None:
    """`np.interp` in place, with a search that has no branches to mispredict."""
    for column in range(values.shape[1]):
        mark, level = marks[column], levels[column]
        for row in range(start, stop):
            value, low = values[row, column], 0
            for step in range(SEARCH_STEPS):
                stride = (QUANTILES + 1) >> (step + 1)
                low += stride * (mark[low + stride] <= value)
            score = level[low]
            if mark[low] < value < mark[QUANTILES]:
                score += (level[low + 1] - score) * (value - mark[low]) / (mark[low + 1] - mark[low])
            values[row, column] = score if value == value and score == score else 0
