"""The maximum spanning forest of a stream of edges, in memory that grows with the nodes alone.

An edge that is the lightest on some cycle is in no maximum forest, whatever comes later. So the forest of the edges
so far can stand for all of them: Kruskal's algorithm merges each batch of new edges into it.
"""

from collections.abc import Iterable

import numpy as np

from nodelabel.core.arrays import Bools, Floats, Ints
from nodelabel.core.jit import kernel, prefetch
from nodelabel.core.progress import progress
from nodelabel.core.seeds import check_seed
from nodelabel.dataset.dataset import Dataset
from nodelabel.dataset.edge_stream import EdgeStream
from nodelabel.dataset.options import ReadOptions, Source
from nodelabel.graph.trees.forest import TreeEdges
from nodelabel.graph.trees.maximum import LUCK_BELOW_ROUNDING, find_leader, luck_of
from nodelabel.graph.trees.numbers import new_seed, rounded, wide

Edges = tuple[Ints, Ints, Floats]
NOTE = (
    "The edges were streamed, and only their maximum spanning forest was kept. Repeated edges do not add up: of the "
    "rows for one pair of nodes, in either direction and any relation, the heaviest counts. The number of edges, and "
    "any labelled contacts that are listed or counted, are those of the forest."
)


def read_forest(data: Source, options: ReadOptions, seed: int | np.random.Generator | None) -> Dataset:
    if not isinstance(seed, np.random.Generator | None):
        check_seed(seed)
    stream = EdgeStream(data, options)
    with progress("Streaming the edges"):
        return stream.dataset(*maximum_forest(stream, new_seed(np.random.default_rng(seed))), NOTE)


def maximum_forest(pieces: Iterable[Edges], seed: int) -> TreeEdges:
    """From pieces of sources, targets and positive weights. Ties are broken at random, and not by order of arrival."""
    nobody = np.zeros(0, np.int32)
    held: list[Edges] = [(nobody, nobody, np.zeros(0))]  # the forest, and then the pieces that wait
    for piece in pieces:
        held.append(piece)
        # A merge reads the whole forest, so it waits for a batch of about that size. That keeps the work near-linear.
        if 2 * sum(len(own[0]) for own in held[1:]) >= len(held[0][0]):
            _merge(held, seed)
    return TreeEdges(*_merge(held, seed))


def _merge(held: list[Edges], seed: int) -> Edges:
    """Replace all the edges by their forest."""
    source, target, weight = (np.concatenate(column) for column in zip(*held, strict=True))
    held.clear()
    order = _best_first(seed, source, target, weight)
    leader = np.arange(max(source.max(initial=0), target.max(initial=0)) + 1, dtype=np.int32)
    is_kept = np.zeros(len(order), bool)
    _keep_joining(source[order], target[order], leader, is_kept)
    order = order[is_kept]
    held.append((source[order], target[order], weight[order]))
    return held[0]


def _best_first(seed: int, source: Ints, target: Ints, weight: Floats) -> Ints:
    demerit = np.empty(len(source))
    _fill_demerits(seed, source, target, weight, demerit)
    return np.argsort(demerit)


@kernel
def _fill_demerits(seed: int, source: Ints, target: Ints, weight: Floats, demerit: Floats) -> None:
    for edge in range(len(source)):
        luck = luck_of(seed, wide(source[edge]), wide(target[edge]))
        demerit[edge] = -rounded(weight[edge]) * (1 + luck * LUCK_BELOW_ROUNDING)


@kernel
def _keep_joining(source: Ints, target: Ints, leader: Ints, is_kept: Bools) -> None:
    """Mark each edge that joins two groups of the edges before it."""
    for edge in range(len(source)):
        for ends in (source, target):
            prefetch(leader, ends[min(edge + 16, len(source) - 1)])
            prefetch(leader, leader[ends[min(edge + 8, len(source) - 1)]])
        first, second = find_leader(leader, wide(source[edge])), find_leader(leader, wide(target[edge]))
        is_kept[edge] = first != second
        leader[max(first, second)] = min(first, second)
