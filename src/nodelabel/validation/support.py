"""Which nodes are like the labelled ones, so that a test on hidden labels speaks for them.

Labels that come from one community, from following leads or from the best-known nodes are no fair sample. Each trait
below is compared between the hidden labels and the nodes that are asked for. Only as far as the two differ beyond
chance does a node count as remote for lacking that trait, so a random sample supports every node.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from nodelabel.core.adjacency import Adjacency
from nodelabel.core.arrays import Bools, Floats, Ints
from nodelabel.core.columns import Category, Column, Numeric
from nodelabel.core.errors import examples
from nodelabel.core.network import Network

STEPS, WALKS, MOST_WALKERS = 4, 96, 1000
BY_CHANCE, FULL_SHIFT = 3.0, 0.25  # standard errors of an AUC, and the excess beyond them that counts in full
MOST_REMOTE = 0.55  # for a node to be supported
FEWEST_EXPECTED, SCARCE = 10, 0.1  # a range lacks labels if so many were to be expected, and it has this share of them
MOST_COLUMNS, MOST_LEVELS, MOST_SAMPLED = 64, 32, 20_000
DECILES = np.linspace(0.1, 0.9, 9)


@dataclass(frozen=True, eq=False)
class Support:
    far: Floats  # from 0 to 1 for each row: how far it is from any label
    unlike: Floats  # and how far its degree or attributes lie outside those of the labelled nodes
    causes: list[str]  # in words

    @classmethod
    def full(cls, rows: int) -> Support:
        return cls(np.zeros(rows), np.zeros(rows), [])

    @property
    def remoteness(self) -> Floats:
        return 1 - (1 - self.far) * (1 - self.unlike)

    @property
    def supported(self) -> Bools:
        return self.remoteness <= MOST_REMOTE


def shift(ours: Floats, theirs: Floats) -> float:
    """From 0 to 1: how clearly `ours` exceed `theirs`, by the Mann-Whitney AUC.

    >>> shift(np.arange(100.0), np.arange(100.0)), shift(np.arange(100.0), np.arange(100.0) - 100)
    (0.0, 1.0)
    """
    if not len(ours) or not len(theirs):
        return 0.0
    ordered = np.sort(theirs[:: 1 + len(theirs) // MOST_SAMPLED])
    auc = sum(np.searchsorted(ordered, ours, side).mean() for side in ("left", "right")) / (2 * len(ordered))
    error = np.sqrt((1 / len(ours) + 1 / len(ordered)) / 12)
    return float(np.clip((auc - 0.5 - BY_CHANCE * error) / FULL_SHIFT, 0, 1))


def sampled_nearness(adjacency: Adjacency, labelled: Ints, nodes: Ints) -> Floats:
    """For a sample of `nodes`, the share of the steps of short random walks that land on another, labelled node."""
    rng, is_labelled = np.random.default_rng(0), np.zeros(adjacency.size, bool)
    is_labelled[labelled] = True
    nodes = nodes[:: 1 + len(nodes) // MOST_WALKERS]
    moving, nearness = adjacency.degrees[nodes] > 0, np.zeros(len(nodes))
    starts = at = nodes[moving, None].repeat(WALKS, axis=1)
    for _ in range(STEPS):
        at = adjacency.indices[adjacency.indptr[at] + (rng.random(at.shape) * adjacency.degrees[at]).astype(np.int64)]
        nearness[moving] += (is_labelled[at] & (at != starts)).mean(axis=1) / STEPS
    return nearness


def nearness(adjacency: Adjacency, labelled: Ints) -> Floats:
    """What `sampled_nearness` estimates, at every node that has no label."""
    step, total, links = np.zeros(adjacency.size), np.zeros(adjacency.size), adjacency.unweighted()
    step[labelled] = 1
    for _ in range(STEPS):
        step = links @ step / np.maximum(links.degrees, 1)
        total += step / STEPS
    return total


def network_support(network: Network, labelled: Ints, asked: Ints, near: Floats, degrees: Ints) -> Support:
    """`near` and `degrees` are those of the hidden labels."""
    support, adjacency = Support.full(len(asked)), network.adjacency
    if strength := shift(near, sampled_nearness(adjacency, labelled, asked)):
        support.far[:] = strength * np.clip(
            1 - nearness(adjacency, labelled)[asked] / max(float(np.median(near)), 1e-9), 0, 1
        )
        support.causes.append("they lie close to one another")
    theirs = network.degrees[asked]
    more, fewer = (shift(sign * degrees.astype(float), sign * theirs.astype(float)) for sign in (1, -1))
    if more or fewer:
        low, high = np.quantile(degrees, [0.1, 0.9]) + 1
        support.unlike[:] = np.maximum(more * (1 - (theirs + 1) / low), fewer * (1 - high / (theirs + 1))).clip(0, 1)
        support.causes.append(
            f"they typically have {np.median(degrees):,.0f} contacts, against {np.median(theirs):,.0f}"
        )
    return support


@dataclass(frozen=True, eq=False)
class Histogram:
    """How a column's values fell at the labelled nodes and at all. The last bin is for missing values."""

    edges: Floats  # of a measurement: its deciles, and the ends of its labelled range
    levels: tuple[str, ...]  # of a category: the commonest values. All the others share a bin
    labelled: Ints
    everyone: Ints

    @classmethod
    def of(cls, column: Column, labelled: Ints, asked: Ints) -> Histogram:
        edges, levels, empty = np.zeros(0), (), np.zeros(0, np.int64)
        everyone, labelled = (own[:: 1 + len(own) // MOST_SAMPLED] for own in (np.append(labelled, asked), labelled))
        if isinstance(column, Category):
            counts = np.bincount(column.codes[everyone] + 1, minlength=len(column.levels) + 1)[1:]
            commonest = np.argsort(-counts, kind="stable")[:MOST_LEVELS]
            levels = tuple(column.levels[code] for code in commonest if counts[code] >= FEWEST_EXPECTED)
        elif isinstance(column, Numeric) and not np.isnan(known := column.values[labelled]).all():
            inner = np.nanquantile(np.append(column.values[everyone], np.nanmin(known)), DECILES, method="lower")
            edges = np.unique([np.nextafter(np.nanmin(known), -np.inf), *inner, np.nanmax(known)])
        unfilled = cls(edges, levels, empty, empty)
        return cls(edges, levels, unfilled.counts(column, labelled), unfilled.counts(column, everyone))

    def bins(self, column: Column, nodes: Ints) -> Ints:
        other = len(self.edges) + len(self.levels)
        if isinstance(column, Category):
            place = {level: index for index, level in enumerate(self.levels)}
            return np.array([*(place.get(level, other) for level in column.levels), other + 1])[column.codes[nodes]]
        values = column.take(nodes).as_numbers()
        return np.where(np.isnan(values), other + 1, np.searchsorted(self.edges, values))

    def counts(self, column: Column, nodes: Ints) -> Ints:
        return np.bincount(self.bins(column, nodes), minlength=len(self.edges) + len(self.levels) + 2)

    def without_labels(self, column: Column, asked: Ints) -> Bools:
        """Which of the nodes lie in a range that the labels all but miss."""
        expected = self.counts(column, asked[:: 1 + len(asked) // MOST_SAMPLED]).astype(float)
        expected *= self.labelled.sum() / max(expected.sum(), 1)
        lacking = self.labelled <= SCARCE * expected
        # A few asked nodes fill their bins by chance, so they can only show that a bin is wholly new.
        lacking &= (expected >= FEWEST_EXPECTED) & (
            self.labelled <= SCARCE * len(asked) * expected / self.labelled.sum()
        )
        return lacking[self.bins(column, asked)] if lacking.any() else np.zeros(len(asked), bool)

    def drift(self, column: Column, nodes: Ints) -> float:
        """The share of the nodes that would have to change bins to fall as before."""
        now = self.counts(column, nodes[:: 1 + len(nodes) // MOST_SAMPLED])
        return float(np.abs(now / max(now.sum(), 1) - self.everyone / self.everyone.sum()).sum() / 2)


def histograms(columns: Mapping[str, Column], labelled: Ints, asked: Ints) -> dict[str, Histogram]:
    return {name: Histogram.of(columns[name], labelled, asked) for name in list(columns)[:MOST_COLUMNS]}


def with_columns(
    support: Support, known: Mapping[str, Histogram], columns: Mapping[str, Column], asked: Ints
) -> Support:
    """Also remote are the nodes with values that hardly any labelled node has, such as another department."""

    def outside() -> Iterator[tuple[str, Bools]]:
        for name, histogram in known.items():
            if name in columns and (marked := histogram.without_labels(columns[name], asked)).any():
                yield name, marked

    if not (found := dict(outside())):
        return support
    unlike = np.maximum(support.unlike, np.any(list(found.values()), axis=0))
    return Support(support.far, unlike, [*support.causes, f"they miss some values of {examples(found)}"])
