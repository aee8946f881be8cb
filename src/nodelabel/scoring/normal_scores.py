"""Ranks on a bell curve, which tame heavy tails."""

from __future__ import annotations

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from nodelabel.core.arrays import Floats
from nodelabel.core.threads import thread_map

QUANTILES = 255
LARGEST_SAMPLE = 50_000
_LEVELS = np.array([NormalDist().inv_cdf((half + 1) / (2 * QUANTILES + 2)) for half in range(2 * QUANTILES + 1)])


@dataclass(frozen=True, eq=False)
class NormalScores:
    """For each column, some of its values and their scores. A missing value scores 0, the middle."""

    marks: list[tuple[Floats, Floats]]

    @classmethod
    def fit(cls, values: Floats) -> NormalScores:
        # In single precision, values that differ by rounding alone tie.
        return cls([_marks(column) for column in values[:: 1 + len(values) // LARGEST_SAMPLE].astype(np.float32).T])

    def __call__(self, values: Floats) -> Floats:
        scores = np.empty(values.shape, np.float32, order="F")

        def score(index: int) -> None:
            scores[:, index] = np.nan_to_num(np.interp(values[:, index].astype(np.float32), *self.marks[index]))

        thread_map(score, range(values.shape[1]))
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
    return distinct, _LEVELS[2 * below + count] * (len(distinct) > 1)
