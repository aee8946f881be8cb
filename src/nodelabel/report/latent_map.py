"""A latent space, drawn with the regions of its classes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.network import Network
from nodelabel.report.chart import Chart, Key
from nodelabel.report.colours import INK, channels
from nodelabel.report.maps import (
    HEIGHT,
    MOST_EDGES,
    WIDTH,
    Colouring,
    NodeMap,
    dots_of,
    draw_edges,
    frame_map,
    radii_of,
)
from nodelabel.report.sampling import DRAWN_WHOLE, some_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

GRID_STEP = 4  # pixels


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
    classes_at: Callable[[Floats], Ints] | None,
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
    # One scale for both directions, so that distances are true.
    every, frame = np.vstack([flat, before]), np.array([WIDTH, HEIGHT])
    middle, scale = (every.min(axis=0) + every.max(axis=0)) / 2, 0.9 / ((np.ptp(every, axis=0) / frame).max() or 1)
    places, starts = ((own - middle) * scale + frame / 2 for own in (flat, before))
    (x, y), is_front = places.T, np.arange(len(nodes)) >= len(behind)

    caption = (
        "Close nodes are likely to be tied. Only distances mean anything: the picture could be turned or mirrored."
    )
    if dims > 2:
        caption += f" These are the two widest of {dims} directions, with {spread_shown:.0%} of the variance."
    shading = None
    if classes_at is not None:
        grid, nearest, depth = _shaded_spots(places)
        if dims > 2:  # a spot on the map stands for many positions, so only a node has a region
            codes = classes_at(positions[nodes])[nearest]
            caption += " The shading around a node is the class of its region, in all the directions."
        else:
            codes = classes_at(((grid - frame / 2) / scale + middle) @ plane.T + centre)
            caption += " The shading is the class that a node would be given there."
        shading = _image(grid, depth, np.array([channels(colour) for colour in colouring.colours])[codes])
    order = np.argsort(nodes)
    among = network.adjacency.among(nodes[order])
    edges = order[np.column_stack([among.rows(), among.indices])]
    edges = edges[some_of(np.flatnonzero(edges[:, 0] < edges[:, 1]), MOST_EDGES)]
    has_all_edges = len(edges) == len(among.indices) // 2 and len(nodes) == len(placed)

    def draw(axes: Axes) -> None:
        if shading is not None:
            axes.imshow(shading, extent=(0, WIDTH, HEIGHT, 0), origin="upper", interpolation="none")
        if len(starts):
            axes.plot(*np.stack([starts, places[is_front]]).transpose(2, 0, 1), color=INK, linewidth=0.8, alpha=0.75)
        elif has_all_edges:
            draw_edges(axes, x, y, edges)
        frame_map(axes)

    radii = radii_of(network.adjacency.degrees[nodes]) * 0.9
    radii[is_front] = np.maximum(radii[is_front], 5.5 if len(front) <= 200 else 3)
    outlined = is_front if stressed else colouring.known[nodes] & (not colouring.known[nodes].all())

    ring = Key(stressed.name if stressed else "known label", "#ffffff", "ring")
    legend = colouring.legend(nodes) + [ring] * bool(outlined.any())
    legend += [Key("the way it came", INK, "line")] * bool(len(before))
    sampled = f"A sample: {len(nodes):,} of {len(placed):,} nodes." * (len(nodes) < len(placed))
    dots = dots_of(network, colouring, nodes, x, y, radii, outlined)
    chart = Chart("space", "The latent space", caption, draw, legend, WIDTH, HEIGHT, sampled=sampled, dots=dots)
    return NodeMap(chart, nodes, edges)


def _plane(centred: Floats) -> tuple[Floats, float]:
    """(dims, 2): the two widest directions, and their share of the variance."""
    variances, directions = np.linalg.eigh(centred.T @ centred)
    widest = directions[:, ::-1][:, :2]
    return np.pad(widest, ((0, 0), (0, 2 - widest.shape[1]))), float(variances[-2:].sum() / (variances.sum() or 1))


def _shaded_spots(places: Floats) -> tuple[Floats, Ints, Floats]:
    """The spots of a grid that are near a node; that node; and a depth of colour that fades away from it."""
    from scipy.spatial import KDTree

    grid = (np.indices((WIDTH // GRID_STEP, HEIGHT // GRID_STEP)).reshape(2, -1).T + 0.5) * GRID_STEP
    distances, nearest = KDTree(places).query(grid)
    presence = np.exp(-((distances / (WIDTH * max(0.05, len(places) ** -0.5))) ** 2))
    near = presence > 0.02
    return grid[near], nearest[near], 0.22 * presence[near]


def _image(grid: Floats, depth: Floats, colours: Floats) -> NDArray[np.uint8]:
    image = np.full((HEIGHT // GRID_STEP, WIDTH // GRID_STEP, 3), 255, np.uint8)
    columns, rows = (grid // GRID_STEP).astype(int).T
    image[rows, columns] = (255 + depth[:, None] * (colours - 255)).round()
    return image
