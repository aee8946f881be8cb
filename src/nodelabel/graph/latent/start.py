"""Where the optimisers start: MDS positions, stretched to the scale at which they explain the ties best."""

import numpy as np

from nodelabel.core.arrays import Floats
from nodelabel.graph.latent.likelihood import PairSampler
from nodelabel.graph.latent.mds import landmark_mds
from nodelabel.graph.latent.model import Ties

START_LANDMARKS = 64
MOST_LANDMARKS = 1000
BASELINE_STEPS = 2e8  # of breadth-first search, which decides how many landmarks plain MDS has
JITTER = 0.05  # nodes with the same neighbours must not start at the same place


def starting_point(ties: Ties, dims: int, rng: np.random.Generator) -> tuple[Floats, float]:
    """Return (points, intercept)."""
    pairs = ties.pairs.with_weights(np.ones(len(ties.pairs.indices)))
    positions = landmark_mds(pairs, dims, max(START_LANDMARKS, 4 * dims), rng)
    for _ in range(3):  # hop counts are coarse, and a node's neighbours say more about its place
        positions = (positions + pairs @ positions / pairs.degrees[:, None]) / 2
    positions += JITTER * _tie_length(ties, positions) * rng.standard_normal(positions.shape)
    effects = np.log((ties.totals + 1) / (ties.totals.mean(axis=0) + 1)) / 2
    return _best_scale(ties, positions, effects, rng)


def plain_mds(ties: Ties, dims: int, rng: np.random.Generator) -> tuple[Floats, float]:
    """MDS positions, with nothing fitted but their scale and the intercept."""
    landmarks = int(np.clip(BASELINE_STEPS / (len(ties.pairs.indices) + 10 * ties.size), 64, MOST_LANDMARKS))
    positions = landmark_mds(ties.pairs, dims, max(landmarks, 4 * dims), rng)
    return _best_scale(ties, positions, np.empty((ties.size, 0)), rng)


def matched_intercept(
    sampler: PairSampler, points: Floats, intercept: float, rng: np.random.Generator
) -> tuple[float, float]:
    """The intercept at which the model expects as many ties as there are, and the loss just before the last step."""
    for _ in range(10):
        loss = sampler.loss(points, intercept, rng)
        step = float(np.log(sampler.ties.total / loss.expected))
        intercept += step
        if abs(step) < 0.02:
            break
    return intercept, loss.value


def _tie_length(ties: Ties, positions: Floats) -> float:
    """The mean length of a tie, or a small share of the spread where ties have none."""
    every = slice(None, None, 1 + len(ties.pairs.indices) // 100_000)
    lengths = np.linalg.norm(positions[ties.pairs.rows()[every]] - positions[ties.pairs.indices[every]], axis=1)
    return max(float(lengths.mean()), float(positions.std()) / np.sqrt(ties.size), 1e-6)


def _best_scale(ties: Ties, positions: Floats, effects: Floats, rng: np.random.Generator) -> tuple[Floats, float]:
    positions = positions / _tie_length(ties, positions)
    best, intercept = (np.inf, positions, 0.0), 0.0
    for scale in 2.0 ** np.arange(-4, 5):
        points = np.hstack([scale * positions, effects]).astype(np.float32)
        intercept, value = matched_intercept(PairSampler(ties, points), points, intercept, rng)
        if value > best[0]:
            break
        best = value, points, intercept
    return best[1:]
