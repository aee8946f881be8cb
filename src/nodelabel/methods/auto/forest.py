"""Extremely randomised trees with out-of-bag predictions.

scikit-learn has these too, but importing them takes longer than all of `auto` on a network of thousands.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.jit import kernel
from nodelabel.core.threads import thread_map

BAG_SHARE = 0.63
TREES_PER_JOB = 8
FEWEST_TREES, USUAL_TREES, MOST_TREES = 24, 128, 384
VISIT_BUDGET, ROW_BUDGET = 8_000_000, 128_000  # trees times the rows to predict, and times those to learn from


def tree_count(to_learn: int, to_predict: int) -> int:
    cheap_to_grow = np.clip(ROW_BUDGET // to_learn, USUAL_TREES, MOST_TREES)
    return int(np.clip(VISIT_BUDGET // to_predict, FEWEST_TREES, cheap_to_grow))


@dataclass(frozen=True)
class Tree:
    """Node 0 is the root. A split's children are `child` and `child + 1`; a leaf has child 0."""

    feature: Ints
    threshold: Floats
    child: Ints
    shares: Floats  # (nodes, classes)
    gains: Floats  # for each feature

    @classmethod
    def grow(cls, columns: Floats, codes: Ints, classes: int, rows: Ints, smallest_leaf: int, seed: int) -> Tree:
        """`columns` is (features, all rows); `rows`, which this tree learns from, is reordered."""
        room = 2 * (len(rows) // smallest_leaf) + 1
        feature, child, spans = np.zeros(room, np.int64), np.zeros(room, np.int64), np.zeros((room, 2), np.int64)
        threshold, counts = np.zeros(room, np.float32), np.zeros((room + 1, classes), np.float32)
        gains, tries = np.zeros(len(columns)), int(2 * np.sqrt(len(columns))) + 2
        used = _grow(columns, codes, rows, smallest_leaf, tries, seed, feature, threshold, child, spans, counts, gains)
        shares = (counts[:used] / np.diff(spans[:used])).astype(np.float32)
        return cls(feature[:used], threshold[:used], child[:used], shares, gains)

    def add_shares(self, values: Floats, rows: Ints, total: Floats) -> None:
        _add_leaf_shares(values, rows, self.feature, self.threshold, self.child, self.shares, total)


@dataclass(frozen=True)
class Forest:
    trees: list[Tree]
    left_out: Floats  # each training row's class shares, from the trees that did not see it

    @classmethod
    def fit(cls, values: Floats, codes: Ints, classes: int, trees: int, rng: np.random.Generator) -> Forest:
        values, codes = np.ascontiguousarray(values, np.float32), codes.astype(np.int64)
        columns, bag = np.ascontiguousarray(values.T), max(1, int(BAG_SHARE * len(values)))
        smallest_leaf = max(2, len(values) // 1000)

        def grow_some(rng: np.random.Generator) -> tuple[list[Tree], Floats]:
            grown, total = [], np.zeros((len(values), classes), np.float32)
            for _ in range(TREES_PER_JOB):
                order = rng.permutation(len(values))
                grown.append(Tree.grow(columns, codes, classes, order[:bag], smallest_leaf, int(rng.integers(2**62))))
                grown[-1].add_shares(values, order[bag:], total)
            return grown, total

        jobs = thread_map(grow_some, rng.spawn(trees // TREES_PER_JOB))
        total = np.sum([total for _, total in jobs], axis=0) + 1e-6
        return cls([tree for grown, _ in jobs for tree in grown], total / total.sum(axis=1, keepdims=True))

    @property
    def importances(self) -> Floats:
        return np.sum([tree.gains for tree in self.trees], axis=0)

    def shares(self, values: Floats) -> Floats:
        values, rows = np.ascontiguousarray(values, np.float32), np.arange(len(values))
        total = np.zeros((len(values), self.left_out.shape[1]), np.float32)
        for tree in self.trees:
            tree.add_shares(values, rows, total)
        return total / len(self.trees)


@kernel
def _grow(
    columns: Floats,
    codes: Ints,
    rows: Ints,
    smallest_leaf: int,
    tries: int,
    state: int,
    feature: Ints,
    threshold: Floats,
    child: Ints,
    spans: Ints,
    counts: Floats,
    gains: Floats,
) -> int:
    """Each try splits a random feature midway between two random members; the best by Gini impurity is kept."""
    left, used, node = counts[len(spans)], 1, -1
    spans[0, 1] = len(rows)
    while node + 1 < used:
        node += 1
        start, stop = spans[node, 0], spans[node, 1]
        size, purity, best = stop - start, 0.0, 1e-6
        for position in range(start, stop):
            counts[node, codes[rows[position]]] += 1
        for code in range(len(left)):
            purity += counts[node, code] ** 2 / size
        for _ in range(tries if size >= 2 * smallest_leaf and purity < size - 1e-3 else 0):
            state = state * 6364136223846793005 + 1442695040888963407
            column = columns[(state >> 48 & 0xFFFF) % len(columns)]
            first, second = rows[start + (state >> 32 & 0xFFFF) % size], rows[start + (state >> 16 & 0xFFFF) % size]
            cut, below = np.float32((column[first] + column[second]) / 2), 0
            for code in range(len(left)):
                left[code] = 0
            for position in range(np.uint64(start), np.uint64(stop)):
                row = np.uint64(rows[position])
                goes_left = column[row] <= cut
                left[np.uint64(codes[row])] += goes_left
                below += goes_left
            if below < smallest_leaf or size - below < smallest_leaf:
                continue
            gain = -purity
            for code in range(len(left)):
                gain += left[code] ** 2 / below + (counts[node, code] - left[code]) ** 2 / (size - below)
            if gain > best:
                best, child[node], feature[node], threshold[node] = (
                    gain,
                    used,
                    (state >> 48 & 0xFFFF) % len(columns),
                    cut,
                )
        if child[node]:
            middle = start
            for position in range(start, stop):
                if columns[feature[node], rows[position]] <= threshold[node]:
                    rows[position], rows[middle] = rows[middle], rows[position]
                    middle += 1
            spans[used, 0], spans[used, 1], spans[used + 1, 0], spans[used + 1, 1] = start, middle, middle, stop
            gains[feature[node]] += best
            used += 2
    return used


@kernel
def _add_leaf_shares(
    values: Floats, rows: Ints, feature: Ints, threshold: Floats, child: Ints, shares: Floats, total: Floats
) -> None:
    index = np.uint64
    for row in rows:
        node = index(0)
        while child[node]:
            node = index(child[node] + (values[row, index(feature[node])] > threshold[node]))
        for code in range(shares.shape[1]):
            total[row, code] += shares[node, code]
