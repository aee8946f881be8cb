"""The five kinds of spanning tree, by name."""

import numpy as np

from nodelabel.core.errors import InputError
from nodelabel.dataset.dataset import Dataset
from nodelabel.graph.trees.depth_first import depth_first_tree
from nodelabel.graph.trees.forest import Forest, TreeEdges
from nodelabel.graph.trees.maximum import maximum_tree
from nodelabel.graph.trees.numbers import new_seed
from nodelabel.graph.trees.random_tree import random_trees
from nodelabel.graph.trees.shortest_paths import small_diameter_tree

KINDS = ("mst", "nwst", "rwst", "dfst", "spst")
ALGORITHMS = ("wilson", "broder")


def check_choice(kind: str, algorithm: str) -> None:
    if kind not in KINDS:
        raise InputError(f"There is no kind of tree {kind!r}. The kinds are: {', '.join(KINDS)}.")
    if algorithm not in ALGORITHMS:
        raise InputError(f"There is no algorithm {algorithm!r} for random trees. Choose {' or '.join(ALGORITHMS)}.")


def draw_edges(dataset: Dataset, kind: str, rng: np.random.Generator, algorithm: str = "wilson") -> TreeEdges:
    """One tree for each component. Direction is ignored. `algorithm` is the walk behind `nwst` and `rwst`."""
    check_choice(kind, algorithm)
    network = dataset.network
    if kind == "mst":
        return maximum_tree(network.adjacency, new_seed(rng))
    if kind == "dfst":
        return depth_first_tree(network.adjacency, rng)
    if kind == "spst":
        return small_diameter_tree(network.adjacency, network.components, rng)
    trees = dataset.cached(kind, lambda: random_trees(network.adjacency, network.components, weighted=kind == "rwst"))
    return trees.draw(rng, algorithm)


def draw_forest(dataset: Dataset, kind: str, rng: np.random.Generator, algorithm: str = "wilson") -> Forest:
    return Forest.from_edges(dataset.network.size, draw_edges(dataset, kind, rng, algorithm), rng)
