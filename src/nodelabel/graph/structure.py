"""What a node's place in the network says about its role, without any label."""

import numpy as np

from nodelabel.core.adjacency import Adjacency
from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.graph import Features
from nodelabel.core.jit import kernel
from nodelabel.core.network import Network
from nodelabel.core.threads import row_blocks, run_blocks

MOST_PAIRS, FEWEST_PAIRS, PAIR_BUDGET = 128, 4, 4_000_000  # of a node's neighbours, for its clustering
PAGERANK_STEPS = 12
CORE_STEPS = 3


def structural_features(network: Network) -> Features:
    """Degrees, centrality and clustering of each node and its neighbours."""
    adjacency = network.adjacency
    ties = adjacency.unweighted()
    degree = adjacency.degrees.astype(np.float64)
    divisor = np.maximum(degree, 1)
    columns = {"degree": (np.log1p(degree), "has few contacts", "has many contacts")}
    if network.weighted:
        mean_weight = adjacency.strengths / divisor / adjacency.weights.min()
        columns["total weight"] = np.log1p(mean_weight * degree), "has little traffic", "has much traffic"
        columns["mean weight"] = np.log1p(mean_weight), "has weak ties", "has strong ties"
    if network.outgoing and network.incoming:
        sent, received = network.outgoing.degrees, network.incoming.degrees
        columns["out-degree"] = np.log1p(sent), "links to few others", "links to many others"
        columns["in-degree"] = np.log1p(received), "has few links coming in", "has many links coming in"
        columns["out share"] = (
            (sent + 0.5) / (sent + received + 1),
            "has a large share of incoming links",
            "has a large share of outgoing links",
        )
        columns["reciprocity"] = (sent + received - degree) / divisor, "has one-way links", "has mutual links"
        standing = np.log(pagerank(network.outgoing, network.incoming))
        columns["directed PageRank"] = standing, "is the end of few paths", "is the end of many paths"
    columns["PageRank"] = np.log(pagerank(ties, ties)), "is peripheral", "is central"
    columns["coreness"] = np.log1p(coreness(adjacency)), "sits outside the dense core", "sits in the dense core"
    columns["clustering"] = clustering(adjacency), "has contacts who are strangers", "has contacts who know each other"
    own = np.column_stack([values for values, _, _ in columns.values()])
    around = ties @ own / divisor[:, None]
    names = [*columns, *(f"contacts' {name}" for name in columns)]
    phrases = [(low, high) for _, low, high in columns.values()]
    phrases += [(f"its typical contact {low}", f"its typical contact {high}") for _, low, high in columns.values()]
    further = ties @ np.column_stack([own[:, 0] ** 2, around[:, 0], 1 / divisor]) / divisor[:, None]
    further[:, 0] = np.sqrt(np.maximum(further[:, 0] - around[:, 0] ** 2, 0)).round(6)
    names += ["spread of contacts' degree", "degree two steps away", "share of contacts' attention"]
    phrases += [
        ("its contacts are alike in degree", "its contacts differ widely in degree"),
        ("lies in a sparse region", "lies in a dense region"),
        ("its contacts have many others", "its contacts have few others"),
    ]
    return Features(np.hstack([own, around, further]), tuple(names), tuple(phrases))


def pagerank(outgoing: Adjacency, incoming: Adjacency, damping: float = 0.85) -> Floats:
    """The first steps of the power series, scaled so that a node without incoming links has 1."""
    rank, divisor = np.ones(outgoing.size), np.where(outgoing.strengths > 0, outgoing.strengths, 1)
    for _ in range(PAGERANK_STEPS):
        rank = 1 + damping * (incoming @ (rank / divisor))
    return rank


def coreness(adjacency: Adjacency, steps: int = CORE_STEPS) -> Ints:
    """The h-index of the neighbours' values, starting from degrees. It falls to the core number (Lü et al. 2016)."""
    values, tally = adjacency.degrees, np.empty(len(adjacency.indices) + adjacency.size, np.int32)
    for _ in range(steps):
        previous, values = values, np.empty_like(values)
        run_blocks(_h_index, row_blocks(adjacency.indptr), adjacency.indptr, adjacency.indices, previous, values, tally)
    return values


def clustering(adjacency: Adjacency) -> Floats:
    """The share of pairs of neighbours that are linked: exact, or from an even sample where they are many."""
    shares = np.zeros(adjacency.size)
    most = int(np.clip(PAIR_BUDGET // adjacency.size, FEWEST_PAIRS, MOST_PAIRS))
    run_blocks(_clustering, row_blocks(adjacency.indptr, 16), adjacency.indptr, adjacency.indices, most, shares)
    return shares


@kernel
def _h_index(start: int, stop: int, indptr: Ints, indices: Ints, previous: Ints, values: Ints, tally: Ints) -> None:
    for node in range(start, stop):
        level, base = previous[node], indptr[start] + start  # each block has its own part of the tally
        for value in range(level + 1):
            tally[base + value] = 0
        for entry in range(indptr[node], indptr[node + 1]):
            tally[base + min(level, previous[indices[entry]])] += 1
        at_least = tally[base + level]
        while at_least < level:
            level -= 1
            at_least += tally[base + level]
        values[node] = level


@kernel
def _clustering(start: int, stop: int, indptr: Ints, indices: Ints, most: int, shares: Floats) -> None:
    for node in range(start, stop):
        degree = indptr[node + 1] - indptr[node]
        pairs = degree * (degree - 1) // 2
        tried, linked = min(pairs, most), 0
        for sample in range(tried):
            # Pair p is a neighbour and the one 1 + p // degree places on, around the circle.
            pair = sample if tried == pairs else int((sample * 0.6180339887498949) % 1 * pairs)
            first = indices[indptr[node] + pair % degree]
            second = indices[indptr[node] + (pair + 1 + pair // degree) % degree]
            low, high = indptr[first], indptr[first + 1]
            while high - low > 1:
                middle = (low + high) >> 1
                low, high = (middle, high) if indices[middle] <= second else (low, middle)
            linked += indices[low] == second
        shares[node] = linked / max(tried, 1)
