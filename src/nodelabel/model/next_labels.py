"""Choosing the nodes whose labels would teach the most."""

import heapq

import numpy as np

from nodelabel.core.arrays import Bools, Floats, Ints
from nodelabel.core.network import Network

CANDIDATES_PER_CHOICE = 50


def most_informative(network: Network, nodes: Ints, doubts: Floats, first: Bools, count: int) -> tuple[Ints, Floats]:
    """Positions in `nodes`, best first, and about how much doubt each would remove.

    A label settles its own node and part of each neighbour, more so the fewer contacts that neighbour has, and the
    less the label was expected. Choices are greedy, and each lowers the worth of the nodes around it.
    The nodes that are marked `first` come before all others.
    """
    adjacency = network.adjacency
    doubt = np.zeros(network.size)
    doubt[nodes] = doubts
    doubt[adjacency.degrees == 0] = 0  # such a label teaches nothing about any other node
    surprise, sway = doubt.copy(), 1 / (adjacency.degrees + 1)

    def gain(node: int) -> float:
        contacts, _ = adjacency.row(node)
        return float(surprise[node] * (doubt[node] + doubt[contacts] @ sway[contacts]))

    hoped = (surprise * (doubt + adjacency.unweighted() @ (doubt * sway)))[nodes]
    lead = hoped.max(initial=0) * (first & (hoped > 0))
    hoped += lead
    queue = [(-hoped[row], int(row)) for row in np.argsort(-hoped, kind="stable")[: CANDIDATES_PER_CHOICE * count]]
    rows: list[int] = []
    gains = []
    while queue and len(rows) < count:
        _, row = heapq.heappop(queue)
        worth = gain(nodes[row]) + lead[row]
        if queue and worth < -queue[0][0]:  # gains only fall, so a node that still leads is the best
            heapq.heappush(queue, (-worth, row))
            continue
        rows.append(row)
        gains.append(worth)
        contacts, _ = adjacency.row(nodes[row])
        doubt[nodes[row]] = 0
        doubt[contacts] *= 1 - np.minimum(1, 2 * sway[contacts])
        surprise[contacts] *= 0.5
    return np.array(rows, np.int64), np.array(gains)
