"""What a node's place in the network says about its role, without any label."""

import numpy as np

from nodelabel.core.adjacency import Adjacency
from nodelabel.core.arrays import Floats, Ints, as_matrix
from nodelabel.core.graph import Features
from nodelabel.core.jit import kernel
from nodelabel.core.network import Network
from nodelabel.core.threads import row_blocks, run_blocks

MOST_PAIRS, FEWEST_PAIRS, PAIR_BUDGET = 128, 4, 4_000_000  # of a node's neighbours, for its clustering
PAGERANK_STEPS = 6
CORE_STEPS = 3


def structural_features(network: Network) -> Features:
    """Degrees, centrality and clustering of each node and its neighbours."""
    adjacency = network.adjacency
    ties = adjacency.unweighted()
    degree = adjacency.degrees.astype(np.float64)
    divisor = np.maximum(degree, 1)
    columns: dict[str, tuple[Floats, str, str]] = {"degree": (degree, "has few contacts", "has many contacts")}
    if network.weighted:
        columns["total weight"] = adjacency.strengths, "has little traffic", "has much traffic"
        columns["mean weight"] = adjacency.strengths / divisor, "has weak ties", "has strong ties"
    if network.outgoing and network.incoming:
        sent, received = network.outgoing.degrees.astype(float), network.incoming.degrees.astype(float)
        columns["out-degree"] = sent, "links to few others", "links to many others"
        columns["in-degree"] = received, "has few links coming in", "has many links coming in"
        outgoing = (sent + 0.5) / (sent + received + 1)
        columns["out share"] = outgoing, "has mostly incoming links", "has mostly outgoing links"
        columns["reciprocity"] = (sent + received - degree) / divisor, "has one-way links", "has mutual links"
        standing = pagerank(network.outgoing, network.incoming)
        columns["directed PageRank"] = standing, "is the end of few paths", "is the end of many paths"
    columns["PageRank"] = pagerank(ties, ties), "is peripheral", "is central"
    columns["coreness"] = coreness(adjacency).astype(float), "sits outside the dense core", "sits in the dense core"
    columns["clustering"] = clustering(adjacency), "few of its contacts are linked", "many of its contacts are linked"
    own = as_matrix([values for values, _, _ in columns.values()])
    # These have heavy tails, so their means are taken on a log scale.
    least = adjacency.weights.min(initial=np.inf)
    logs = as_matrix([np.log1p(own[0] / (least if "weight" in name else 1)) for name, own in columns.items()])
    divisor = divisor.astype(np.float32)
    around = ties @ logs / divisor[:, None]
    further = ties @ np.column_stack([logs[:, 0] ** 2, around[:, 0], 1 / divisor]) / divisor[:, None]
    further[:, 0] = np.sqrt(np.maximum(further[:, 0] - around[:, 0] ** 2, 0)).round(2)
    names = [f"contacts' {name}" for name in columns]
    names += ["spread of contacts' degree", "degree two steps away", "share of contacts' attention"]
    phrases = tuple((low, high) for _, low, high in columns.values())
    return Features.joined(
        [Features(own, tuple(columns), phrases), Features.unworded(np.hstack([around, further]), names)]
    )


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
