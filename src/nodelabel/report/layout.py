"""Where to draw the nodes of a network. It sees no labels, so that a pattern of colours on the map is evidence.

This is t-SNE with the edges as affinities, which shows communities. The latent distance model suits a map less: it
throws leaves and small components far out, and leaves the rest a dot.
"""

import numpy as np

from nodelabel.core.adjacency import Adjacency
from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.jit import vector_kernel
from nodelabel.core.threads import even_blocks, run_blocks

ROUNDS, EARLY_ROUNDS = 220, 90
EARLY_PULL, LATE_PULL = 5.0, 1.5
GRAVITY = 0.03
MARGIN = 14


def layout(adjacency: Adjacency, width: float, height: float, radii: Floats) -> Floats:
    """(nodes, 2) within a frame, where circles of these radii seldom overlap."""
    places: Floats = np.random.default_rng(0).standard_normal((adjacency.size, 2))
    if len(adjacency.indices):
        places = _settle(adjacency, places)
    places -= places.mean(axis=0)
    places = places @ np.linalg.eigh(places.T @ places)[1][:, ::-1]  # the long way runs across
    # Draw the farthest nodes in, so that a few do not shrink all the others.
    distances = np.linalg.norm(places / (places.std(axis=0) + 1e-9), axis=1, keepdims=True) + 1e-9
    reach = 1.25 * np.quantile(distances, 0.9)
    places *= (1 + (distances / reach) ** 6) ** (-1 / 6)
    places -= (places.min(axis=0) + places.max(axis=0)) / 2
    frame = np.array([width, height])
    room = frame / 2 - MARGIN - radii.max() - 40 * (adjacency.size <= 80)  # small maps have names beside the nodes
    scales = room / np.maximum(np.abs(places).max(axis=0), 1e-9)
    return _separate(places * np.minimum(scales, 1.6 * scales.min()), radii, room) + frame / 2


def _settle(adjacency: Adjacency, start: Floats) -> Floats:
    size, source, target = adjacency.size, adjacency.rows(), adjacency.indices
    damped = np.log1p(adjacency.weights / np.median(adjacency.weights))
    totals = np.bincount(source, damped, size)
    affinity = (damped / totals[source] + damped / totals[target]) / 2
    mass = np.maximum(np.bincount(source, affinity, size), 1)  # hubs take smaller steps, or they would swing
    x, y = np.array(0.01 * start.T, np.float32, order="C")
    speed, forces = np.zeros((2, size)), np.zeros((5, size), np.float32)
    blocks = even_blocks(size, size / 8)
    for turn in range(ROUNDS):
        run_blocks(_forces, blocks, adjacency.indptr, target, affinity, x, y, forces)
        pull, push, closeness = forces[:2], forces[2:4], max(forces[4].mean() - 1, 1e-6)
        strength = EARLY_PULL if turn < EARLY_ROUNDS else LATE_PULL
        gravity = GRAVITY * np.array([x, y]) / (1 + np.mean(x * x + y * y))
        speed = 0.85 * speed + (strength * pull + push / closeness - gravity) / (strength * mass)
        x += speed[0]
        y += speed[1]
    return np.column_stack([x, y]).astype(float)


@vector_kernel
def _forces(
    start: int, stop: int, indptr: Ints, indices: Ints, affinity: Floats, x: Floats, y: Floats, forces: Floats
) -> None:
    """For each node: the pull of its contacts, the push of all nodes, and the sum of its closeness to them."""
    one = np.float32(1)
    for node in range(start, stop):
        pull_x = pull_y = 0.0
        for entry in range(indptr[node], indptr[node + 1]):
            across, up = x[indices[entry]] - x[node], y[indices[entry]] - y[node]
            share = affinity[entry] / (one + across * across + up * up)
            pull_x += share * across
            pull_y += share * up
        push_x = push_y = total = np.float32(0)
        for other in range(len(x)):
            across, up = x[node] - x[other], y[node] - y[other]
            closeness = one / (one + across * across + up * up)
            total += closeness
            push_x += closeness * closeness * across
            push_y += closeness * closeness * up
        forces[0, node], forces[1, node] = pull_x, pull_y
        forces[2, node], forces[3, node], forces[4, node] = push_x, push_y, total


def _separate(places: Floats, radii: Floats, room: Floats) -> Floats:
    """Nodes with the same contacts settle on the same spot."""
    from scipy.spatial import KDTree

    gap = min(40.0, 1.3e5 / len(places) ** 2) + 0.8
    places = places + np.random.default_rng(0).uniform(-0.5, 0.5, places.shape)
    for _ in range(30):
        first, second = KDTree(places).query_pairs(2 * radii.max() + gap, output_type="ndarray").T
        apart = places[first] - places[second]
        distances = np.hypot(*apart.T) + 1e-9
        overlap = np.maximum(radii[first] + radii[second] + gap - distances, 0)
        for axis, shift in enumerate(apart.T * overlap / distances / 2):
            moves = np.bincount(first, shift, len(places)) - np.bincount(second, shift, len(places))
            places[:, axis] += np.clip(moves, -radii, radii)
        places = np.clip(places, -room, room)
    return places
