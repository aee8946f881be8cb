"""Coordinates from how near each node is to a sample of landmark nodes."""

import numpy as np

from nodelabel.core.adjacency import Adjacency
from nodelabel.core.arrays import Floats, Ints
from nodelabel.graph.spectral import principal_components

STEPS = 8
FAINTEST = 0.01  # of the mean chance; much less counts as out of reach
FLATTENING = 0.1


def landmark_coordinates(adjacency: Adjacency, count: int, rank: int) -> Floats:
    """The principal components of the nearness to at most `count` landmarks. The network must have an edge."""
    landmarks = np.random.default_rng(0).permutation(np.flatnonzero(adjacency.degrees))[:count]
    return principal_components(nearness(adjacency, landmarks), rank, FLATTENING)


def nearness(adjacency: Adjacency, landmarks: Ints) -> Floats:
    """The log of how often a short random walk from each node meets each landmark, for that landmark's degree.

    On this scale a far landmark tells as much as a near one, so a few of them place every node.
    """
    strength = np.maximum(adjacency.strengths, 1e-9).astype(np.float32)[:, None]
    step = np.zeros((adjacency.size, len(landmarks)), np.float32)
    step[landmarks, np.arange(len(landmarks))] = 1 / strength[landmarks, 0]
    chance = np.zeros_like(step)
    for _ in range(STEPS):
        step = adjacency @ step
        step /= strength
        chance += step
    chance /= FAINTEST * chance.mean()
    return np.log1p(chance, out=chance)
