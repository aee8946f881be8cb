"""Placing nodes one by one from their ties, while all the others stay where they are."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nodelabel.core.adjacency import Adjacency
from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.jit import kernel
from nodelabel.core.network import Network
from nodelabel.core.threads import even_blocks, thread_map
from nodelabel.graph.latent.likelihood import PairSampler, model_of
from nodelabel.graph.latent.model import prior_precisions
from nodelabel.graph.latent.space import Space
from nodelabel.graph.latent.start import matched_intercept
from nodelabel.graph.latent.strata import Tree, build_tree, choose_strata, draw_sample
from nodelabel.graph.latent.terms import Columns, Model, node_loss

SAMPLE_SIZE = 512  # in a space with no more nodes than this, placement is exact
MOST_STEPS = 200
SHORTEST_STEP = 1e-4


@dataclass(frozen=True, eq=False)
class Placement:
    """Where some nodes of a network belong. One that no tie leads to is left at the centre."""

    nodes: Ints
    points: Floats
    ties: Ints  # how many decided each node's place
    gains: Floats  # in log-posterior, over the point where the search began


def project(space: Space, network: Network, known: Ints) -> Placement:
    """Place the nodes of `network` that have no position. `known[i]` is node i's number in the space, or -1.

    A node with ties to the space is placed by those alone, so other newcomers do not affect it.
    One that is tied only to newcomers is placed after them, and so on outwards.
    """
    from scipy.sparse.csgraph import dijkstra

    fixed = (known >= 0) & space.placed[known]
    new, size = np.flatnonzero(~fixed), int(space.placed.sum())
    points = np.vstack([space.points[space.placed], np.zeros((len(new), space.points.shape[1]), np.float32)])
    if not fixed.any() or not len(new):
        return Placement(new, points[size:], np.zeros(len(new), np.int64), np.zeros(len(new)))
    row = np.cumsum(space.placed)[known] - 1
    row[new] = np.arange(size, len(points))
    waves = dijkstra(network.adjacency.to_scipy(), indices=np.flatnonzero(fixed), unweighted=True, min_only=True)

    def inward(nodes: Ints, others: Ints, counts: Floats) -> Adjacency:
        kept = waves[others] < waves[nodes]
        return Adjacency.from_edges(len(points), row[nodes[kept]], row[others[kept]], counts[kept], symmetric=False)

    ties = space.ties(network)
    pairs = inward(ties.pairs.rows(), ties.pairs.indices, ties.pairs.weights)
    sent = inward(ties.sent.rows(), ties.sent.indices, ties.sent.weights).strengths
    totals = np.column_stack([sent, pairs.strengths - sent])[:, : space.effects].copy()
    dims, arrays = space.settings.dims, (pairs.indptr, pairs.indices, pairs.weights, totals)
    model = Model(points, dims, space.intercept, ties.poisson, *arrays, prior_precisions(size, dims, space.effects))
    place, gains = _placer(model, build_tree(points[:size], dims)), np.zeros(len(points))

    reached = new[np.isfinite(waves[new])]
    reached = reached[np.argsort(waves[reached], kind="stable")]
    matrix, positions = pairs.to_scipy(), points[:, :dims].astype(float)
    for rows in np.split(row[reached], np.flatnonzero(np.diff(waves[reached])) + 1):
        points[rows, :dims] = matrix[rows] @ positions / pairs.strengths[rows, None]
        if space.settings.model != "mds":  # which has no likelihood, and stays at the mean of the neighbours
            points[rows], gains[rows] = place(rows)
        positions[rows] = points[rows, :dims]
    return Placement(new, points[size:], pairs.degrees[size:], gains[size:])


def place_again(space: Space, network: Network, known: Ints) -> Placement:
    """Place each of the space's nodes anew, from its ties in a later network to others at their old positions.

    Nodes without such ties are left out, so absence does not look like distance. The intercept is estimated again,
    so neither does a quieter or shorter period.
    """
    nodes = np.flatnonzero((known >= 0) & space.placed[known])
    nodes = nodes[network.subnetwork(nodes).adjacency.degrees > 0]
    points, dims = space.points[known[nodes]], space.settings.dims
    if not len(nodes):
        return Placement(nodes, points, np.zeros(0, np.int64), np.zeros(0))
    ties = space.ties(network.subnetwork(nodes))
    sampler = PairSampler(ties, points)
    intercept, _ = matched_intercept(sampler, points, space.intercept, np.random.default_rng(space.settings.seed))
    precisions = prior_precisions(int(space.placed.sum()), dims, space.effects)
    model = model_of(ties, points, intercept)._replace(precisions=precisions)
    moved, gains = _placer(model, sampler.tree)(np.arange(len(nodes)))
    return Placement(nodes, moved, ties.pairs.degrees, gains)


def _placer(model: Model, tree: Tree) -> Callable[[Ints], tuple[Floats, Floats]]:
    """A function from rows of the model's points to their best points nearby, and the gains."""
    sample_size = min(SAMPLE_SIZE, len(tree.order))

    def place(rows: Ints) -> tuple[Floats, Floats]:
        points, gains = model.points[rows], np.zeros(len(rows))

        def block(bounds: tuple[int, int]) -> None:
            part = slice(*bounds)
            most_ties = int((model.indptr[rows[part] + 1] - model.indptr[rows[part]]).max(initial=0))
            columns = Columns.empty(points.shape[1], sample_size + most_ties)
            strata, spare = np.empty(sample_size, np.int32), np.empty((3, points.shape[1]), np.float32)
            _place(rows[part], model, tree, strata, np.empty(sample_size), columns, spare, points[part], gains[part])

        thread_map(block, even_blocks(len(rows), 20 * sample_size))
        return points, gains

    return place


@kernel
def _place(
    rows: Ints,
    model: Model,
    tree: Tree,
    strata: Ints,
    urgencies: Floats,
    columns: Columns,
    spare: Floats,
    points: Floats,
    gains: Floats,
) -> None:
    others, ids, weights, _ = columns
    for index in range(len(rows)):
        node = rows[index]
        first, last = model.indptr[node], model.indptr[node + 1]
        choose_strata(tree, points[index], 0.0, strata, urgencies)
        draw_sample(tree, strata, 0.5, model.points, others, ids, weights)
        for slot in range(len(strata)):  # the sample stands for non-links; each tie is then added as itself
            low, high = first, last - 1
            while low < high:
                middle = (low + high) // 2
                low, high = (middle + 1, high) if model.indices[middle] < ids[slot] else (low, middle)
            if model.indices[low] == ids[slot]:
                weights[slot] = 0
        for entry in range(first, last):
            slot = len(strata) + entry - first
            ids[slot], weights[slot] = model.indices[entry], 1
            for column in range(points.shape[1]):
                others[column, slot] = model.points[ids[slot], column]
        gains[index] = _descend(points[index], node, model, columns, len(strata) + last - first, spare)


@kernel
def _descend(point: Floats, node: int, model: Model, columns: Columns, count: int, spare: Floats) -> float:
    """Gradient descent with Barzilai and Borwein's step, cut back until it gains. Return the whole gain."""
    trial, gradient, trial_gradient = spare[0], spare[1], spare[2]
    first = loss = node_loss(point, node, model, columns, count, gradient)
    rate = math.inf
    for _ in range(MOST_STEPS):
        square = 1e-30
        for column in range(len(point)):
            square += np.float64(gradient[column]) ** 2
        rate = min(rate, 1 / math.sqrt(square))  # no step is longer than 1
        if rate * math.sqrt(square) < SHORTEST_STEP:
            break
        for column in range(len(point)):
            trial[column] = point[column] - rate * gradient[column]
        trial_loss = node_loss(trial, node, model, columns, count, trial_gradient)
        if not trial_loss < loss:
            rate /= 3
            continue
        loss, bend = trial_loss, 0.0
        for column in range(len(point)):
            bend += np.float64(gradient[column]) * (gradient[column] - trial_gradient[column])
            point[column], gradient[column] = trial[column], trial_gradient[column]
        rate *= square / bend if bend > 0 else 3.0
    return first - loss
