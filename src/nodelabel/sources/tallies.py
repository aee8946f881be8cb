"""Counts of the labels around a node, in words that a person can check."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.adjacency import Adjacency
from nodelabel.core.targets import Target, Values
from nodelabel.core.wording import ON_AVERAGE, figure, phrase, rounded, spoken
from nodelabel.sources.source import Case

MOST_COLUMNS = 16  # classes that are counted in one product


def class_names(target: Target) -> list[str]:
    """What each code stands for in a sentence."""
    return ["low values", "high values"] if isinstance(target, Values) else list(map(spoken, target.classes))


def tallied(case: Case, steps: Sequence[Adjacency], sentence: Callable[[int, str, int, int], str]) -> pa.Array:
    """`sentence(agreeing, verdict, labelled, first_links)` for the labelled nodes at the end of these steps.

    The verdict is a class, or for numbers their mean. The reason is null where the count does not back the answer.
    """
    target, size, nodes = case.task.target, case.task.graph.size, case.nodes
    first = steps[0].among(nodes, np.arange(size)).unweighted()

    def reached(values: np.ndarray) -> np.ndarray:
        matrix = np.zeros((size, values.shape[1]), values.dtype)
        matrix[target.nodes] = values
        for step in steps[:0:-1]:
            matrix = step.unweighted() @ matrix
        return first @ matrix

    ones = np.ones((len(target), 1), np.float32)
    if isinstance(target, Values):
        sums, usual = reached(np.column_stack([target.values, ones])), target.values.mean()
        labelled, mean = sums[:, 1].astype(np.int64), sums[:, 0] / sums[:, 1].clip(1)
        backs = (labelled > 0) & ((mean > usual) == (case.codes == 1))
        words = phrase(
            lambda count, digits, power, links: sentence(
                count, figure(digits, power) + ON_AVERAGE * (count > 1), count, links
            ),
            *(column[backs] for column in (labelled, *rounded(mean), first.degrees)),
        )
    else:
        truth, agreeing, present = case.task.loss.truth(target), np.zeros(len(nodes), np.int64), np.unique(case.codes)
        for start in range(0, len(present), MOST_COLUMNS):
            codes = present[start : start + MOST_COLUMNS]
            rows = np.flatnonzero(np.isin(case.codes, codes))
            sums = reached(np.hstack([truth[:, codes], ones]))
            agreeing[rows], labelled = (
                sums[rows, np.searchsorted(codes, case.codes[rows])],
                sums[:, -1].astype(np.int64),
            )
        # More than half, or else clearly more than the class's share of all labels.
        expected = labelled * (target.counts / len(target))[case.codes]
        backs, names = (2 * agreeing > labelled) | (agreeing > 1.5 * expected), class_names(target)
        words = phrase(
            lambda count, code, total, links: sentence(count, names[code], total, links),
            *(column[backs] for column in (agreeing, case.codes, labelled, first.degrees)),
        )
    return pc.replace_with_mask(pa.nulls(len(nodes), pa.large_string()), backs, words)
