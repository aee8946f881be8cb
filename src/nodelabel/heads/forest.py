"""Extremely randomised trees with out-of-bag predictions.

scikit-learn has these too, but importing them takes longer than all of `auto` on a network of thousands.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.jit import kernel
from nodelabel.core.threads import thread_map

BAG_SHARE = 0.63
TREES_PER_JOB, ROWS_PER_JOB = 8, 4096
FEWEST_TREES, USUAL_TREES, MOST_TREES = 24, 48, 384
VISIT_BUDGET, ROW_BUDGET = 4_000_000, 128_000  # trees times the rows to predict, and times those to learn from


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

    @classmethod
    def grow(cls, columns: Floats, codes: Ints, classes: int, rows: Ints, smallest_leaf: int, seed: int) -> Tree:
        """`columns` is (features, all rows); `rows`, which this tree learns from, is reordered."""
        room = 2 * (len(rows) // smallest_leaf) + 1
        feature, child, spans = np.zeros(room, np.int64), np.zeros(room, np.int64), np.zeros((room, 2), np.int64)
        threshold, counts = np.zeros(room, np.float32), np.zeros((room + 1, classes), np.float32)
        tries = int(2 * np.sqrt(len(columns))) + 2
        used = _grow(columns, codes, rows, smallest_leaf, tries, seed, feature, threshold, child, spans, counts)
        shares = (counts[:used] / np.diff(spans[:used])).astype(np.float32)
        return cls(feature[:used], threshold[:used], child[:used], shares)

    def add_shares(self, values: Floats, rows: Ints, total: Floats) -> None:
        _add_leaf_shares(values, rows, self.feature, self.threshold, self.child, self.shares, total)


@dataclass(frozen=True)
class Forest:
    """The nodes of all its trees, end to end. Tree i's are those from `starts[i]` to `starts[i + 1]`."""

    starts: Ints
    feature: Ints
    threshold: Floats
    child: Ints
    leaf_shares: Floats

    @classmethod
    def fit(
        cls, values: Floats, codes: Ints, classes: int, trees: int, rng: np.random.Generator
    ) -> tuple[Forest, Floats, Floats]:
        """Also return each training row's class shares, and those at the roots, from the trees that did not see it."""
        values, codes = np.ascontiguousarray(values, np.float32), codes.astype(np.int64)
        columns, bag = np.ascontiguousarray(values.T), max(1, int(BAG_SHARE * len(values)))
        smallest_leaf = max(2, len(values) // 1000)

        def grow_some(rng: np.random.Generator) -> tuple[list[Tree], Floats]:
            grown, total = [], np.zeros((2, len(values), classes), np.float32)
            for _ in range(TREES_PER_JOB):
                order = rng.permutation(len(values))
                grown.append(Tree.grow(columns, codes, classes, order[:bag], smallest_leaf, int(rng.integers(2**62))))
                grown[-1].add_shares(values, order[bag:], total[0])
                total[1, order[bag:]] += grown[-1].shares[0]
            return grown, total

        jobs = thread_map(grow_some, rng.spawn(trees // TREES_PER_JOB))
        total = np.sum([total for _, total in jobs], axis=0) + 1e-6
        parts = list(zip(*(vars(tree).values() for grown, _ in jobs for tree in grown), strict=True))
        at_leaves, at_roots = total / total.sum(axis=2, keepdims=True)
        return cls(np.cumsum([0, *map(len, parts[0])]), *map(np.concatenate, parts)), at_leaves, at_roots

    @cached_property
    def trees(self) -> list[Tree]:
        parts = self.feature, self.threshold, self.child, self.leaf_shares
        return [Tree(*(part[start:stop] for part in parts)) for start, stop in pairwise(self.starts)]  # type: ignore[arg-type]

    @property
    def root_shares(self) -> Floats:
        return self.leaf_shares[self.starts[:-1]].mean(axis=0)

    def check(self) -> None:
        """That every walk down a tree ends inside it."""
        for tree in self.trees:
            inner = np.flatnonzero(tree.child)
            is_whole = 0 < len(tree.child) == len(tree.feature) == len(tree.threshold) == len(tree.shares)
            if not (is_whole and (inner < tree.child[inner]).all() and tree.child.max() < max(len(tree.child) - 1, 1)):
                raise ValueError

    def shares(self, values: Floats) -> Floats:
        values = np.ascontiguousarray(values, np.float32)
        assert 0 <= self.feature.min() <= self.feature.max() < values.shape[1]
        total = np.zeros((len(values), self.trees[0].shares.shape[1]), np.float32)

        def add_up(start: int) -> None:
            rows = np.arange(start, min(start + ROWS_PER_JOB, len(values)))
            for tree in self.trees:
                tree.add_shares(values, rows, total)

        thread_map(add_up, range(0, len(values), ROWS_PER_JOB))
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
            purity += np.float64(counts[node, code]) ** 2
        purity /= size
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
            squares_below = squares_above = 0.0  # sums of whole numbers, which the order of the classes cannot change
            for code in range(len(left)):
                squares_below += np.float64(left[code]) ** 2
                squares_above += np.float64(counts[node, code] - left[code]) ** 2
            gain = squares_below / below + squares_above / (size - below) - purity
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
