"""Choosing a few nodes to stand for all the others.

In a sparse network nearly all of Σ A(η) comes from the few pairs that are close, and a uniform sample misses them.
So the nodes are put in a k-d tree and, as seen from any place, the tree is cut into a fixed number of strata:
single nodes nearby, large cells far away. One node drawn from each, weighted by its size, is an unbiased sample.
"""

import math
from typing import NamedTuple

import numpy as np

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.jit import kernel

GOLDEN_RATIO = (math.sqrt(5) - 1) / 2
LARGEST_EFFECT = 30  # keeps masses finite
REACH = 1.5  # a cell's nodes are taken to lie within this many root-mean-square radii of its centre


class Tree(NamedTuple):
    """Cell 1 is the root, and cell c splits into 2c and 2c + 1."""

    order: Ints  # cell c holds the nodes order[bounds[c, 0]:bounds[c, 1]]
    bounds: Ints
    centres: Floats
    reaches: Floats
    log_masses: Floats  # log Σ e^effect: how many ties a cell attracts, distance aside


def build_tree(points: Floats, dims: int) -> Tree:
    size = len(points)
    cells = 2 << (size - 1).bit_length()
    tree = Tree(
        np.arange(size, dtype=np.int32),
        np.zeros((cells, 2), np.int32),
        np.zeros((cells, dims), np.float32),
        np.zeros(cells, np.float32),
        np.zeros(cells, np.float32),
    )
    masses = np.exp(points[:, dims:].max(axis=1, initial=0).clip(max=LARGEST_EFFECT))
    _split_cells(np.column_stack([points[:, :dims], masses]), tree)
    return tree


@kernel
def _split_cells(rows: Floats, tree: Tree) -> None:
    """Each row is a position and a mass. Rows move with `order`, so that a cell's are adjacent in memory."""
    order, bounds, centres, reaches, log_masses = tree
    dims = centres.shape[1]
    bounds[1, 1] = len(order)
    for cell in range(1, len(bounds)):
        start, stop = bounds[cell, 0], bounds[cell, 1]
        if start == stop:
            continue
        widest, most, spread, mass = 0, -1.0, 0.0, 0.0
        for dim in range(dims):
            total, squares = 0.0, 0.0
            for row in range(start, stop):
                value = np.float64(rows[row, dim])
                total += value
                squares += value * value
            mean = total / (stop - start)
            variance = max(0.0, squares / (stop - start) - mean * mean)
            centres[cell, dim] = mean
            spread += variance
            if variance > most:
                widest, most = dim, variance
        for row in range(start, stop):
            mass += rows[row, dims]
        reaches[cell], log_masses[cell] = REACH * math.sqrt(spread), math.log(mass)
        if stop - start > 1:
            middle = (start + stop) // 2
            _select(rows, order, widest, start, stop - 1, middle)
            bounds[2 * cell, 0], bounds[2 * cell, 1] = start, middle
            bounds[2 * cell + 1, 0], bounds[2 * cell + 1, 1] = middle, stop


@kernel
def _select(rows: Floats, order: Ints, dim: int, low: int, high: int, middle: int) -> None:
    """Hoare's selection: no row before `middle` is left larger in `dim` than a row from it on."""
    while low < high:
        pivot, left, right = rows[middle, dim], low, high
        while left <= right:
            while rows[left, dim] < pivot:
                left += 1
            while pivot < rows[right, dim]:
                right -= 1
            if left <= right:
                order[left], order[right] = order[right], order[left]
                for column in range(rows.shape[1]):
                    rows[left, column], rows[right, column] = rows[right, column], rows[left, column]
                left += 1
                right -= 1
        if right < middle:
            low = left
        if middle < left:
            high = right


@kernel
def choose_strata(tree: Tree, place: Floats, reach: float, strata: Ints, urgencies: Floats) -> None:
    """Fill `strata` with cells that hold each node once. There must be at least as many nodes as strata.

    The cell that could hold the most expected ties is split, again and again; `urgencies` is that max-heap's keys.
    """
    _, bounds, centres, reaches, log_masses = tree
    strata[0], urgencies[0] = 1, 0.0
    for filled in range(1, len(strata)):
        parent = strata[0]
        for side in range(2):
            cell, urgency = 2 * parent + side, -math.inf
            if bounds[cell, 1] - bounds[cell, 0] > 1:
                square = 0.0
                for dim in range(centres.shape[1]):
                    square += (centres[cell, dim] - place[dim]) ** 2
                urgency = log_masses[cell] - max(0.0, math.sqrt(square) - reaches[cell] - reach)
                urgency = urgency if urgency > -math.inf else 0.0  # whatever the numbers, only leaves are unsplittable
            if side == 0:  # takes its parent's slot, and sinks
                slot = 0
                while 2 * slot + 1 < filled:
                    child = 2 * slot + 1
                    child += child + 1 < filled and urgencies[child + 1] > urgencies[child]
                    if urgencies[child] <= urgency:
                        break
                    strata[slot], urgencies[slot] = strata[child], urgencies[child]
                    slot = child
            else:  # takes a new slot, and rises
                slot = filled
                while slot and urgencies[(slot - 1) // 2] < urgency:
                    strata[slot], urgencies[slot] = strata[(slot - 1) // 2], urgencies[(slot - 1) // 2]
                    slot = (slot - 1) // 2
            strata[slot], urgencies[slot] = cell, urgency


@kernel
def draw_sample(
    tree: Tree, strata: Ints, draw: float, points: Floats, others: Floats, ids: Ints, weights: Floats
) -> None:
    """Put one node of each stratum in the columns of `others`. One uniform `draw` decides them all."""
    order, bounds = tree.order, tree.bounds
    for slot in range(len(strata)):
        start, stop = bounds[strata[slot], 0], bounds[strata[slot], 1]
        draw += GOLDEN_RATIO
        draw -= int(draw)
        ids[slot], weights[slot] = order[start + int(draw * (stop - start))], stop - start
    for slot in range(len(strata)):
        for column in range(points.shape[1]):
            others[column, slot] = points[ids[slot], column]
