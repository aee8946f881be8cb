"""A network, drawn as a chart whose dots are nodes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

import numpy as np

from nodelabel.core.arrays import Bools, Floats, Ints
from nodelabel.core.graph import Graph
from nodelabel.core.network import Network
from nodelabel.report.chart import POINTS_A_PIXEL, Chart, Dots, Key
from nodelabel.report.colours import ACCENT, FAINT, INK, MUTED, OTHER_KINDS, tint
from nodelabel.report.layout import layout
from nodelabel.report.sampling import sample_nodes, some_of
from nodelabel.report.text import shown

if TYPE_CHECKING:
    from matplotlib.axes import Axes

WIDTH, HEIGHT = 780, 600
WHITE = "#ffffff"
MOST_EDGES = 9000
MOST_NAMED = 80
EDGES_IN_A_PATH = 40  # one path does not darken where it crosses itself, and one for each edge makes a long page


@dataclass(frozen=True)
class Colouring:
    """How every node of a network looks. Code -1 is no class."""

    classes: Sequence[str]
    colours: Sequence[str]
    codes: Ints
    known: Bools  # given, not predicted
    strength: Floats | None = None  # from 0 to 1; doubtful nodes are pale
    unclassed: str = "no label"
    unclassed_colour: str = FAINT
    hollow: Bools | None = None  # the answers that are not supported
    words: Callable[[Ints], list[str]] | None = None  # these nodes' labels, where a colour does not tell them in full
    other_kinds: int = 0  # so many of the last classes are kinds of node that take no label

    @classmethod
    def plain(cls, size: int, colour: str) -> Colouring:
        """For a network without labels."""
        return cls([], [], np.full(size, -1), np.zeros(size, bool), None, "", tint(colour, 0.8))

    def beside_other_kinds(self, graph: Graph, nodes: Ints) -> Colouring:
        """With a class for each kind that none of `nodes` is of."""
        if graph.kinds is None:
            return self
        is_other = ~graph.same_kind_as(nodes)
        kinds, places = np.unique(graph.kinds.codes[is_other], return_inverse=True)
        codes = self.codes.copy()
        codes[is_other] = len(self.classes) + places
        classes = [*self.classes, *(graph.kinds.names[kind] for kind in kinds)]
        colours = [*self.colours, *(OTHER_KINDS[place % len(OTHER_KINDS)] for place in range(len(kinds)))]
        return replace(self, classes=classes, colours=colours, codes=codes, other_kinds=len(kinds))

    def shape(self, code: int) -> Literal["dot", "diamond"]:
        return "diamond" if code >= len(self.classes) - self.other_kinds else "dot"

    def paint(self, nodes: Ints, ringed: Bools) -> tuple[list[str], list[str]]:
        """The fill and the outline of each node."""
        colours, codes = np.array([*self.colours, self.unclassed_colour]), self.codes[nodes]
        strengths = np.ones(len(nodes)) if self.strength is None else 0.25 + 0.75 * self.strength[nodes]
        fills = [tint(*pair) for pair in zip(colours[codes], np.where(codes >= 0, strengths, 1), strict=True)]
        hollow = False if self.hollow is None else self.hollow[nodes]
        outlines = np.where(hollow, colours[codes], np.where(ringed, INK, WHITE))
        return np.where(hollow, WHITE, fills).tolist(), outlines.tolist()

    def legend_codes(self, nodes: Ints) -> list[int]:
        """The classes and kinds that have a node on the map and a colour of their own."""
        present = np.unique(self.codes[nodes]).tolist()
        codes = [code for code in present if code >= 0 and self.colours[code] != FAINT]
        return codes + [-1] * (-1 in present and bool(codes))

    def legend(self, nodes: Ints) -> list[Key]:
        names, colours = [*self.classes, self.unclassed], [*self.colours, self.unclassed_colour]
        keys = [Key(shown(names[code], 28), colours[code], self.shape(code)) for code in self.legend_codes(nodes)]
        return keys + [Key("not supported", ACCENT, "hollow")] * bool(
            self.hollow is not None and self.hollow[nodes].any()
        )


@dataclass(frozen=True)
class NodeMap:
    """The chart's dots are `nodes`, in order, and its legend begins with their classes."""

    chart: Chart
    nodes: Ints
    edges: Ints  # (edges, 2) places in `nodes`


def network_map(
    network: Network, colouring: Colouring, caption: str, focus: Ints | None = None, ringed: Bools | None = None
) -> NodeMap:
    """A large network is sampled around `focus`. Those nodes are drawn larger.

    Known labels have a ring where others were predicted, unless `ringed` says which have.
    """
    nodes = sample_nodes(network.adjacency, focus)
    among = network.adjacency.among(nodes)
    stressed = np.isin(nodes, [] if focus is None else focus)
    radii = radii_of(network.adjacency.degrees[nodes])
    radii[stressed] = np.maximum(1.25 * radii[stressed], 5)
    x, y = layout(among, WIDTH, HEIGHT, radii).T
    pairs = np.column_stack([among.rows(), among.indices])
    pairs = pairs[pairs[:, 0] < pairs[:, 1]]
    edges = pairs[some_of(np.arange(len(pairs)), MOST_EDGES)]

    sampled = []
    if len(nodes) < network.size:
        around = "nodes drawn at random" if focus is None else "the highlighted nodes"
        sampled.append(f"A sample: {len(nodes):,} of {network.size:,} nodes, in patches around {around}.")
    if len(edges) < len(pairs):
        sampled.append(f"Of the {len(pairs):,} links among these nodes, a random {len(edges):,} are drawn.")
    known = colouring.known[nodes]
    rings = known & (colouring.codes[nodes][~known] >= 0).any() if ringed is None else ringed[nodes]

    def draw(axes: Axes) -> None:
        frame_map(axes)
        draw_edges(axes, x, y, edges)

    legend = colouring.legend(nodes) + [Key("known label", FAINT, "ring")] * bool(ringed is None and rings.any())
    dots = dots_of(network, colouring, nodes, x, y, radii, rings)
    chart = Chart("network", "The network", caption, draw, legend, WIDTH, HEIGHT, sampled=" ".join(sampled), dots=dots)
    return NodeMap(chart, nodes, edges)


def radii_of(degrees: Ints) -> Floats:
    """Smaller on a crowded map, and larger for nodes with many contacts."""
    usual = np.clip(24 / len(degrees) ** 0.27, 2.6, 10)
    return usual * np.clip(((degrees + 1) / (np.median(degrees) + 1)) ** 0.22, 0.75, 2)


def dots_of(
    network: Network, colouring: Colouring, nodes: Ints, x: Floats, y: Floats, radii: Floats, ringed: Bools
) -> Dots:
    names = [shown(name, 14) for name in network.ids.take(nodes).to_pylist()] if len(nodes) <= MOST_NAMED else []
    diamonds = np.array([colouring.shape(code) == "diamond" for code in colouring.codes[nodes]], bool)
    return Dots(x, y, radii, *colouring.paint(nodes, ringed), diamonds, names)


def frame_map(axes: Axes) -> None:
    """Places on a map are in pixels, from the top left."""
    axes.set(xlim=(0, WIDTH), ylim=(HEIGHT, 0), aspect="equal")
    axes.set_axis_off()


def draw_edges(axes: Axes, x: Floats, y: Floats, edges: Ints) -> None:
    """The more ink, the fainter."""
    from matplotlib.collections import LineCollection

    ends = np.column_stack([x, y])[edges]
    length = np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1).sum() / max(np.ptp(x), np.ptp(y), 1e-9)
    opacity = float(np.clip(2.6 / np.sqrt(length + 1), 0.05, 0.5))
    strokes = np.pad(ends, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan)  # NaN lifts the pen
    paths = [strokes[first : first + EDGES_IN_A_PATH].reshape(-1, 2) for first in range(0, len(ends), EDGES_IN_A_PATH)]
    axes.add_collection(LineCollection(paths, colors=MUTED, linewidths=0.7 * POINTS_A_PIXEL, alpha=opacity))
