"""Random draws, rounding and cache hints, for use inside kernels."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.jit import kernel, prefetch

LONGEST = 1e100  # so that sums of lengths, times counts of nodes, stay finite

wide = cast(Callable[[Any], int], np.int64)
"""An int32 as an int64, so that a kernel is compiled for one type of integer."""


def new_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(1 << 62))


@kernel
def scramble(seed: int, counter: int) -> np.uint64:
    """Output number `counter` of SplitMix64. Distinct counters give distinct outputs."""
    bits = np.uint64(seed) + np.uint64(counter) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return bits ^ bits >> np.uint64(31)


@kernel
def uniform(seed: int, counter: int) -> float:
    """A draw from [0, 1)."""
    return float(np.int64(scramble(seed, counter) >> np.uint64(11))) * 2.0**-53


@kernel
def pick(cumulative: Floats, start: int, stop: int, draw: float) -> int:
    """A place in `start:stop`, in proportion to the weights whose running sums are there."""
    wanted, last = draw * cumulative[stop - 1], stop - 1
    while start < last:
        middle = (start + last) >> 1
        if cumulative[middle] > wanted:
            last = middle
        else:
            start = middle + 1
    return start


@kernel
def rounded(value: float) -> float:
    """To 36 significant bits, so that ties among ratios of weights survive a change of the weights' unit."""
    spread = value * (2.0**17 + 1)
    return spread - (spread - value)


@kernel
def length_of(weight: float, heaviest: float) -> float:
    """1/weight, in units of the shortest edge."""
    return rounded(min(heaviest / weight, LONGEST))


@kernel
def prefetch_row(indptr: Ints, indices: Ints, weights: Floats, node: int) -> None:
    """Ask for the first few cache lines of a row all at once."""
    for ahead in range(0, 32, 8):
        prefetch(indices, indptr[node] + ahead)
        prefetch(weights, indptr[node] + ahead)
