"""The two gradient methods. Each takes a start and returns a Solution."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from nodelabel.core.arrays import Floats
from nodelabel.core.progress import progress
from nodelabel.core.threads import one_blas_thread
from nodelabel.graph.latent.likelihood import PairSampler, exact_loss
from nodelabel.graph.latent.model import Ties

MOST_ITERATIONS = 1000
PATIENCE = 10
TOLERANCE = 1e-4  # the share of the loss that PATIENCE iterations must gain

SAMPLED_STEPS = 300
STEPS_PER_TREE = 10
MOMENTUM = 0.9
FIRST_RATE = 2.0  # over the dimensions, since sampling is noisier in more of them
EFFECT_RATE = 0.1  # an effect, the other end's and the intercept all answer the same error at once
LONGEST_STEP = 2.0
LARGEST_PUSH = 2.0


class Solution(NamedTuple):
    points: Floats
    intercept: float
    iterations: int
    converged: bool | None  # None where the optimiser follows a fixed schedule


def lbfgs(ties: Ties, points: Floats, intercept: float, rng: np.random.Generator) -> Solution:
    """L-BFGS on the exact loss, in variables scaled to about equal curvature."""
    from scipy.optimize import OptimizeResult, minimize

    scales = np.append(ties.curvatures(points.shape[1] - ties.effects), ties.total) ** -0.5
    losses: list[float] = []

    def unpack(scaled: Floats) -> tuple[Floats, float]:
        values = scaled * scales
        return values[:-1].reshape(points.shape).astype(np.float32), float(values[-1])

    def objective(scaled: Floats) -> tuple[float, Floats]:
        loss = exact_loss(ties, *unpack(scaled))
        return loss.value, np.append(loss.gradient, loss.intercept_gradient) * scales

    def stop_when_flat(intermediate_result: OptimizeResult) -> None:
        losses.append(intermediate_result.fun)
        if len(losses) > PATIENCE and losses[-1 - PATIENCE] - losses[-1] < TOLERANCE * abs(losses[-1]):
            raise StopIteration

    with progress("Fitting the latent space"), one_blas_thread():  # SciPy's own BLAS may only just have loaded
        start, options = np.append(points, intercept) / scales, {"maxiter": MOST_ITERATIONS}
        found = minimize(objective, start, jac=True, method="L-BFGS-B", callback=stop_when_flat, options=options)
    return Solution(*unpack(found.x), found.nit, found.nit < MOST_ITERATIONS)


def sampled_descent(ties: Ties, points: Floats, intercept: float, rng: np.random.Generator) -> Solution:
    """Descent with momentum and a falling rate, on a fresh sample of the pairs at each step."""
    points = points.astype(np.float32)
    scales = (1 / (1 + ties.curvatures(points.shape[1] - ties.effects))).astype(np.float32)
    scales[:, points.shape[1] - ties.effects :] *= EFFECT_RATE
    velocity = np.zeros_like(points)
    with progress("Fitting the latent space", SAMPLED_STEPS) as advance:
        for step in range(SAMPLED_STEPS):
            if step % STEPS_PER_TREE == 0:
                sampler = PairSampler(ties, points)
            loss = sampler.loss(points, intercept, rng)
            rate = np.float32(FIRST_RATE / max(2, sampler.dims) * (1 - step / SAMPLED_STEPS) ** 2)
            velocity *= MOMENTUM
            velocity -= rate * np.clip(scales * loss.gradient, -LARGEST_PUSH, LARGEST_PUSH)
            points += np.clip(velocity, -LONGEST_STEP, LONGEST_STEP, out=velocity)
            intercept -= np.clip(loss.intercept_gradient / ties.total, -1, 1) * (1 - step / SAMPLED_STEPS)
            advance(1)
    return Solution(points, float(intercept), SAMPLED_STEPS, None)
