"""How much work a graph's size allows."""

import numpy as np

from nodelabel.core.graph import Graph

MOST_WORK = 4_000_000  # edges + 10 * nodes
CELLS, FEWEST_DIRECTIONS, MOST_DIRECTIONS, DIRECTIONS_WHEN_LARGE = 1_300_000, 24, 128, 8


def is_large(graph: Graph) -> bool:
    """Then the costliest evidence, which adds the least, is cut short or left out."""
    return len(graph.network.adjacency.indices) + 10 * graph.size > MOST_WORK


def directions(graph: Graph) -> int:
    """How many to find of a matrix with a row for each node."""
    usual = int(np.clip(CELLS // graph.size, FEWEST_DIRECTIONS, MOST_DIRECTIONS))
    return DIRECTIONS_WHEN_LARGE if is_large(graph) else usual
