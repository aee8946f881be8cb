"""The model written out slowly, and networks drawn from it."""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import expit

from nodelabel.core.network import Network
from nodelabel.graph.latent.model import INTERCEPT_PRECISION, prior_precisions
from nodelabel.graph.latent.terms import SMOOTHING


def etas(points, dims, intercept):
    eta = intercept - np.sqrt(cdist(points[:, :dims], points[:, :dims]) ** 2 + SMOOTHING**2)
    return eta + points[:, dims, None] + points[:, -1] if points.shape[1] > dims else eta


def dense_loss(network, points, dims, intercept, poisson):
    effects = points.shape[1] - dims
    ties = (network.outgoing if effects == 2 else network.adjacency).to_scipy().toarray()
    eta = etas(points, dims, intercept)
    terms = np.exp(eta) - ties * eta if poisson else np.logaddexp(0, eta) - (ties > 0) * eta
    pairs = ~np.eye(len(points), dtype=bool) if effects == 2 else np.triu(np.ones_like(terms, bool), 1)
    prior = (points**2 * prior_precisions(len(points), dims, effects)).sum() + INTERCEPT_PRECISION * intercept**2
    return terms[pairs].sum() + prior / 2


def draw_network(points, dims, intercept, rng, *, poisson=False):
    eta, directed = etas(points, dims, intercept), points.shape[1] == dims + 2
    ties = rng.poisson(np.exp(eta)) if poisson else rng.random(eta.shape) < expit(eta)
    source, target = np.nonzero(ties if directed else np.triu(ties))
    ids = [f"n{node:04}" for node in range(len(points))]
    return Network.from_edges(ids, source, target, ties[source, target].astype(float), directed=directed)
