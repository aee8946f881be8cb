"""Sums of columns of a tree's kernel K = L⁺ + b·11ᵀ, where b = max diag L⁺, without the matrix.

Let c(i, j) be the depth of the deepest common ancestor of i and j, m(i) its mean over j, and M the mean of m.
Then L⁺(i, j) = c(i, j) − m(i) − m(j) + M. The tree is cut into heavy paths, of which a walk to the root meets
O(log n). Along one path c is a minimum of two depths, and two Fenwick trees hold the sums that it needs.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.jit import kernel, prefetch
from nodelabel.graph.trees.forest import Forest
from nodelabel.graph.trees.numbers import wide

FIRST, RANK, COUNT, ABOVE = 0, 1, 2, 3
SHALLOWER, DEEPER = 0, 1
AMOUNT, MOMENT = 0, 1
LEVELS_AHEAD = 5


class TreeKernel(NamedTuple):
    """Several sums Σⱼ aⱼ·K(·, j), at first empty. Each tree of a forest has its own kernel."""

    # For each place: its path's first row in `sums`, its rank on the path from 1, the path's size, the place above it.
    paths: Ints
    depth: Floats  # below the place above the path
    mean: Floats  # m
    tree: Ints
    offset: Floats  # M + b, for each tree
    bias: Floats  # b, for each tree
    sums: Floats  # (places, 2, sums): the Fenwick trees
    totals: Floats  # (trees, 2, sums): Σ aⱼ and Σ aⱼ·m(j)

    @classmethod
    def of(cls, forest: Forest, count: int) -> TreeKernel:
        size, roots = forest.size, np.flatnonzero(forest.parent < 0)
        paths, depth, mean, total_depth = np.zeros((size, 4), np.int32), np.zeros(size), np.zeros(size), np.zeros(size)
        heavy = np.full(size, -1, np.int32)
        _cut_into_paths(forest.parent, forest.lengths, forest.subtree_sizes, heavy, paths, depth, total_depth, mean)
        grand_mean = np.add.reduceat(mean, roots) / forest.subtree_sizes[roots]
        bias = np.maximum.reduceat(total_depth - 2 * mean, roots) + grand_mean
        bias[bias == 0] = 1  # a lone node
        sums, totals = np.zeros((size, 2, count)), np.zeros((len(roots), 2, count))
        return cls(paths, depth, mean, forest.tree, grand_mean + bias, bias, sums, totals)


@kernel
def add_term(self: TreeKernel, place: int, which: int, amount: float) -> None:
    """Add amount·K(·, place) to one of the sums."""
    paths, sums = self.paths, self.sums
    self.totals[self.tree[place], AMOUNT, which] += amount
    self.totals[self.tree[place], MOMENT, which] += amount * self.mean[place]
    while place >= 0:
        before, rank = paths[place, FIRST] - 1, wide(paths[place, RANK])
        while rank <= paths[place, COUNT]:
            sums[before + rank, SHALLOWER, which] += amount * self.depth[place]
            rank += rank & -rank
        rank = wide(paths[place, RANK]) - 1
        while rank:
            sums[before + rank, DEEPER, which] += amount
            rank -= rank & -rank
        place = paths[place, ABOVE]


@kernel
def evaluate(self: TreeKernel, place: int, values: Floats) -> None:
    """Write each sum's value at this place, divided by b."""
    paths, sums, tree = self.paths, self.sums, self.tree[place]
    for which in range(len(values)):
        values[which] = (self.offset[tree] - self.mean[place]) * self.totals[tree, AMOUNT, which]
        values[which] -= self.totals[tree, MOMENT, which]
    while place >= 0:
        before, rank = paths[place, FIRST] - 1, wide(paths[place, RANK])
        while rank:
            for which in range(len(values)):
                values[which] += sums[before + rank, SHALLOWER, which]
            rank -= rank & -rank
        rank = wide(paths[place, RANK])
        while rank < paths[place, COUNT]:
            for which in range(len(values)):
                values[which] += self.depth[place] * sums[before + rank, DEEPER, which]
            rank += rank & -rank
        place = paths[place, ABOVE]
    for which in range(len(values)):
        values[which] /= self.bias[tree]


@kernel
def look_ahead(self: TreeKernel, places: Ints, turn: int) -> None:
    """Fetch what the next few places will need: the sooner a place comes, the further up its walk to the root."""
    paths, width = self.paths, 2 * self.sums.shape[2]
    for level in range(min(LEVELS_AHEAD, len(places) - turn - LEVELS_AHEAD)):
        place = wide(places[turn + LEVELS_AHEAD - level])
        if level == 0:
            prefetch(self.mean, place)
            prefetch(self.tree, place)
        for climbed in range(level):
            if place >= 0:
                if climbed == level - 1:
                    prefetch(self.sums, width * (paths[place, FIRST] + paths[place, RANK] - 1))
                place = wide(paths[place, ABOVE])
        prefetch(paths, paths.shape[1] * place)
        prefetch(self.depth, place)


@kernel
def _cut_into_paths(
    parent: Ints,
    lengths: Floats,
    sizes: Ints,
    heavy: Ints,
    paths: Ints,
    depth: Floats,
    total_depth: Floats,
    mean: Floats,
) -> None:
    tree_size, rows = 0, 0
    for place in range(len(parent)):
        above = parent[place]
        if above < 0:
            tree_size = sizes[place]
            continue
        total_depth[place] = total_depth[above] + lengths[place]
        mean[place] = mean[above] + lengths[place] * sizes[place] / tree_size
        if heavy[above] < 0 or sizes[place] > sizes[heavy[above]]:
            heavy[above] = place
    for head in range(len(parent)):
        if paths[head, RANK]:
            continue
        place, count, below = wide(head), 0, 0.0
        while place >= 0:
            count, below = count + 1, below + lengths[place]
            paths[place, FIRST], paths[place, RANK], paths[place, ABOVE], depth[place] = (
                rows,
                count,
                parent[head],
                below,
            )
            place = wide(heavy[place])
        place, rows = wide(head), rows + count
        while place >= 0:
            paths[place, COUNT], place = count, wide(heavy[place])
