"""A fitted latent space, and how to fit one."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from nodelabel.core.arrays import Bools, Floats, Ints
from nodelabel.core.errors import NotApplicableError
from nodelabel.core.network import Network
from nodelabel.core.progress import progress
from nodelabel.core.threads import one_blas_thread
from nodelabel.dataset.dataset import Dataset
from nodelabel.graph.latent.annealing import anneal
from nodelabel.graph.latent.likelihood import PairSampler, exact_loss
from nodelabel.graph.latent.model import Settings, Ties, column_names, count_unit
from nodelabel.graph.latent.optimisers import Solution, lbfgs, sampled_descent
from nodelabel.graph.latent.start import plain_mds, starting_point
from nodelabel.graph.latent.terms import SMOOTHING

MOST_EXACT_BY_DEFAULT = 1_000
MOST_NODES = {"annealing": 3_000, "lbfgs": 20_000}  # each takes some minutes at its limit
_OPTIMISERS = {"lbfgs": lbfgs, "sampled": sampled_descent, "annealing": anneal}


@dataclass(frozen=True)
class Fit:
    """How the fit went."""

    optimiser: str
    iterations: int
    converged: bool | None
    log_likelihood: float  # estimated from a sample of the pairs on a large network


@dataclass(frozen=True, eq=False)
class Space:
    """Nodes without ties take no part in the fit, and sit at the centre."""

    ids: pa.Array
    points: Floats  # float32: each node's position, then its effects
    degrees: Ints
    components: Ints
    intercept: float
    directed: bool
    unit: float  # the weight that the Poisson model counts as 1
    settings: Settings
    fit: Fit

    @property
    def positions(self) -> Floats:
        return self.points[:, : self.settings.dims]

    @property
    def effects(self) -> int:
        return self.points.shape[1] - self.settings.dims

    @property
    def column_names(self) -> list[str]:
        return column_names(self.settings.dims, self.effects)

    @property
    def placed(self) -> Bools:
        return self.degrees > 0

    @property
    def warnings(self) -> list[str]:
        if self.fit.converged is False:
            return [f"The latent positions had not converged after {self.fit.iterations:,} iterations."]
        return []

    def ties(self, network: Network) -> Ties:
        """Any network's ties, as this space's model sees them."""
        return Ties.of(network, poisson=self.settings.model == "poisson", effects=self.effects, unit=self.unit)

    def linear_predictor(self, sources: Ints, targets: Ints) -> Floats:
        """η: the log-odds of a tie, or the log of its expected count."""
        gaps = self.positions[sources].astype(float) - self.positions[targets]
        eta = self.intercept - np.sqrt((gaps**2).sum(axis=1) + SMOOTHING**2)
        return eta + self.points[sources, self.settings.dims] + self.points[targets, -1] if self.effects else eta


def space_of(dataset: Dataset, settings: Settings) -> Space:
    """The dataset's space, fitted once however many label sets ask for it."""
    return dataset.cached(settings, lambda: fit_space(dataset.network, settings))


def fit_space(network: Network, settings: Settings) -> Space:
    """
    >>> path = Network.from_edges(list("abcde"), np.arange(4), np.arange(1, 5))
    >>> line = fit_space(path, Settings(dims=1)).positions[:, 0]
    >>> bool(np.all(np.diff(line) > 0) or np.all(np.diff(line) < 0))
    True
    """
    degrees = network.adjacency.degrees
    placed = np.flatnonzero(degrees)
    optimiser = choose_optimiser(len(placed), settings)
    poisson, effects = settings.model == "poisson", settings.effect_count(network.directed)
    points, intercept = np.zeros((network.size, settings.dims + effects), np.float32), 0.0
    unit, fit = count_unit(network) if poisson and len(placed) else 1.0, Fit(optimiser, 0, None, 0.0)
    if len(placed):
        tied = network if len(placed) == network.size else network.subnetwork(placed)
        ties = Ties.of(tied, poisson=poisson, effects=effects, unit=unit)
        with one_blas_thread():  # threaded sums would round differently
            points[placed], intercept, fit = _solve(ties, settings, optimiser)
    return Space(network.ids, points, degrees, network.components, intercept, network.directed, unit, settings, fit)


def choose_optimiser(size: int, settings: Settings) -> str:
    if settings.model == "mds":
        return "none"
    if settings.optimiser == "auto":
        return "lbfgs" if size <= MOST_EXACT_BY_DEFAULT else "sampled"
    if size > (most := MOST_NODES.get(settings.optimiser, size)):
        raise NotApplicableError(
            f"The optimiser {settings.optimiser} visits every pair of nodes at each step, and takes at most {most:,} "
            f"nodes; this network has {size:,} with ties. Use the optimiser sampled, which is the default at this size."
        )
    return settings.optimiser


def _solve(ties: Ties, settings: Settings, optimiser: str) -> tuple[Floats, float, Fit]:
    rng, dims = np.random.default_rng(settings.seed), settings.dims
    with progress("Scaling hop counts"):
        start = (plain_mds if optimiser == "none" else starting_point)(ties, dims, rng)
    found = Solution(*start, 0, None) if optimiser == "none" else _OPTIMISERS[optimiser](ties, *start, rng)
    points, intercept = found.points, found.intercept
    points[:, :dims] = _on_principal_axes(points[:, :dims].astype(float))
    if ties.size <= 5 * MOST_EXACT_BY_DEFAULT or optimiser == "lbfgs":
        loss = exact_loss(ties, points, intercept)
    else:
        loss = PairSampler(ties, points).loss(points, intercept, rng)
    return points, intercept, Fit(optimiser, found.iterations, found.converged, loss.log_likelihood)


def _on_principal_axes(positions: Floats) -> Floats:
    """The likelihood is blind to shifts and rotations. Put the widest spread first, and each longer tail positive."""
    centred = positions - positions.mean(axis=0)
    turned = centred @ np.linalg.eigh(centred.T @ centred)[1][:, ::-1]
    return turned * np.where((turned**3).sum(axis=0) < 0, -1, 1)
