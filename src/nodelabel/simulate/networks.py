"""Labelled networks with planted classes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pyarrow as pa

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.errors import InputError
from nodelabel.core.network import Network
from nodelabel.core.seeds import check_seed
from nodelabel.core.threads import thread_map
from nodelabel.simulate.population import Population, class_bounds, class_shares, true_labels

SHAPES = ("heavy-tailed", "uniform", "grid", "components")
HEAVY_TAIL = 2.5  # drawing rank u**2.5 gives degrees a power law of exponent 2.7
EDGES_PER_CHUNK = 1 << 18
MOST_ROUNDS = 40


@dataclass(frozen=True, eq=False)
class SimulatedNetwork(Population):
    source: Ints
    target: Ints
    weight: Floats | None
    directed: bool

    @cached_property
    def table(self) -> pa.Table:
        """The columns `source`, `target` and, if weighted, `weight`, with rows in random order."""
        return self.rows(0, len(self.source))

    def rows(self, start: int, stop: int) -> pa.Table:
        """Part of `table`, for writing a large network piece by piece."""
        part = slice(start, stop)
        ends = {"source": self.ids.take(self.source[part]), "target": self.ids.take(self.target[part])}
        return pa.table(ends if self.weight is None else ends | {"weight": self.weight[part]})

    @cached_property
    def network(self) -> Network:
        """Numbered as in `truth`."""
        return Network.from_edges(self.ids, self.source, self.target, self.weight, directed=self.directed)


def network(
    nodes: int,
    edges: int,
    classes: int | Sequence[float] = 3,
    *,
    shape: str = "heavy-tailed",
    homophily: float = 0.7,
    weighted: bool = False,
    directed: bool = False,
    seed: int = 0,
) -> SimulatedNetwork:
    """Make up a network whose true labels are known.

    Parameters
    ----------
    nodes, edges : int
        There are exactly so many distinct edges. With at least as many edges as nodes, no node is isolated.
    classes : int or list of float
        How many there are, or each class's share of the nodes.
    shape : {"heavy-tailed", "uniform", "components", "grid"}, default "heavy-tailed"
        A few hubs, similar degrees, many separate pieces, or a square lattice with classes in bands. The grid
        ignores `edges` and `homophily`.
    homophily : float, default 0.7
        About this share of the edges stay within a class.
    weighted, directed : bool, default False
        Weights are log-normal.
    seed : int, default 0
        The same seed gives the same data.

    Returns
    -------
    SimulatedNetwork
        `table` has the edges, `labels` every node's class, and `known(share)` a random sample of those.
        `rows(start, stop)` gives a large table in pieces.

    Examples
    --------
    >>> made = network(100, 400, classes=[0.9, 0.1])
    >>> made.table.num_rows, made.known(0.1).num_rows
    (400, 10)
    """
    if shape not in SHAPES:
        raise InputError(f"There is no shape {shape!r}. The shapes are: {', '.join(SHAPES)}.")
    if not 0 <= homophily <= 1:
        raise InputError(f"homophily is {homophily}, but must be from 0 to 1.")
    check_seed(seed)
    rng, shares = np.random.default_rng(seed), class_shares(classes)
    pieces = 1
    if shape == "components":
        pieces = max(2, nodes // max(50, 16 * edges // max(nodes, 1), 4 * len(shares)))
    cuts = [nodes * piece // pieces for piece in range(pieces + 1)]
    bounds = np.array([start + class_bounds(stop - start, shares) for start, stop in pairwise(cuts)])
    blocks = _Blocks(bounds, HEAVY_TAIL if shape == "heavy-tailed" else 1, homophily, directed)
    pairs = _lattice(nodes) if shape == "grid" else _distinct_pairs(blocks, edges, rng)

    # Neither a node's number nor a row's place may give its class away.
    rng.shuffle(pairs)
    number = rng.permutation(nodes).astype(np.int32)
    codes = np.empty(nodes, np.int64)
    codes[number] = np.repeat(np.tile(np.arange(len(shares)), pieces), np.diff(bounds).ravel())
    ends = pairs.view(np.int32).reshape(-1, 2)
    weight = np.round(rng.lognormal(size=len(pairs)) + 0.001, 3) if weighted else None
    return SimulatedNetwork(true_labels(codes, len(shares)), number[ends[:, 1]], number[ends[:, 0]], weight, directed)


@dataclass(frozen=True)
class _Blocks:
    """Nodes stand in order of piece, then class: `bounds[piece, code]` is where a block starts."""

    bounds: Ints
    tail: float
    homophily: float
    directed: bool

    def draw(self, count: int, rng: np.random.Generator, cover: bool) -> Ints:
        """Pairs packed into int64. With `cover`, the first pairs start at each node in turn."""
        pairs = np.empty(count, np.int64)
        starts = range(0, count, EDGES_PER_CHUNK)

        def fill(job: tuple[int, np.random.Generator]) -> None:
            start, stop = job[0], min(count, job[0] + EDGES_PER_CHUNK)
            given = np.arange(start, min(stop, self.bounds[-1, -1]) if cover else start)
            pairs[start:stop] = self._chunk(stop - start, given, job[1])

        thread_map(fill, zip(starts, rng.spawn(len(starts)), strict=True))
        return pairs

    def _chunk(self, count: int, given: Ints, rng: np.random.Generator) -> Ints:
        classes = self.bounds.shape[1] - 1
        starts, sizes = self.bounds[:, :-1].ravel(), np.diff(self.bounds).ravel()

        def block_of(positions: Ints) -> Ints:
            return np.searchsorted(starts, positions, side="right") - 1

        def member(block: Ints) -> Ints:
            return starts[block] + (sizes[block] * rng.random(count) ** self.tail).astype(np.int64)

        block = block_of(np.append(given, rng.integers(self.bounds[-1, -1], size=count - len(given))))
        source = member(block)
        source[: len(given)] = given
        other = block.copy()
        if classes > 1:
            leaving = np.flatnonzero(rng.random(count) >= self.homophily)
            own = block[leaving]
            first, last = self.bounds[own // classes, 0], self.bounds[own // classes, -1]
            outsider = rng.integers(first, last - sizes[own])
            other[leaving] = block_of(outsider + sizes[own] * (outsider >= starts[own]))
        target = member(other)
        loops = np.flatnonzero(source == target)
        piece = self.bounds[block[loops] // classes]
        following = starts[block[loops]] + (source[loops] + 1 - starts[block[loops]]) % sizes[block[loops]]
        alone = piece[:, 0] + (source[loops] + 1 - piece[:, 0]) % (piece[:, -1] - piece[:, 0])
        target[loops] = np.where(sizes[block[loops]] > 1, following, alone)
        if not self.directed:
            source, target = np.minimum(source, target), np.maximum(source, target)
        return source << 32 | target


def _distinct_pairs(blocks: _Blocks, edges: int, rng: np.random.Generator) -> Ints:
    sizes = blocks.bounds[:, -1] - blocks.bounds[:, 0]
    too_many = InputError(
        f"{edges:,} distinct edges do not fit among {sizes.sum():,} nodes of this shape. Ask for fewer."
    )
    if not 0 <= edges <= (sizes * (sizes - 1)).sum() // (1 if blocks.directed else 2):
        raise too_many
    pairs = _sorted_distinct(blocks.draw(edges, rng, cover=True))
    for attempt in range(MOST_ROUNDS):
        missing = edges - len(pairs)
        if not missing:
            return pairs
        fresh = _sorted_distinct(blocks.draw((2 + attempt**2) * (missing + 100), rng, cover=False))
        fresh = fresh[pairs[np.minimum(np.searchsorted(pairs, fresh), len(pairs) - 1)] != fresh]
        fresh = np.sort(rng.permutation(fresh)[:missing])
        pairs = np.insert(pairs, np.searchsorted(pairs, fresh), fresh)
    raise too_many


def _sorted_distinct(pairs: Ints) -> Ints:
    """Sorts in place, which `np.unique` does not."""
    pairs.sort()
    return pairs[np.append(True, pairs[1:] != pairs[:-1])] if len(pairs) else pairs


def _lattice(nodes: int) -> Ints:
    side, node = math.isqrt(nodes - 1) + 1, np.arange(nodes)
    across, down = node[:-1][node[1:] % side > 0], node[: max(0, nodes - side)]
    return np.append(across << 32 | across + 1, down << 32 | down + side)
