"""Shallow trees on binned columns, grown from gradients, with a value for every output in each leaf.

One such tree serves all classes, where LightGBM grows one for each. Importing LightGBM also takes longer than all of
`auto` needs on a network of thousands.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.jit import kernel, vector_kernel

BINS = 64
ROWS_AT_A_TIME = 256  # their bins stay in the cache while every tree visits them
MOST_SORTED = 20_000
_SHARES_BELOW = np.array([NormalDist().cdf(score) for score in np.linspace(-2.6, 2.6, BINS - 2)])


@dataclass(frozen=True, eq=False)
class Binning:
    """Bins of equal width in normal scores, so the tails are cut finely. A missing value has the lowest to itself."""

    edges: Floats  # (columns, BINS): a value's bin is the number of them that it exceeds. The first is -inf

    @classmethod
    def fit(cls, values: Floats) -> Binning:
        edges = np.full((values.shape[1], BINS), np.inf, np.float32)
        for own, ordered in zip(edges, np.sort(values[:: 1 + len(values) // MOST_SORTED].T), strict=True):
            filled = ordered[~np.isnan(ordered)]
            below = np.unique(filled[(_SHARES_BELOW * len(filled)).astype(int)] if len(filled) else [])
            # Midway to the next value, so that rounding cannot move a common value across an edge.
            above = filled.take(np.searchsorted(filled, below, "right"), mode="clip") if len(filled) else below
            own[: len(below) + 1] = -np.inf, *np.where(above > below, below / 2 + above / 2, np.inf)
        return cls(edges)

    def __call__(self, values: Floats) -> Ints:
        assert self.edges.shape == (values.shape[1], BINS)
        bins = np.empty(values.shape, np.uint8)
        _find_bins(np.ascontiguousarray(values, np.float32), self.edges, bins)
        return bins


@dataclass(frozen=True, eq=False)
class Trees:
    """Complete binary trees. Node i goes on to 2i + 2 if its column's bin is above its threshold, or else to 2i + 1."""

    column: Ints  # (trees, inner nodes)
    threshold: Ints
    leaves: Floats  # (trees, leaves, outputs)

    @classmethod
    def grow(
        cls, bins: Ints, rows: Ints, columns: Ints, gradients: Floats, depth: int, penalty: float, smallest_leaf: int
    ) -> tuple[Trees, Floats]:
        """One tree, and the gain of each column.

        `bins` is (rows, columns) of bytes. `gradients` holds the descent of each output, and last their curvature.
        """
        inner, width = 2**depth - 1, gradients.shape[1]
        column, threshold = np.zeros(inner, np.int32), np.full(inner, BINS, np.uint8)
        sums, gains = np.zeros((2 * inner + 1, width), np.float32), np.zeros(bins.shape[1])
        histograms = np.empty((inner, len(columns), BINS * width), np.float32)
        spans, spare = np.zeros((2 * inner + 1, 2), np.int64), np.empty((2, width), np.float32)
        work = sums, gains, histograms, spans, spare
        _grow(bins, rows.copy(), columns, gradients, penalty, smallest_leaf, column, threshold, *work)
        leaves = sums[inner:, :-1] / (sums[inner:, -1:] + np.float32(penalty))
        return cls(column[None], threshold[None], leaves[None]), gains

    @classmethod
    def joined(cls, parts: Sequence[Trees]) -> Trees:
        column, threshold, leaves = (
            np.concatenate(arrays) for arrays in zip(*(vars(p).values() for p in parts), strict=True)
        )
        return cls(column, threshold, leaves)

    def check(self) -> None:
        """That the arrays fit together."""
        trees, leaves, _ = self.leaves.shape
        if (
            not self.column.shape == self.threshold.shape == (trees, leaves - 1)
            or leaves & (leaves - 1)
            or self.column.min() < 0
        ):
            raise ValueError

    def __call__(self, bins: Ints) -> Floats:
        """The sum of the trees at each row."""
        assert self.column.max() < bins.shape[1]
        total = np.zeros((len(bins), self.leaves.shape[2]), np.float32)
        _add_leaves(bins, self.column, self.threshold, self.leaves, np.empty(ROWS_AT_A_TIME, np.uint32), total)
        return total


@vector_kernel
def _find_bins(values: Floats, edges: Floats, bins: Ints) -> None:
    """Counting all the edges takes a few vector instructions, which is quicker than a search."""
    for row in range(len(values)):
        for column in range(values.shape[1]):
            value, count = values[row, column], np.int32(0)
            for edge in range(BINS):
                count = np.int32(count + np.int32(value > edges[column, edge]))
            bins[row, column] = count


@vector_kernel
def _grow(
    bins: Ints,
    rows: Ints,
    columns: Ints,
    gradients: Floats,
    penalty: float,
    smallest_leaf: int,
    column: Ints,
    threshold: Ints,
    sums: Floats,
    gains: Floats,
    histograms: Floats,
    spans: Ints,
    spare: Floats,
) -> None:
    """Only the smaller child of a split is counted. The other's histograms are the parent's less those."""
    index, width, inner = np.uint64, gradients.shape[1], len(column)
    spans[0, 1] = len(rows)
    for row in rows:
        for output in range(width):
            sums[0, output] += gradients[row, output]
    _count(bins, rows, 0, len(rows), columns, gradients, histograms[0])
    left, best_left = spare[0], spare[1]
    for node in range(inner):
        start, stop, whole = spans[node, 0], spans[node, 1], sums[node]
        least = whole[width - 1] * smallest_leaf / max(stop - start, 1)  # the curvature of so many typical rows
        unsplit = 0.0
        for output in range(width - 1):
            unsplit += whole[output] ** 2 / (whole[width - 1] + penalty)
        best = unsplit + 1e-6
        for place in range(len(columns) if stop - start >= 2 * smallest_leaf else 0):
            histogram = histograms[node, place]
            for output in range(width):
                left[output] = 0
            for level in range(BINS - 1):
                if histogram[index(level * width + width - 1)] < 1e-7:
                    continue
                below = above = np.float32(0)
                for output in range(width - 1):
                    left[index(output)] += histogram[index(level * width + output)]
                    below += left[index(output)] ** 2
                    above += (whole[index(output)] - left[index(output)]) ** 2
                left[width - 1] += histogram[index(level * width + width - 1)]
                lighter, rest = left[width - 1], whole[width - 1] - left[width - 1]
                if rest < least:
                    break
                gain = below / (lighter + penalty) + above / (rest + penalty)
                if gain > best * 1.0001 and lighter >= least:  # of splits that differ only by rounding, the first
                    best, column[node], threshold[node] = gain, columns[place], level
                    for output in range(width):
                        best_left[output] = left[output]
        first, middle = 2 * node + 1, stop
        if threshold[node] < BINS:
            gains[column[node]] += best - unsplit
            middle = start
            for position in range(start, stop):  # a swap either way spares a branch that cannot be predicted
                row = rows[index(position)]
                rows[index(position)], rows[index(middle)] = rows[index(middle)], row
                middle += bins[index(row), index(column[node])] <= threshold[node]
        for output in range(width):
            sums[first, output] = best_left[output] if threshold[node] < BINS else whole[output]
            sums[first + 1, output] = whole[output] - sums[first, output]
        if threshold[node] == BINS:
            continue  # its children are left without rows, so they are not split either
        spans[first, 0], spans[first, 1], spans[first + 1, 0], spans[first + 1, 1] = start, middle, middle, stop
        if first < inner:
            small = first + (middle - start > stop - middle)
            _count(bins, rows, spans[small, 0], spans[small, 1], columns, gradients, histograms[small])
            for place in range(len(columns)):
                parent, counted, other = (
                    histograms[node, place],
                    histograms[small, place],
                    histograms[2 * first + 1 - small, place],
                )
                for cell in range(len(parent)):
                    other[cell] = parent[cell] - counted[cell]


@vector_kernel
def _count(bins: Ints, rows: Ints, start: int, stop: int, columns: Ints, gradients: Floats, histograms: Floats) -> None:
    index, width = np.uint64, gradients.shape[1]
    for place in range(len(columns)):
        for entry in range(histograms.shape[1]):
            histograms[place, entry] = 0
    for position in range(start, stop):
        row = index(rows[position])
        for output in range(0, width - 1, 2):  # two at a time, which is all of them for two classes or a number
            first, second = gradients[row, output], gradients[row, output + 1]
            for place in range(index(len(columns))):
                cell = index(bins[row, index(columns[place])] * width + output)
                histograms[place, cell] += first
                histograms[place, cell + index(1)] += second
        if width % 2:
            last = gradients[row, width - 1]
            for place in range(index(len(columns))):
                histograms[place, index(bins[row, index(columns[place])] * width + width - 1)] += last


@kernel
def _add_leaves(bins: Ints, column: Ints, threshold: Ints, leaves: Floats, at: Ints, total: Floats) -> None:
    """All rows of a batch take one step before any takes the next, so that the steps overlap."""
    index, inner = np.uint64, column.shape[1]
    for start in range(0, len(bins), len(at)):
        batch, sums = bins[start : start + len(at)], total[start : start + len(at)]
        for tree in range(len(column)):
            columns, thresholds, values, reached = column[tree], threshold[tree], leaves[tree], 0
            for row in range(len(batch)):
                at[row] = 0
            while reached < inner:
                for row in range(len(batch)):
                    node = index(at[row])
                    at[row] = node + node + index(1) + index(batch[row, index(columns[node])] > thresholds[node])
                reached = 2 * reached + 1
            for output in range(total.shape[1]):
                for row in range(len(batch)):
                    sums[row, output] += values[index(at[row] - inner), output]
