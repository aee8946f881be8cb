"""The distance model as one would write it in dense NumPy, with SciPy's L-BFGS.

It is given nodelabel's start, priors and stopping rule, so only the optimisation differs.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from nodelabel.core.arrays import Floats
from nodelabel.core.network import Network
from nodelabel.graph.latent.model import INTERCEPT_PRECISION, Ties
from nodelabel.graph.latent.optimisers import MOST_ITERATIONS, PATIENCE, TOLERANCE
from nodelabel.graph.latent.start import starting_point
from nodelabel.graph.latent.terms import SMOOTHING


def fit(network: Network, dims: int) -> Floats:
    ties = Ties.of(network, poisson=False, effects=0)
    start, intercept = starting_point(ties, dims, np.random.default_rng(0))
    links, precision, losses = ties.pairs.to_scipy().toarray(), ties.precisions(dims), []

    def objective(values: Floats) -> tuple[float, Floats]:
        positions, alpha = values[:-1].reshape(-1, dims), values[-1]
        distances = np.sqrt(cdist(positions, positions, "sqeuclidean") + SMOOTHING**2)
        eta = alpha - distances
        odds = np.exp(eta)
        np.fill_diagonal(odds, 0)
        residuals = links - odds / (1 + odds)
        pulls = residuals / distances
        loss = np.log1p(odds).sum() - np.vdot(links, eta) + (precision * positions**2).sum()
        gradient = (pulls.sum(axis=1, keepdims=True) + precision) * positions - pulls @ positions
        slope = INTERCEPT_PRECISION * alpha - residuals.sum() / 2
        return (loss + INTERCEPT_PRECISION * alpha**2) / 2, np.append(gradient, slope)

    def stop_when_flat(intermediate_result) -> None:
        losses.append(intermediate_result.fun)
        if len(losses) > PATIENCE and losses[-1 - PATIENCE] - losses[-1] < TOLERANCE * losses[-1]:
            raise StopIteration

    values, options = np.append(start, intercept), {"maxiter": MOST_ITERATIONS}
    found = minimize(objective, values, jac=True, method="L-BFGS-B", callback=stop_when_flat, options=options)
    return found.x[:-1].reshape(-1, dims)
