"""Simulated annealing, the optimiser of Chipman's talk."""

import numpy as np

from nodelabel.core.arrays import Floats
from nodelabel.core.jit import kernel
from nodelabel.core.progress import progress
from nodelabel.graph.latent.likelihood import exact_loss, model_of
from nodelabel.graph.latent.model import Ties
from nodelabel.graph.latent.optimisers import Solution
from nodelabel.graph.latent.terms import Columns, Model, node_loss

TEMPERATURES = np.geomspace(1, 1e-3, 1000)


def anneal(ties: Ties, points: Floats, intercept: float, rng: np.random.Generator) -> Solution:
    """At each temperature, propose a random move of each node and then of the intercept, by Metropolis's rule."""
    points = points.astype(np.float32)
    columns = Columns.of(points)
    spreads = 2 / np.sqrt(ties.curvatures(points.shape[1] - ties.effects) * points.shape[1])
    with progress("Annealing the latent space", len(TEMPERATURES)) as advance:
        for temperature in TEMPERATURES:
            moves = rng.standard_normal(points.shape) * spreads * np.sqrt(temperature)
            allowances = temperature * rng.standard_exponential(len(points) + 1)
            _sweep(model_of(ties, points, intercept), columns, (points + moves).astype(np.float32), allowances)
            proposal = intercept + 2 * rng.standard_normal() * np.sqrt(temperature / ties.total)
            if exact_loss(ties, points, proposal).value < exact_loss(ties, points, intercept).value + allowances[-1]:
                intercept = float(proposal)
            advance(1)
    return Solution(points, intercept, len(TEMPERATURES), None)


@kernel
def _sweep(model: Model, columns: Columns, proposals: Floats, allowances: Floats) -> None:
    points, unused = model.points, np.empty(proposals.shape[1], np.float32)
    for node in range(len(points)):
        before = node_loss(points[node], node, model, columns, len(points), unused)
        if node_loss(proposals[node], node, model, columns, len(points), unused) < before + allowances[node]:
            for column in range(points.shape[1]):
                points[node, column] = columns.others[column, node] = proposals[node, column]
