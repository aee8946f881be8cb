"""The loss of a whole network (its negative log-posterior) and the gradient: exact, or from a sample of the pairs."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.jit import kernel
from nodelabel.core.threads import even_blocks, row_blocks, run_blocks, thread_map
from nodelabel.graph.latent.model import INTERCEPT_PRECISION, Ties
from nodelabel.graph.latent.strata import Tree, build_tree, choose_strata, draw_sample
from nodelabel.graph.latent.terms import Columns, Model, pair_terms, tie_terms

SAMPLE_SIZE = 128  # the nodes that stand for all the others
GROUP_SIZE = 32  # at most so many nodes, close together, share one sample


class Loss(NamedTuple):
    value: float
    gradient: Floats  # in the points
    intercept_gradient: float
    log_likelihood: float  # without the priors, and without the Poisson model's constant Σ log y!
    expected: float  # the model's expected sum of y


def model_of(ties: Ties, points: Floats, intercept: float) -> Model:
    points, pairs, dims = np.ascontiguousarray(points, np.float32), ties.pairs, points.shape[1] - ties.effects
    arrays = pairs.indptr, pairs.indices, pairs.weights, ties.totals, ties.precisions(dims)
    return Model(points, dims, float(intercept), ties.poisson, *arrays)


def exact_loss(ties: Ties, points: Floats, intercept: float) -> Loss:
    """From all pairs, in quadratic time and linear memory."""
    model = model_of(ties, points, intercept)
    gradient, nodes = np.empty_like(model.points), np.arange(ties.size, dtype=np.int32)

    def block(bounds: tuple[int, int]) -> tuple[float, float]:
        return _node_sums(nodes[slice(*bounds)], model, Columns.of(model.points), gradient)

    return _total(ties, model, thread_map(block, even_blocks(ties.size, ties.size / 4)), gradient)


class PairSampler:
    """Unbiased estimates of the loss in linear time. They are precise while nodes stay near their first places."""

    def __init__(self, ties: Ties, points: Floats) -> None:
        self.ties, self.dims = ties, points.shape[1] - ties.effects
        self.tree = build_tree(np.ascontiguousarray(points, np.float32), self.dims)
        groups = 1 << ((ties.size - 1) // GROUP_SIZE).bit_length()  # the cells of one level, from cell `groups` on
        self.strata = np.empty((groups, min(SAMPLE_SIZE, ties.size)), np.int32)
        self.blocks = even_blocks(groups, GROUP_SIZE * SAMPLE_SIZE / 2)
        run_blocks(_stratify_groups, self.blocks, self.tree, self.strata)

    def loss(self, points: Floats, intercept: float, rng: np.random.Generator) -> Loss:
        model = model_of(self.ties, points, intercept)
        gradient, draws = np.empty_like(model.points), rng.random(len(self.strata))

        def block(bounds: tuple[int, int]) -> tuple[float, float]:
            columns = Columns.empty(points.shape[1], self.strata.shape[1])
            return _group_sums(*bounds, self.tree, self.strata, draws, model, columns, gradient)

        return _total(self.ties, model, thread_map(block, self.blocks), gradient)


def _total(ties: Ties, model: Model, sums: list[tuple[float, float]], gradient: Floats) -> Loss:
    """Add the ties and the priors to the sums over pairs."""
    value, expected = np.sum(sums, axis=0) / 2  # each pair was met from both ends
    value += sum(run_blocks(_tie_sums, row_blocks(model.indptr, model.dims), model, gradient)) / 2
    points, dims, intercept = model[:3]
    log_likelihood = intercept * ties.total + (points[:, dims:] * ties.totals).sum() - value
    shrinkage = points * model.precisions.astype(np.float32)
    prior = (shrinkage * points).sum(dtype=np.float64) + INTERCEPT_PRECISION * intercept**2
    gradient += shrinkage
    gradient[:, dims:] -= ties.totals
    intercept_gradient = expected - ties.total + INTERCEPT_PRECISION * intercept
    return Loss(prior / 2 - log_likelihood, gradient, intercept_gradient, float(log_likelihood), expected)


@kernel
def _node_sums(
    nodes: Ints,
    model: Model,
    columns: Columns,
    gradient: Floats,
) -> tuple[float, float]:
    points, dims, intercept, poisson = model.points, model.dims, model.intercept, model.poisson
    others, ids, weights, scratch = columns
    value, expected = 0.0, 0.0
    for slot in range(len(nodes)):
        node: Any = np.int64(nodes[slot])
        point, slope = points[node], gradient[node]
        loss, means = pair_terms(point, node, dims, intercept, poisson, others, ids, weights, len(ids), scratch, slope)
        value += loss
        expected += means
    return value, expected


@kernel
def _tie_sums(start: int, stop: int, model: Model, gradient: Floats) -> float:
    """A pass of its own, so that the ties are read in the order in which they are stored."""
    points, dims, _, _, indptr, indices, counts, _, _ = model
    value = 0.0
    for node in range(start, stop):
        value += tie_terms(points[node], dims, points, indptr[node], indptr[node + 1], indices, counts, gradient[node])
    return value


@kernel
def _stratify_groups(start: int, stop: int, tree: Tree, strata: Ints) -> None:
    urgencies = np.empty(strata.shape[1])
    for group in range(start, stop):
        cell = len(strata) + group
        choose_strata(tree, tree.centres[cell], np.float64(tree.reaches[cell]), strata[group], urgencies)


@kernel
def _group_sums(
    start: int,
    stop: int,
    tree: Tree,
    strata: Ints,
    draws: Floats,
    model: Model,
    columns: Columns,
    gradient: Floats,
) -> tuple[float, float]:
    value, expected = 0.0, 0.0
    for group in range(start, stop):
        cell = len(strata) + group
        nodes = tree.order[tree.bounds[cell, 0] : tree.bounds[cell, 1]]
        draw_sample(tree, strata[group], draws[group], model.points, columns.others, columns.ids, columns.weights)
        loss, means = _node_sums(nodes, model, columns, gradient)
        value += loss
        expected += means
    return value, expected
