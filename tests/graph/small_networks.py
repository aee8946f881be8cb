"""Small networks for tests of trees and of the methods that use them."""

import networkx as nx
import numpy as np
from hypothesis import strategies as st

from nodelabel.core.network import Network
from nodelabel.dataset.dataset import Dataset


def dataset_of(edges, size=None):
    source, target, weight = np.array(list(edges), float).reshape(-1, 3).T
    size = size or int(max(source.max(), target.max())) + 1
    return Dataset(Network.from_edges([f"n{node}" for node in range(size)], source, target, weight))


def as_graph(dataset):
    graph = nx.empty_graph(dataset.network.size)
    graph.add_weighted_edges_from(zip(*(array.tolist() for array in dataset.network.edges()), strict=True))
    return graph


@st.composite
def networks(draw):
    """Often disconnected; with equal, tied or all different weights."""
    size, rng = draw(st.integers(1, 40)), np.random.default_rng(draw(st.integers(0, 10_000)))
    count = draw(st.integers(0, 4 * size))
    weights = draw(st.sampled_from([np.ones(count), rng.integers(1, 4, count), rng.lognormal(0, 2, count)]))
    return dataset_of(zip(*rng.integers(size, size=(2, count)), weights, strict=True), size)
