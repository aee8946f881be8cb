"""A latent space, drawn with the regions of its classes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.network import Network
from nodelabel.report.axes import Axis
from nodelabel.report.chart import Backdrop, Chart, Key, Mark, Points, Segments
from nodelabel.report.colours import INK, channels
from nodelabel.report.maps import HEIGHT, MOST_EDGES, WIDTH, Colouring, NodeMap, edge_marks, name_marks, radii_of
from nodelabel.report.sampling import DRAWN_WHOLE, some_of

GRID_STEP = 5  # pixels
NEAREST = 12


@dataclass(frozen=True)
class Stressed:
    """Nodes that are drawn larger, outlined and on top, with a line from where they were, if they moved."""

    name: str
    nodes: Ints
    before: Floats | None = None


def latent_map(
    network: Network,
    positions: Floats,
    placed: Ints,
    colouring: Colouring,
    chances_at: Callable[[Floats], Floats] | None,
    stressed: Stressed | None = None,
) -> NodeMap:
    """`positions` has a row for each node of the network, of which those of `placed` count."""
    front = np.zeros(0, np.int64) if stressed is None else stressed.nodes
    behind = some_of(np.setdiff1d(placed, front, assume_unique=True), DRAWN_WHOLE - len(front))
    nodes, dims = np.concatenate([behind, front]), positions.shape[1]
    centre = positions[nodes].mean(axis=0)
    plane, spread_shown = _plane(positions[nodes] - centre)
    flat = (positions[nodes] - centre) @ plane
    before = flat[:0] if stressed is None or stressed.before is None else (stressed.before - centre) @ plane
    across, up = _axes(np.vstack([flat, before]))
    (x, y), is_front = flat.T, np.arange(len(nodes)) >= len(behind)

    marks: list[Mark] = []
    caption = (
        "Close nodes are likely to be tied. Only distances mean anything: the picture could be turned or mirrored."
    )
    if dims > 2:
        caption += f" These are the two widest of {dims} directions, with {spread_shown:.0%} of the variance."
    if chances_at is not None:
        marks.append(_regions(across, up, positions[nodes], centre, plane, colouring, chances_at))
        caption += " The shading is the class that a node would be given there"
        caption += ", were it like the nodes drawn nearby in the other directions." if dims > 2 else "."
    order = np.argsort(nodes)
    among = network.adjacency.among(nodes[order])
    edges = order[np.column_stack([among.rows(), among.indices])]
    edges = edges[some_of(np.flatnonzero(edges[:, 0] < edges[:, 1]), MOST_EDGES)]
    if len(edges) == len(among.indices) // 2 and len(nodes) == len(placed) and not len(before):
        marks.append(edge_marks(x, y, edges))
    if len(before):
        marks.append(Segments(before[:, 0], before[:, 1], x[is_front], y[is_front], INK, 1.1, 0.75))
    radii = radii_of(network.adjacency.degrees[nodes]) * 0.9
    radii[is_front] = np.maximum(radii[is_front], 5.5 if len(front) <= 200 else 3)
    outlined = is_front if stressed else colouring.known[nodes] & (not colouring.known[nodes].all())
    marks.append(
        Points(x, y, colouring.fills(nodes), radii, np.where(outlined, INK, "#ffffff").tolist(), are_nodes=True)
    )
    marks += name_marks(network, nodes, x, y, radii)

    ring = Key(stressed.name if stressed else "known label", "#ffffff", "ring")
    legend = colouring.legend(nodes) + [ring] * bool(outlined.any())
    legend += [Key("the way it came", INK, "line")] * bool(len(before))
    sampled = f"A sample: {len(nodes):,} of {len(placed):,} nodes." * (len(nodes) < len(placed))
    chart = Chart("space", "The latent space", caption, across, up, marks, legend, WIDTH, HEIGHT, sampled)
    return NodeMap(chart, nodes, edges)


def _plane(centred: Floats) -> tuple[Floats, float]:
    """(dims, 2): the two widest directions, and their share of the variance."""
    variances, directions = np.linalg.eigh(centred.T @ centred)
    widest = directions[:, ::-1][:, :2]
    return np.pad(widest, ((0, 0), (0, 2 - widest.shape[1]))), float(variances[-2:].sum() / (variances.sum() or 1))


def _axes(flat: Floats) -> tuple[Axis, Axis]:
    """On one scale, so that distances are true."""
    middle = (flat.min(axis=0) + flat.max(axis=0)) / 2
    half = 0.55 * ((np.ptp(flat, axis=0) / [WIDTH, HEIGHT]).max() or 1) * np.array([WIDTH, HEIGHT])
    return Axis(middle[0] - half[0], middle[0] + half[0]), Axis(middle[1] - half[1], middle[1] + half[1])


def _regions(
    across: Axis,
    up: Axis,
    positions: Floats,
    centre: Floats,
    plane: Floats,
    colouring: Colouring,
    chances_at: Callable[[Floats], Floats],
) -> Backdrop:
    """Deeper where the classifier is sure, and fading far from any node, where it has seen nothing."""
    from scipy.spatial import KDTree

    columns, rows = WIDTH // GRID_STEP, HEIGHT // GRID_STEP
    x = across.start + (np.arange(columns) + 0.5) / columns * (across.end - across.start)
    y = up.end - (np.arange(rows) + 0.5) / rows * (up.end - up.start)
    grid, flat = np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2), (positions - centre) @ plane
    distances, nearest = KDTree(flat).query(grid, list(range(1, min(NEAREST, len(flat)) + 1)))
    presence = np.exp(-((distances[:, 0] / ((across.end - across.start) * max(0.05, len(flat) ** -0.5))) ** 2))
    near = presence > 0.02
    off_plane = positions - flat @ plane.T
    chances = chances_at(grid[near] @ plane.T + off_plane[nearest[near]].mean(axis=1))
    palette = np.array([channels(colour) for colour in colouring.colours])
    depth = presence[near] * (0.08 + 0.17 * chances.max(axis=1))
    pixels = np.full((len(grid), 3), 255.0)
    pixels[near] += depth[:, None] * (palette[chances.argmax(axis=1)] - 255)
    return Backdrop(pixels.round().astype(np.uint8).reshape(rows, columns, 3))
